package digest

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"io/fs"
	"runtime"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/disk/paths"
)

// A Visitor sees each entry of one directory, from any goroutine. For a
// subdirectory it returns the Visitor for that one's entries, or nil.
type Visitor func(name string, mode fs.FileMode, size int64) Visitor

// batchSize is how many entries of one directory a goroutine takes at a time.
// It is part of the digests, and so of the stored format.
const batchSize = 256

// A summary is what a walk learnt about some entries and all below them.
type summary struct {
	files int
	bytes int64
	// content covers what survives a rename or a remount: names, types, and the
	// sizes and mtimes of files. seal adds ctimes and inodes.
	content, seal [sha256.Size]byte
	// These make the SteadySeal, on macOS. steady and steadyDirs hold the encoded
	// files and subdirectories of one directory, and then steady holds their digest.
	// They are not hashed by
	// batches, which a new .DS_Store would shift.
	steady, steadyDirs []byte
	newest             string
	newestCtime        int64
}

func (s *summary) count(other summary) {
	s.files += other.files
	s.bytes += other.bytes
	if other.newestCtime > s.newestCtime {
		s.newest = other.newest
		s.newestCtime = other.newestCtime
	}
}

type walk struct {
	ctx     context.Context
	opts    Options
	volume  fsys.Volume
	onMac   bool
	entries atomic.Int64
	workers chan struct{} // has a value for each further goroutine that is running
}

func ofTree(ctx context.Context, d *fsys.Dir, name string, volume fsys.Volume, opts Options, state *State) error {
	w := &walk{ctx: ctx, opts: opts, volume: volume, onMac: fsys.OnMac(), workers: make(chan struct{}, 2*runtime.GOMAXPROCS(0))}
	var visit Visitor
	if opts.Visit != nil {
		visit = opts.Visit()
	}
	sum, err := w.dir(d, name, "", visit)
	if errors.Is(err, ErrTooMany) {
		return &fs.PathError{Op: "inspect", Path: paths.Join(d.Path(), name), Err: ErrTooMany}
	}
	state.Files, state.Bytes, state.Newest = sum.files, sum.bytes, sum.newest
	state.Content = hex.EncodeToString(sum.content[:])
	state.Seal = state.Identity + "/" + hex.EncodeToString(sum.seal[:])
	if w.onMac {
		state.SteadySeal = state.Identity + "/" + hex.EncodeToString(sum.steady)
	}
	return err
}

// spawn runs f on another goroutine, or on this one if there are enough already.
func (w *walk) spawn(g *errgroup.Group, f func() error) error {
	select {
	case w.workers <- struct{}{}:
		g.Go(func() error {
			defer func() { <-w.workers }()
			return f()
		})
		return nil
	default:
		return f()
	}
}

func (w *walk) dir(parent *fsys.Dir, name, rel string, visit Visitor) (summary, error) {
	d, err := parent.OpenDir(name)
	if err != nil {
		return summary{}, err
	}
	defer d.Close()
	names, err := d.Names()
	if err != nil {
		return summary{}, err
	}
	if len(w.opts.Skip) > 0 {
		names = slices.DeleteFunc(names, func(name string) bool { return w.opts.Skip[paths.Join(rel, name)] })
	}
	if n := w.entries.Add(int64(len(names))); w.opts.Limit > 0 && n > w.opts.Limit {
		return summary{}, ErrTooMany
	}
	slices.Sort(names)

	batches := slices.Collect(slices.Chunk(names, batchSize))
	parts := make([]summary, len(batches))
	var g errgroup.Group
	for i, batch := range batches {
		work := func() (err error) {
			parts[i], err = w.batch(d, rel, batch, visit)
			return err
		}
		if i == len(batches)-1 {
			err = work()
		} else if err = w.spawn(&g, work); err != nil {
			break
		}
	}
	if waitErr := g.Wait(); err == nil {
		err = waitErr
	}
	sum := combine(summary{}, nil, nil, parts)
	if w.onMac {
		digest := sha256.Sum256(append(sum.steady, sum.steadyDirs...))
		sum.steady = digest[:]
	}
	return sum, err
}

