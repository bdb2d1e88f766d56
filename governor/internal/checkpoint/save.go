package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/fsys"
)

const (
	// A scan makes its copies durable, and notes its progress, after this much.
	roundBytes = 256 << 20
	roundFiles = 32 << 10
	// attempts is how often a file that changes while it is read is read.
	attempts = 3
)

// save fills in the content of the files that a walk found changed.
func (r *Root) save(ctx context.Context, before, after *Index, files []*unsavedFile, opts ScanOptions) error {
	if len(files) == 0 {
		return nil
	}
	progress, _ := readIndex(r.path, r.file(progressFile)) // without it, more is read
	files, wasSaved := reuseHashes(files, before, progress)
	admit(files, wasSaved, after, opts.Limit)

	in, err := r.openIncoming(opts.Progress)
	if err != nil {
		return err
	}
	defer in.close()
	for sets := groupDatabases(files); len(sets) > 0; {
		n := roundLength(sets)
		saveErr := saveAll(ctx, in, sets[:n])
		if saveErr != nil && ctx.Err() == nil {
			return saveErr
		}
		if err := in.publish(); err != nil {
			return err
		}
		sets = sets[n:]
		if len(sets) > 0 || saveErr != nil {
			if err := cmp.Or(r.write(progressFile, after), saveErr); err != nil {
				return err
			}
		}
	}
	return nil
}

// reuseHashes settles the files that are known by their inode: those in a
// renamed directory, and those that an unfinished scan saved. It returns the
// rest, and which of their inodes the index has a copy of.
func reuseHashes(files []*unsavedFile, before, progress *Index) (rest []*unsavedFile, wasSaved map[uint64]bool) {
	known := make(map[uint64]*Entry, len(files))
	for _, f := range files {
		known[f.entry.Inode] = nil
	}
	wasSaved = map[uint64]bool{}
	for _, x := range []*Index{before, progress} {
		if x == nil {
			continue
		}
		for e := range x.Top.All() {
			if _, wanted := known[e.Inode]; wanted && !e.Hash.IsZero() {
				known[e.Inode] = e
			}
		}
	}
	rest = slices.DeleteFunc(files, func(f *unsavedFile) bool {
		e, k := f.entry, known[f.entry.Inode]
		if k == nil || k.Size != e.Size || k.Mtime != e.Mtime {
			return false
		}
		wasSaved[e.Inode] = true
		if k.Ctime != e.Ctime || k.is(racy) {
			return false
		}
		e.Hash = k.Hash
		e.xattrs = k.xattrs
		e.flags = k.flags & cloned
		return true
	})
	return rest, wasSaved
}

// admit chooses the files that may be copied: all that were saved before, even
// if they grew or moved, and then the smallest, as long as they fit.
func admit(files []*unsavedFile, wasSaved map[uint64]bool, after *Index, limit int64) {
	room := limit
	for e := range after.Top.All() {
		if !e.Hash.IsZero() && !e.is(cloned) {
			room -= e.Size
		}
	}
	for _, f := range files {
		if wasSaved[f.entry.Inode] || f.old.IsFile() && !f.old.Hash.IsZero() {
			f.mayCopy = true
			room -= f.entry.Size
		}
	}
	slices.SortFunc(files, func(a, b *unsavedFile) int {
		return cmp.Or(cmp.Compare(a.entry.Size, b.entry.Size), strings.Compare(a.dir, b.dir), strings.Compare(a.entry.Name, b.entry.Name))
	})
	for _, f := range files {
		if !f.mayCopy && f.entry.Size <= max(room, 0) {
			f.mayCopy = true
			room -= f.entry.Size
		}
	}
}

// roundLength returns how many of the sets to save before progress is next made durable.
func roundLength(sets [][]*unsavedFile) (n int) {
	for bytes := int64(0); n < min(len(sets), roundFiles) && bytes < roundBytes; n++ {
		for _, f := range sets[n] {
			bytes += f.entry.Size
		}
	}
	return n
}

