package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/disk/own"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/disk/pattern"
)

// ErrRootGone is matched by the error for a root that is not there.
var ErrRootGone = errors.New("the root is gone")

const (
	cacheTag          = "CACHEDIR.TAG"
	cacheTagSignature = "Signature: 8a477f597d28d172789f06886806bc55"
)

// A walker builds the tree of a root from one stat of each entry, on several
// goroutines. Where nothing changed it returns the index's own entry, so that
// later steps can pass over a whole subtree by comparing two pointers.
type walker struct {
	ctx   context.Context
	own   []string
	began time.Time

	// busy counts the further goroutines that have work to do, up to maxBusy.
	busy    atomic.Int32
	maxBusy int32

	scratch pattern.Set
	// trustsScratch says that the index's entries need not be matched again.
	trustsScratch bool

	mu      sync.Mutex
	unsaved []*unsavedFile
}

// An unsavedFile is a new entry whose content has yet to be read.
type unsavedFile struct {
	dir        string
	entry, old *Entry // old is what the index has at that path, if anything
	mayCopy    bool   // it fits in the limit even if it cannot be cloned
}

func newWalker(ctx context.Context, root string, opts ScanOptions) (*walker, error) {
	var scratch pattern.Set
	if err := scratch.Add(opts.Scratch, opts.Anchors); err != nil {
		return nil, fmt.Errorf("scratch: %w", err)
	}
	// A hook adds patterns for its host's own folders, and other commands do not. If
	// those counted, the index would be matched and written again whenever they took turns.
	return &walker{ctx: ctx, own: opts.Own, began: time.Now(), maxBusy: int32(runtime.GOMAXPROCS(0)), scratch: scratch.Below(root)}, nil
}

func (w *walker) root(path string, old *Entry, only scope) (*Entry, error) {
	var dirs fsys.Dirs
	defer dirs.Close()
	d, err := dirs.Open(path)
	if fsys.IsAbsent(err) {
		return nil, fmt.Errorf("%w: %w", ErrRootGone, err)
	} else if err != nil {
		return nil, err
	}
	st, err := d.Stat("")
	if err != nil {
		return nil, err
	}
	names, err := d.Names()
	if err != nil {
		return nil, err
	}
	return w.listed(d, "", st, names, old, only)
}

// dir returns nil if the directory has just gone.
func (w *walker) dir(parent *fsys.Dir, name string, st fsys.Stat, old *Entry, only scope) (*Entry, error) {
	if !old.IsDir() || old.Gap != "" {
		only = nil // the index has nothing to fill the rest with
	}
	d, err := parent.OpenDir(name)
	var e *Entry
	if err == nil {
		defer d.Close()
		e, err = w.opened(d, name, st, old, only)
	}
	switch {
	case fsys.IsAbsent(err):
		return nil, nil
	case errors.Is(err, fs.ErrPermission):
		return leftOut(name, st, old, model.GapUnreadable), nil
	}
	return e, err
}

func (w *walker) opened(d *fsys.Dir, name string, st fsys.Stat, old *Entry, only scope) (*Entry, error) {
	names, err := namesIn(d, st, old)
	if err != nil {
		return nil, err
	}
	// A tag counts only on a directory that is new: else one small file would
	// take the protection from all that is beside it.
	isSaved := old.IsDir() && (old.Gap == "" || len(old.Children) > 0)
	if !isSaved && slices.Contains(names, cacheTag) && hasCacheTag(d) {
		return leftOut(name, st, old, model.GapCache), nil
	}
	return w.listed(d, name, st, names, old, only)
}

// namesIn lists a directory, or takes the names from the index if its times
// show that none came or went. Only a disk that keeps birth times is trusted
// so: many that FUSE serves make up the times of their directories.
func namesIn(d *fsys.Dir, st fsys.Stat, old *Entry) ([]string, error) {
	if st.Born == 0 || !old.matches(st) || old.is(racy) || old.Gap != "" {
		return d.Names()
	}
	names := make([]string, len(old.Children))
	for i, child := range old.Children {
		names[i] = child.Name
	}
	return names, nil
}

func hasCacheTag(d *fsys.Dir) bool {
	f, _, err := d.Open(cacheTag)
	if err != nil {
		return false
	}
	defer f.Close()
	head := make([]byte, len(cacheTagSignature))
	_, err = io.ReadFull(f, head)
	return err == nil && string(head) == cacheTagSignature
}

func (w *walker) listed(d *fsys.Dir, name string, st fsys.Stat, names []string, old *Entry, only scope) (*Entry, error) {
	if err := w.ctx.Err(); err != nil {
		return nil, err
	}
	children, err := w.children(d, st.Volume, names, old, only)
	if err != nil {
		return nil, err
	}
	unchanged := old.matches(st) && old.Gap == ""
	doubtful := isRacy(st.Ctime, w.began)
	if only != nil { // names outside the scope may have come or gone, so the next scan must list it again
		doubtful = !unchanged || old.is(racy)
	}
	if unchanged && doubtful == old.is(racy) && slices.Equal(children, old.Children) {
		return old, nil
	}
	e := newEntry(name, st)
	e.set(racy, doubtful)
	e.Children = children
	if unchanged && !old.is(racy) {
		e.xattrs = old.xattrs
		return e, nil
	}
	meta, err := d.Meta()
	e.xattrs = encodeXattrs(meta)
	return e, err
}

