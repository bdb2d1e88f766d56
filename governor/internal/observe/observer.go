package observe

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/filegov/filegov/governor/internal/checkpoint"
	"github.com/filegov/filegov/governor/internal/ledger"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/own"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/failure"
)

// Settings are the options of checkpoints, with their defaults filled in.
type Settings struct {
	Roots          []string
	CheckpointSize int64
	KeepSize       int64
}

// An Observer keeps the checkpoints of one home.
type Observer struct {
	ledger   *ledger.Ledger
	store    *checkpoint.Store
	settings Settings
}

// New returns an Observer that records in l. It does not touch the disk.
func New(l *ledger.Ledger, settings Settings) *Observer {
	return &Observer{ledger: l, store: checkpoint.New(filepath.Join(l.Settings.Home.StateDir, own.Checkpoints)), settings: settings}
}

// Roots returns the real paths of the roots that have checkpoints. One that lies
// inside another is part of that one.
func (o *Observer) Roots() []string {
	all := paths.RealAll(o.settings.Roots)
	all = slices.DeleteFunc(all, func(root string) bool { return o.ledger.Settings.RootOf(root) == "" })
	slices.Sort(all)
	var outermost []string
	for _, root := range all {
		if !withinAny(outermost, root) {
			outermost = append(outermost, root)
		}
	}
	return outermost
}

// watched is Roots, with any other root that a sandbox has opened and not closed.
func (o *Observer) watched() []string {
	roots := o.Roots()
	known, _ := o.store.Roots() // if the store cannot be read, a visit says so
	for _, root := range known {
		if !slices.Contains(roots, root) && o.hasCall(root, func(c *call) bool { return c.Enclosure }) {
			roots = append(roots, root)
		}
	}
	return roots
}

// rootsAt returns the roots that hold one of the real paths, or lie below one.
func (o *Observer) rootsAt(places []string) []string {
	return slices.DeleteFunc(o.Roots(), func(root string) bool { return !overlapsAny(places, root) })
}

// rootOrSelf returns the governed root that a checkpoint is of. That may be one
// that only another process's options name.
func (o *Observer) rootOrSelf(path string) string {
	return cmp.Or(o.ledger.Settings.RootOf(path), path)
}

func withinAny(dirs []string, path string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return paths.Within(dir, path) })
}

func overlapsAny(places []string, path string) bool {
	return slices.ContainsFunc(places, func(place string) bool { return paths.Overlap(place, path) })
}

// Checkpoint brings the root that holds dir up to date, and says what it covers.
func (o *Observer) Checkpoint(ctx context.Context, dir string) (coverage model.Coverage, err error) {
	dir = paths.Real(dir)
	roots := o.rootsAt([]string{dir})
	if !withinAny(roots, dir) {
		return coverage, failure.New(model.CodeInvalid, "list it under both roots and checkpoint in the config", "%q is not a root with checkpoints", dir)
	}
	err = o.visit(ctx, roots[0], func(v *visit) error {
		if err := v.advance(event{whole: true, closesAll: true}); err != nil {
			return err
		}
		index, err := v.root.Index()
		if err == nil {
			coverage = index.Coverage()
		}
		return err
	})
	return coverage, err
}

// CatchUp records all that has changed in the roots at those real paths, or in
// every root if there are none, and closes the calls that are open there. A
// root that is out of reach is passed over.
func (o *Observer) CatchUp(ctx context.Context, places ...string) error {
	roots := o.watched()
	if len(places) > 0 {
		roots = slices.DeleteFunc(roots, func(root string) bool { return !overlapsAny(places, root) })
	}
	return o.visitAll(ctx, roots, func(v *visit) error { return v.advance(event{whole: true, closesAll: true}) })
}

// visitAll visits those of the roots that are there.
func (o *Observer) visitAll(ctx context.Context, roots []string, work func(*visit) error) error {
	for _, root := range roots {
		if err := o.visit(ctx, root, work); err != nil && !errors.Is(err, checkpoint.ErrRootGone) {
			return err
		}
	}
	return nil
}

// explain words a failure to bring a root up to date.
func explain(root string, err error) error {
	if err == nil {
		return nil
	}
	cause := failure.From(err)
	e := failure.New(cause.Code, cause.Hint, "cannot checkpoint %q: %s", root, cause.Message)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		e = failure.New(model.CodeBusy, "try the same call again; if that keeps failing, ask the user to run `files runs` there, which has no time limit",
			"the checkpoint of %q is not finished yet; what it has saved so far is kept", root)
	case errors.Is(err, checkpoint.ErrDamaged):
		e.Code = model.CodeDamaged
		e.Hint = "`files doctor --repair` starts it afresh; what was recorded can still be undone"
	case errors.Is(err, checkpoint.ErrRootGone):
		e.Code = model.CodeMissing
		e.Hint = "bring the directory back, or take it out of checkpoint in the config"
	}
	e.Cause = err
	return e
}