func saveAll(ctx context.Context, in *incoming, sets [][]*unsavedFile) error {
	workers, ctx := errgroup.WithContext(ctx)
	var next atomic.Int64
	for range min(len(sets), 2*runtime.GOMAXPROCS(0)) {
		workers.Go(func() error {
			var dirs fsys.Dirs
			defer dirs.Close()
			for i := next.Add(1) - 1; i < int64(len(sets)); i = next.Add(1) - 1 {
				dirs.Trim()
				if err := saveSet(ctx, in, &dirs, sets[i]); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return workers.Wait()
}

// saveSet reads the files until none of them has changed meanwhile. If they
// never hold still, it keeps the last copies and marks them.
func saveSet(ctx context.Context, in *incoming, dirs *fsys.Dirs, set []*unsavedFile) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	for _, f := range set {
		f.entry.set(racy, true) // so that progress is not trusted before the set is whole
	}
	d, err := dirs.Open(set[0].dir)
	if err != nil {
		return passOver(err, set...)
	}
	began := time.Now()
	steady := false
	for attempt := 0; attempt < attempts && !steady; attempt++ {
		began = time.Now()
		for _, f := range set {
			if err := passOver(saveFile(ctx, in, d, f), f); err != nil {
				return err
			}
		}
		steady = !slices.ContainsFunc(set, func(f *unsavedFile) bool {
			st, err := d.Stat(f.entry.Name)
			return err == nil && !f.entry.Hash.IsZero() && !f.entry.matches(st)
		})
	}
	for _, f := range set {
		f.entry.set(unsteady, !steady)
		f.entry.set(racy, !steady || f.entry.Gap == "" && isRacy(f.entry.Ctime, began))
		in.meter.Add(1, 0)
	}
	return nil
}

func saveFile(ctx context.Context, in *incoming, d *fsys.Dir, f *unsavedFile) error {
	e := f.entry
	src, _, err := d.Open(e.Name)
	if err != nil {
		return err
	}
	defer src.Close()
	meta, err := src.Meta()
	if err != nil {
		return err
	}
	e.takeStat(meta.Stat)
	e.xattrs = encodeXattrs(meta)
	e.set(vanished, false)

	// A file that kept its size was often only touched, and reading costs less than copying.
	if old := f.old; old.IsFile() && old.Size == e.Size && !old.Hash.IsZero() {
		hash, _, err := hashFile(ctx, src, e.Size, nil, nil)
		if err != nil {
			return err
		}
		// What the index names is durable already, so finding it again needs no sync.
		if hash == old.Hash && in.root.store.has(hash, e.Size) || in.has(hash, e.Size) {
			e.Hash = hash
			e.set(cloned, old.is(cloned))
			return nil
		}
	}
	return in.add(ctx, src, e, f.mayCopy)
}

// passOver notes on the files that they are gone or unreadable, if err says so.
// It returns any other error.
func passOver(err error, files ...*unsavedFile) error {
	if _, ofStore := errors.AsType[*storeError](err); ofStore {
		return err
	}
	for _, f := range files {
		e, old := f.entry, f.old
		switch {
		case fsys.IsAbsent(err), errors.Is(err, fsys.ErrNotRegular):
			e.set(vanished, true)
		case !errors.Is(err, fs.ErrPermission):
			return err
		case old.IsFile() && old.Gap == "" && old.Inode == e.Inode && old.Size == e.Size && old.Mtime == e.Mtime:
			e.Hash = old.Hash // only its mode has changed
			e.xattrs = old.xattrs
		default:
			e.Hash = Hash{}
			e.Gap = model.GapUnreadable
		}
	}
	return nil
}

// dropVanished takes the files that went during the scan out of the new tree.
func dropVanished(e, old *Entry) {
	if e == old || e.Gap != "" {
		return
	}
	e.Children = slices.DeleteFunc(e.Children, func(c *Entry) bool { return c.is(vanished) })
	for _, c := range e.Children {
		if c.IsDir() {
			dropVanished(c, old.Child(c.Name))
		}
	}
}
