package fsys

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/disk/pattern"
)

// maxOpenDirs keeps a large plan well under macOS's default of 256 descriptors.
const maxOpenDirs = 128

// Dirs opens directories by their real path, one component at a time from "/",
// and keeps them open for the next call. A link anywhere on the way is an
// error. The zero value is ready to use, by one goroutine.
type Dirs struct {
	open map[string]*Dir
	last *Dir // the one that Open returned last
	// For each directory asked about: nil if it tells names apart by case,
	// else its entries by each of their spellings.
	folded map[string]map[spelling]string
}

// Open returns the directory at path. It stays valid until Close or Trim.
func (ds *Dirs) Open(path string) (*Dir, error) {
	if d, ok := ds.open[path]; ok {
		ds.last = d
		return d, nil
	}
	d, err := ds.openUncached(path)
	if err != nil {
		return nil, err
	}
	if ds.open == nil {
		ds.open = map[string]*Dir{}
	}
	ds.open[path] = d
	ds.last = d
	return d, nil
}

func (ds *Dirs) openUncached(path string) (*Dir, error) {
	if path == "/" {
		f, err := os.Open(path)
		return &Dir{f: f, path: path}, err
	}
	parent, name, err := ds.Entry(path)
	if err != nil {
		return nil, err
	}
	return parent.OpenDir(name)
}

// Entry returns the directory that holds path, and the name within it.
func (ds *Dirs) Entry(path string) (*Dir, string, error) {
	dir, name := paths.Split(path)
	if !strings.HasPrefix(dir, "/") || name == "" || name == "." || name == ".." {
		return nil, "", &fs.PathError{Op: "open", Path: path, Err: fs.ErrInvalid}
	}
	d, err := ds.Open(dir)
	return d, name, err
}

// Stat describes the entry at path.
func (ds *Dirs) Stat(path string) (Stat, error) {
	d, name, err := ds.Entry(path)
	if err != nil {
		return Stat{}, err
	}
	return d.Stat(name)
}

// Nearest returns the deepest directory above path that exists.
func (ds *Dirs) Nearest(path string) (d *Dir, err error) {
	for dir := range paths.Ancestors(path) {
		if d, err = ds.Open(dir); !IsAbsent(err) {
			break
		}
	}
	return d, err
}

// Crowded reports whether it is time to Close.
func (ds *Dirs) Crowded() bool { return len(ds.open) > maxOpenDirs }

// Trim releases the open directories if there are many. It keeps the last one
// used, or each step down a deep path would start again from "/".
func (ds *Dirs) Trim() {
	if !ds.Crowded() {
		return
	}
	last := ds.last
	delete(ds.open, last.path)
	ds.release()
	ds.open[last.path] = last
	ds.last = last
}

// Close releases and forgets everything; Dirs can be used again afterwards.
func (ds *Dirs) Close() {
	ds.release()
	ds.folded = nil
}

func (ds *Dirs) release() {
	for _, d := range ds.open {
		d.Close()
	}
	clear(ds.open)
	ds.last = nil
}

// Folds reports whether the directory at path takes names that differ only in
// case for the same name. One that is empty or unreadable is assumed not to.
func (ds *Dirs) Folds(path string) (bool, error) {
	if names, ok := ds.folded[path]; ok {
		return names != nil, nil
	}
	d, err := ds.Open(path)
	if err != nil {
		return false, err
	}
	names, err := d.foldedNames()
	if err != nil && !errors.Is(err, fs.ErrPermission) {
		return false, err
	}
	if ds.folded == nil {
		ds.folded = map[string]map[spelling]string{}
	}
	ds.folded[path] = names
	return names != nil, nil
}

// Spelling returns the existing entry name of dir as the disk spells it.
func (ds *Dirs) Spelling(dir, name string) (string, error) {
	if folds, err := ds.Folds(dir); !folds {
		return name, err
	}
	for _, s := range spellings(name) {
		if spelt, ok := ds.folded[dir][s]; ok {
			return spelt, nil
		}
	}
	return name, nil
}

type spelling struct {
	looseness int
	text      string
}

// spellings are the forms in which a disk may compare name, strictest first.
func spellings(name string) [3]spelling {
	return [...]spelling{{0, name}, {1, pattern.FoldCase(name)}, {2, pattern.Fold(name)}}
}

// foldedNames asks for one entry by another case, since no portable call says
// how a directory compares names.
func (d *Dir) foldedNames() (map[spelling]string, error) {
	sample, err := d.firstNames(64)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(sample, func(name string) bool { return otherCase(name) != name })
	if i < 0 {
		return nil, nil
	}
	probe := otherCase(sample[i])
	if found, err := d.Has(probe); !found {
		return nil, err
	}
	names, err := d.Names()
	if err != nil || slices.Contains(names, probe) {
		return nil, err
	}
	folded := make(map[spelling]string, 3*len(names))
	for _, name := range names {
		for _, s := range spellings(name) {
			folded[s] = name
		}
	}
	return folded, nil
}

func otherCase(name string) string {
	b := []byte(name)
	for i, c := range b {
		if lower := c | 0x20; 'a' <= lower && lower <= 'z' {
			b[i] ^= 0x20
		}
	}
	return string(b)
}
