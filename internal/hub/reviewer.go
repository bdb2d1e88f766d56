// Package hub gives many machines one inbox. It is an inbox.Reviewer over
// PostgreSQL, behind the same page, routes and chat as `files serve`, and the
// routes that machines call.
//
// The hub never changes a request itself. It shows what each machine last
// reported, and turns a decision into an order for that machine.
package hub

import (
	"cmp"
	"context"
	"slices"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/hub/store"
	"github.com/filegov/filegov/internal/inbox"
	"github.com/filegov/filegov/internal/text/view"
)

// firstDiffs is how many diffs a review has without ReviewOptions.All.
const firstDiffs = 20

// A reviewer is the fleet's inbox, as one person sees it.
type reviewer struct {
	store *store.Store
	who   governor.Principal
}

var _ inbox.Fleet = reviewer{}

func opener(s *store.Store) inbox.Opener {
	return func(p governor.Principal) (inbox.Reviewer, error) {
		p.Name = cmp.Or(p.Name, "reviewer")
		return reviewer{s, p}, nil
	}
}

func (r reviewer) Machines(ctx context.Context) ([]inbox.Machine, error) {
	return r.store.Machines(ctx, r.who)
}

func (r reviewer) List(ctx context.Context, opts governor.ListOptions) ([]governor.Request, error) {
	return r.store.List(ctx, r.who, opts)
}

func (r reviewer) Backlog(ctx context.Context) (governor.Backlog, error) {
	return r.store.Backlog(ctx, r.who)
}

func (r reviewer) Find(ctx context.Context, prefix string) (governor.ID, governor.Token, error) {
	return r.store.Find(ctx, r.who, prefix)
}

func (r reviewer) Status(ctx context.Context, id governor.ID) (governor.Request, error) {
	review, err := r.store.Request(ctx, r.who, id)
	return review.Request, err
}

func (r reviewer) Review(ctx context.Context, id governor.ID, opts governor.ReviewOptions) (governor.Review, error) {
	if opts.Reveal {
		return governor.Review{}, failure.New(governor.CodeForbidden, "look at it on its machine", "a hub has no unmasked secrets")
	}
	review, err := r.store.Review(ctx, r.who, id)
	search := view.NewSearch(opts.Find)
	review.Diffs = slices.DeleteFunc(review.Diffs, func(d governor.Diff) bool { return !search.Path(d.Path, review.Roots) })
	if !opts.All && len(review.Diffs) > firstDiffs {
		review.OmittedDiffs += len(review.Diffs) - firstDiffs
		review.Diffs = review.Diffs[:firstDiffs]
	}
	return review, err
}

func (r reviewer) Log(ctx context.Context, opts governor.LogOptions) ([]governor.LogEntry, error) {
	return r.store.Log(ctx, r.who, opts)
}

func (r reviewer) Events(ctx context.Context, opts governor.EventsOptions) ([]governor.LogEntry, error) {
	return r.store.Events(ctx, r.who, opts)
}
