package checkpoint

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/disk/paths"
)

// incoming takes copies into the store. They wait in the root's own directory
// until publish has made them durable.
type incoming struct {
	root    *Root
	objects string
	dir     *fsys.Dir
	batch   fsys.Batch
	meter   fsys.Meter
	count   atomic.Int64

	mu      sync.Mutex
	waiting map[Hash]string // the name of each copy in dir
	// relied holds the directories of objects that were found in place. The
	// process that put them there may have died before it synced those.
	relied map[string]bool
}

// A storeError is a failure to write to the store. It must not be taken for a
// fault of the file that was being saved.
type storeError struct{ error }

func (e *storeError) Unwrap() error { return e.error }

func (r *Root) openIncoming(meter fsys.Meter) (*incoming, error) {
	if err := r.remove(incomingDir); err != nil {
		return nil, err
	}
	if err := r.dir.Mkdir(incomingDir, 0o700); err != nil {
		return nil, err
	}
	dir, err := r.dir.OpenDir(incomingDir)
	if err != nil {
		return nil, err
	}
	objects := paths.Real(filepath.Join(r.store.dir, objectsDir))
	return &incoming{root: r, objects: objects, dir: dir, meter: meter, waiting: map[Hash]string{}, relied: map[string]bool{}}, nil
}

func (in *incoming) close() {
	in.batch.Close()
	in.dir.Close()
	_ = in.root.remove(incomingDir) // the next scan tries again
}

// has reports whether the content is in the store, or will be after publish.
func (in *incoming) has(h Hash, size int64) bool {
	isStored := in.root.store.has(h, size)
	in.mu.Lock()
	defer in.mu.Unlock()
	if isStored {
		in.relied[h.String()[:2]] = true
		return true
	}
	return in.waiting[h] != ""
}

// add saves src as the content of e. Unless mayCopy, it does so only if the
// disk can clone the file, and otherwise notes the gap.
func (in *incoming) add(ctx context.Context, src *fsys.File, e *Entry, mayCopy bool) error {
	name := strconv.FormatInt(in.count.Add(1), 10)
	dst, isClone, err := in.dir.CreateClone(name, src)
	if err != nil {
		return &storeError{err}
	}
	defer dst.Close()
	var hash Hash
	var size int64
	switch {
	case isClone:
		hash, size, err = hashFile(ctx, dst, e.Size, nil, in.meter)
		if err == nil {
			err = dst.Truncate(size) // it may have grown since the stat
		}
	case mayCopy:
		hash, size, err = hashFile(ctx, src, e.Size, dst, in.meter)
	default:
		e.Gap = model.GapTooLarge
		return nil
	}
	if err != nil {
		return err
	}
	e.Hash = hash
	e.Size = size
	e.set(cloned, isClone)
	if in.has(hash, size) {
		return in.dir.RemoveAll(ctx, name, nil)
	}
	if err := in.batch.Add(dst); err != nil {
		return &storeError{err}
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	in.waiting[hash] = name
	return nil
}

// publish makes the waiting copies durable, and then their names in objects.
func (in *incoming) publish() error {
	if len(in.waiting)+len(in.relied) == 0 {
		return nil
	}
	if err := in.batch.Flush(); err != nil {
		return err
	}
	var dirs fsys.Dirs
	defer dirs.Close()
	objects, err := dirs.Open(in.objects)
	if err != nil {
		return err
	}
	byDir := map[string][]Hash{}
	for prefix := range in.relied {
		byDir[prefix] = nil
	}
	for hash := range in.waiting {
		prefix := hash.String()[:2]
		byDir[prefix] = append(byDir[prefix], hash)
	}
	for prefix, hashes := range byDir {
		if err := in.publishIn(objects, prefix, hashes); err != nil {
			return err
		}
	}
	clear(in.waiting)
	clear(in.relied)
	if err := in.batch.AddDir(objects); err != nil {
		return err
	}
	return in.batch.Flush()
}

func (in *incoming) publishIn(objects *fsys.Dir, prefix string, hashes []Hash) error {
	if err := objects.Mkdir(prefix, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	d, err := objects.OpenDir(prefix)
	if err != nil {
		return err
	}
	defer d.Close()
	for _, hash := range hashes {
		from, to := in.waiting[hash], hash.String()
		err := fsys.Rename(in.dir, from, d, to)
		if errors.Is(err, fs.ErrExist) { // another root's copy, or a damaged one
			err = os.Rename(paths.Join(in.dir.Path(), from), paths.Join(d.Path(), to))
		}
		if err != nil {
			return err
		}
	}
	return in.batch.AddDir(d)
}
