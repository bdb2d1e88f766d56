package checkpoint

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/filegov/filegov/internal/disk/durable"
	"github.com/filegov/filegov/internal/disk/flock"
	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/disk/paths"
)

// A Root is one root's part of the store, held by one caller. While it is held,
// no content is freed.
type Root struct {
	store  *Store
	path   string
	dir    *fsys.Dir
	dirs   fsys.Dirs
	unlock []func()

	index  *Index
	loaded bool
}

// Lock waits for the part of the store that belongs to a real path, and makes it if need be.
func (s *Store) Lock(ctx context.Context, root string) (*Root, error) {
	r := &Root{store: s, path: root}
	if err := r.lock(ctx); err != nil {
		r.Unlock()
		return nil, err
	}
	return r, nil
}

func (r *Root) lock(ctx context.Context) error {
	dir := r.store.DirOf(r.path)
	if err := r.create(dir); err != nil {
		return err
	}
	unlock, err := flock.OnDir(dir).Wait(ctx, flock.Exclusive)
	if err != nil {
		return err
	}
	r.unlock = append(r.unlock, unlock)
	unlock, err = r.store.objects.Wait(ctx, flock.Shared)
	if err != nil {
		return err
	}
	r.unlock = append(r.unlock, unlock)
	r.dir, err = r.dirs.Open(paths.Real(dir))
	return err
}

// create makes the directories, and last the file that says that they are there.
func (r *Root) create(dir string) error {
	marker := filepath.Join(dir, pathFile)
	if _, err := os.Lstat(marker); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, needed := range []string{filepath.Join(r.store.dir, objectsDir), dir} {
		if err := durable.MkdirAll(needed, 0o700); err != nil {
			return err
		}
	}
	return durable.WriteFile(marker, []byte(r.path), 0o600)
}

// Unlock releases the root.
func (r *Root) Unlock() {
	r.dirs.Close()
	for _, unlock := range r.unlock {
		unlock()
	}
}

func (r *Root) file(name string) string { return filepath.Join(r.dir.Path(), name) }

// Index returns the root's index, or nil if it has none yet.
func (r *Root) Index() (_ *Index, err error) {
	if !r.loaded {
		r.index, err = readIndex(r.path, r.file(indexFile))
		r.loaded = err == nil
	}
	return r.index, err
}

// Commit makes the result of a scan the root's index.
//
// If record is not nil, it is called in between: the new index is then durable
// under label, but not yet in force. Should record fail, or the process die,
// [Root.Settle] finishes or drops it. A change is so recorded exactly once.
func (r *Root) Commit(scan *Scan, label string, record func() error) error {
	if !scan.worthWriting && record == nil {
		return nil
	}
	name := indexFile
	if record != nil {
		name = stagedPrefix + label
	}
	if err := r.write(name, scan.After); err != nil {
		return err
	}
	if record != nil {
		if err := record(); err != nil {
			return err
		}
		if err := r.rename(name, indexFile); err != nil {
			return err
		}
	}
	r.index = scan.After
	return r.remove(progressFile)
}

// Settle deals with an index that an earlier Commit left under a label. It comes
// into force if its changes were recorded, and is dropped otherwise.
func (r *Root) Settle(wasRecorded func(label string) (bool, error)) error {
	names, err := r.dir.Names()
	if err != nil {
		return err
	}
	for _, name := range names {
		label, staged := strings.CutPrefix(name, stagedPrefix)
		if !staged {
			continue
		}
		recorded, err := wasRecorded(label)
		if err != nil {
			return err
		}
		r.loaded = false
		if recorded {
			err = r.rename(name, indexFile)
		} else {
			err = r.remove(name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Forget drops the root's index, so that the next scan is a first one.
func (r *Root) Forget() error {
	r.loaded = false
	return errors.Join(r.remove(indexFile), r.remove(progressFile), r.dir.Sync())
}

// write durably puts x under name, whole or not at all.
func (r *Root) write(name string, x *Index) error {
	if err := r.remove(draftFile); err != nil {
		return err
	}
	f, err := r.dir.Create(draftFile, 0o600)
	if err != nil {
		return err
	}
	defer f.Close()
	err = x.encode(f)
	if err == nil {
		err = f.Sync()
	}
	if err != nil {
		return errors.Join(err, r.remove(draftFile))
	}
	return r.rename(draftFile, name)
}

func (r *Root) rename(name, newName string) error {
	err := fsys.Call("rename", r.dir.Path(), name, func() error { return os.Rename(r.file(name), r.file(newName)) })
	if err != nil {
		return err
	}
	return r.dir.Sync()
}

func (r *Root) remove(name string) error { return r.dir.RemoveAll(context.Background(), name, nil) }