func (w *walker) children(d *fsys.Dir, volume fsys.Volume, names []string, old *Entry, only scope) ([]*Entry, error) {
	if only != nil {
		names = namesInScope(names, old, only)
	}
	slices.Sort(names)
	names = slices.Compact(names)
	children := make([]*Entry, len(names))
	var subdirs errgroup.Group
	var err error
	for i := 0; i < len(names) && err == nil; i++ {
		name, slot := names[i], &children[i]
		known := old.childNear(i, name)
		below, included := only.includes(name)
		if !included {
			*slot = known
			continue
		}
		var st fsys.Stat
		var descend bool
		*slot, st, descend, err = w.entry(d, volume, name, known)
		if descend {
			err = w.spawn(&subdirs, d, st, name, known, below, slot)
		}
	}
	// While this goroutine waits, another may start. Else the last large subtree would be walked on one core.
	w.busy.Add(-1)
	err = cmp.Or(err, subdirs.Wait())
	w.busy.Add(1)
	return slices.DeleteFunc(children, func(e *Entry) bool { return e == nil }), err
}

// spawn walks a subdirectory into slot: on another goroutine unless there are enough already.
func (w *walker) spawn(g *errgroup.Group, d *fsys.Dir, st fsys.Stat, name string, old *Entry, only scope, slot **Entry) error {
	walk := func() (err error) {
		*slot, err = w.dir(d, name, st, old, only)
		return err
	}
	if w.busy.Load() >= w.maxBusy {
		return walk()
	}
	w.busy.Add(1)
	g.Go(func() error {
		defer w.busy.Add(-1)
		return walk()
	})
	return nil
}

// entry looks at one name. It returns its entry, or nil if there is none to
// keep, or else says to descend into it.
func (w *walker) entry(d *fsys.Dir, volume fsys.Volume, name string, old *Entry) (e *Entry, st fsys.Stat, descend bool, err error) {
	if w.isOwn(d.Path(), name) {
		return nil, st, false, nil
	}
	st, err = d.Stat(name)
	switch {
	case fsys.IsAbsent(err):
		return nil, st, false, nil
	case err != nil:
		return nil, st, false, err
	case w.isScratch(d.Path(), name, old):
		e = leftOut(name, st, old, model.GapScratch)
	case st.MountedOn(volume):
		e = leftOut(name, st, old, model.GapMount)
	case st.Mode.IsDir():
		descend = true
	case st.Mode.IsRegular():
		e = w.file(d, name, st, old)
	case fsys.IsLink(st.Mode):
		e, err = link(d, name, st, old)
	default:
		e = leftOut(name, st, old, model.GapSpecial)
	}
	return e, st, descend, err
}

func (w *walker) isOwn(dir, name string) bool {
	return name == own.LocalTrash || len(w.own) > 0 && slices.Contains(w.own, paths.Join(dir, name))
}

func (w *walker) isScratch(dir, name string, old *Entry) bool {
	if old != nil && w.trustsScratch {
		return old.Gap == model.GapScratch
	}
	set := &w.scratch
	return set.MatchName(pattern.Fold(name)) != "" || set.HasPaths() && set.MatchPath(pattern.Fold(paths.Join(dir, name))) != ""
}

func (w *walker) file(d *fsys.Dir, name string, st fsys.Stat, old *Entry) *Entry {
	// One that was too large is tried again, since room may have been made.
	if old.matches(st) && !old.is(racy) && (old.Gap == "" || old.Gap == model.GapUnreadable) {
		return old
	}
	e := newEntry(name, st)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.unsaved = append(w.unsaved, &unsavedFile{dir: d.Path(), entry: e, old: old})
	return e
}

func link(d *fsys.Dir, name string, st fsys.Stat, old *Entry) (*Entry, error) {
	target, err := d.Readlink(name) // every time: that costs less than to ask whether the times can be trusted
	switch {
	case fsys.IsAbsent(err):
		return nil, nil
	case err != nil:
		return nil, err
	case old.matches(st) && old.Gap == "" && old.Link == target:
		return old, nil
	}
	e := newEntry(name, st)
	e.Link = target
	return e, nil
}

func newEntry(name string, st fsys.Stat) *Entry {
	e := &Entry{Name: name}
	e.takeStat(st)
	return e
}

// leftOut returns the entry of something that is not read. What was saved of a
// directory that is only hidden for now stays, to be compared when it is back.
func leftOut(name string, st fsys.Stat, old *Entry, reason model.GapReason) *Entry {
	if old != nil && old.Gap == reason && old.Mode == st.Mode {
		return old
	}
	e := newEntry(name, st)
	e.Gap = reason
	if e.IsDir() && old.IsDir() && (reason == model.GapUnreadable || reason == model.GapMount) {
		e.Children = old.Children
		e.xattrs = old.xattrs
	}
	return e
}
