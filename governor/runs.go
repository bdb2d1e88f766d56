package governor

import (
	"context"

	"github.com/filegov/filegov/governor/internal/runs"
)

// Runs lists the runs that have changed something, oldest first. It takes a
// checkpoint first, which closes the calls that are open.
func (r *Reviewer) Runs(ctx context.Context, opts RunsOptions) ([]Run, error) {
	if err := r.catchUp(ctx, "", opts.InRootOf); err != nil {
		return nil, err
	}
	return runs.New(r.g.ledger, r.who).List(ctx, opts)
}

// Diff returns the net change that a run, or one request, has made. For a run
// it takes a checkpoint first, as Runs does.
//
// A version that no checkpoint or trash holds any longer has a Note in place of
// its lines. A snapshot knows only what was there before, so it is compared with
// what came next.
func (r *Reviewer) Diff(ctx context.Context, opts DiffOptions) (Changes, error) {
	if opts.ID == "" {
		if err := r.catchUp(ctx, opts.Run, opts.InRootOf); err != nil {
			return Changes{}, err
		}
	}
	return runs.New(r.g.ledger, r.who).Diff(ctx, opts)
}

// catchUp checkpoints the roots of a run, or else the root that holds dir, or else all.
func (r *Reviewer) catchUp(ctx context.Context, run, dir string) error {
	switch root := r.g.ledger.Settings.RootOf(dir); {
	case run != "":
		return r.g.observer.CatchUpOn(ctx, run)
	case root != "":
		return r.g.observer.CatchUp(ctx, root)
	}
	return r.g.observer.CatchUp(ctx)
}
