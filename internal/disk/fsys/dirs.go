package fsys

import (
	"io/fs"
	"os"
	"strings"

	"github.com/filegov/filegov/internal/disk/paths"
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
		d, err = ds.Open(dir)
		if !IsAbsent(err) {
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