func (w *walk) batch(d *fsys.Dir, rel string, names []string, visit Visitor) (summary, error) {
	if err := w.ctx.Err(); err != nil {
		return summary{}, err
	}
	var own summary
	var subdirs []subdir
	content, seal := make([]byte, 0, 48*len(names)), make([]byte, 0, 64*len(names))
	for _, name := range names {
		st, err := d.Stat(name)
		if err != nil {
			return summary{}, err
		}
		if st.MountedOn(w.volume) {
			return summary{}, &fs.PathError{Op: "inspect", Path: paths.Join(d.Path(), name), Err: fsys.ErrMountPoint}
		}
		var next Visitor
		if visit != nil {
			next = visit(name, st.Mode, st.Size)
		}
		seal = appendEntry(seal, name, st.Mode, st.Size, st.Mtime, st.Ctime, int64(st.Inode))
		if w.onMac && !st.Mode.IsDir() && name != fsys.FinderFile {
			own.steady = appendEntry(own.steady, name, st.Mode, st.Size, st.Mtime, st.Ctime, int64(st.Inode))
		}
		if st.Mode.IsDir() {
			content = appendEntry(content, name, st.Mode)
			subdirs = append(subdirs, subdir{name, st, next})
			continue
		}
		content = appendEntry(content, name, st.Mode, st.Size, st.Mtime)
		if w.opts.Deep && st.Mode.IsRegular() {
			if content, err = hashSparse(w.ctx, d, name, content); err != nil {
				return summary{}, err
			}
		}
		own.count(summary{files: 1, bytes: st.Size, newest: name, newestCtime: st.Ctime})
	}
	own.newest = paths.Join(rel, own.newest)
	w.opts.Meter.Add(own.files, own.bytes)

	parts := make([]summary, len(subdirs))
	var g errgroup.Group
	var err error
	for i := 0; i < len(subdirs) && err == nil; i++ {
		err = w.spawn(&g, func() (err error) {
			parts[i], err = w.subdir(d, rel, subdirs[i])
			return err
		})
	}
	if waitErr := g.Wait(); err == nil {
		err = waitErr
	}
	return combine(own, content, seal, parts), err
}

// A subdir is a directory that a batch has met, and has yet to walk.
type subdir struct {
	name  string
	stat  fsys.Stat
	visit Visitor
}

func (w *walk) subdir(parent *fsys.Dir, rel string, sub subdir) (summary, error) {
	sum, err := w.dir(parent, sub.name, paths.Join(rel, sub.name), sub.visit)
	if w.onMac {
		st := sub.stat // but not its times, which a new .DS_Store changes
		sum.steadyDirs = appendEntry(nil, sub.name, st.Mode, int64(st.Mode), int64(st.UID), int64(st.GID), int64(st.Inode))
		sum.steadyDirs = append(sum.steadyDirs, sum.steady...)
		sum.steady = nil
	}
	return sum, err
}

func appendEntry(b []byte, name string, mode fs.FileMode, numbers ...int64) []byte {
	b = append(append(b, name...), 0)
	b = binary.BigEndian.AppendUint32(b, uint32(mode.Type()))
	for _, n := range numbers {
		b = binary.BigEndian.AppendUint64(b, uint64(n))
	}
	return b
}

// combine folds parts, in order, into own and its encoded entries.
func combine(own summary, content, seal []byte, parts []summary) summary {
	for _, part := range parts {
		own.count(part)
		content = append(content, part.content[:]...)
		seal = append(seal, part.seal[:]...)
		own.steady = append(own.steady, part.steady...)
		own.steadyDirs = append(own.steadyDirs, part.steadyDirs...)
	}
	own.content, own.seal = sha256.Sum256(content), sha256.Sum256(seal)
	return own
}
