package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/filegov/filegov/confine"
	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/disk/own"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/failure"
)

// openRoots makes the roots writable. What no checkpoint could bring back, or no
// agent may change, stays read-only: other mounts, the hosts' settings and ownFiles.
func (v *view) openRoots(roots, ownFiles []string) error {
	gate, err := confine.New(confine.Policy{Roots: roots})
	if err != nil {
		return err
	}
	defer gate.Close()
	roots = gate.Roots()
	for _, root := range roots {
		v.set(root, writable)
	}
	for _, path := range ownFiles {
		steps := route(path)
		for _, link := range steps[:len(steps)-1] {
			if slices.ContainsFunc(roots, func(root string) bool { return paths.Within(root, link) }) {
				return failure.New(governor.CodeProtected, "edit a narrower directory, with --root DIR",
					"the command could redirect the link %q, which leads to filegov's own %q", link, path)
			}
		}
		v.lock(steps[len(steps)-1])
	}
	for _, root := range roots {
		if err := v.lockReserved(gate, root); err != nil {
			return failure.New(governor.CodeFailed, "check that you can read the root", "the command did not run: %v", err)
		}
	}
	return nil
}

// lockReserved walks a root, and locks its mounts and what can never be unprotected.
func (v *view) lockReserved(gate *confine.Gate, root string) error {
	var dirs fsys.Dirs
	defer dirs.Close()
	top, err := dirs.Stat(root)
	if err != nil {
		return err
	}
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, walkErr error) error {
		if path == root {
			return walkErr
		}
		dirs.Trim()
		st, err := dirs.Stat(path)
		_, refusal := gate.Admit(path, confine.Entry{Mode: st.Mode})
		protected, isProtected := errors.AsType[*confine.ProtectedError](refusal)
		holdsRoot := slices.ContainsFunc(gate.Roots(), func(other string) bool { return paths.Within(path, other) })
		switch {
		case slices.Contains(gate.Roots(), path): // it has a walk of its own
		case walkErr != nil || err != nil, st.MountedOn(top.Volume), isProtected && !protected.Liftable && !holdsRoot:
			v.lock(paths.Real(path))
		default:
			return nil
		}
		if entry.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
}

// lock makes a real path read-only if it would be writable.
func (v *view) lock(path string) {
	if _, mounted := v.mounts[path]; !mounted && exists(path) && v.at(path) == writable {
		v.set(path, readable)
	}
}

// pinParents mounts on itself each writable directory above something that is
// locked or hidden. A mount point cannot be renamed, so nothing can take its place.
func (v *view) pinParents() {
	var parents []string
	for path := range v.mounts {
		for dir := range paths.Ancestors(path) {
			if v.at(dir) == writable {
				parents = append(parents, dir)
			}
		}
	}
	for _, dir := range parents {
		v.set(dir, writable)
	}
}

// holdTrash makes the trash of a root that is on another mount than stateDir,
// and keeps it from being tidied away until release is called. Only what exists
// can be locked, and one made later would be writable inside.
func holdTrash(root, stateDir string) (release func(), err error) {
	var dirs fsys.Dirs
	defer dirs.Close()
	rootStat, rootErr := dirs.Stat(paths.Real(root))
	stateStat, stateErr := dirs.Stat(paths.Real(stateDir))
	if err := errors.Join(rootErr, stateErr); err != nil || rootStat.Volume == stateStat.Volume {
		return func() {}, err
	}
	dir, err := dirs.Open(paths.Real(root))
	if err != nil {
		return nil, err
	}
	const name, gitignore = own.LocalTrash, ".gitignore"
	if err := dir.Mkdir(name, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	trash, err := dir.OpenDir(name)
	if err != nil {
		return nil, err
	}
	defer trash.Close()
	hold := "sandbox-" + strconv.Itoa(os.Getpid())
	for file, content := range map[string]string{gitignore: "*\n", hold: ""} {
		if err := trash.WriteFile(file, []byte(content)); err != nil && !errors.Is(err, fs.ErrExist) {
			return nil, fmt.Errorf("cannot make a trash: %w", err)
		}
	}
	return func() {
		// What is left behind here is harmless.
		_ = os.Remove(filepath.Join(trash.Path(), hold))
		if entries, _ := os.ReadDir(trash.Path()); len(entries) == 1 {
			_ = os.Remove(filepath.Join(trash.Path(), gitignore))
			_ = os.Remove(trash.Path())
		}
	}, nil
}
