package fsys

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/filegov/filegov/internal/disk/pattern"
)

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

// Respell returns a real path as the disk spells it, which differs from what was
// typed only where case or Unicode form is ignored.
func Respell(path string) string {
	var dirs Dirs
	defer dirs.Close()
	spelt := "/"
	for name := range strings.SplitSeq(strings.TrimPrefix(path, "/"), "/") {
		name, _ = dirs.Spelling(spelt, name) // in a directory that cannot be listed, it stays as typed
		spelt = filepath.Join(spelt, name)
	}
	return spelt
}
