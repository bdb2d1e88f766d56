package client

import (
	"context"
	"iter"
	"os"
	"time"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/server/wire"
)

// A Reviewer is an inbox.Reviewer on a server. Its token says who it is, and
// which org it reviews. A decision goes on when its context is cancelled,
// because the server finishes what it has begun.
type Reviewer struct{ c *connection }

// NewReviewer is like [NewAgent], for a reviewer's token.
func NewReviewer(address, token string, source Source) (*Reviewer, error) {
	c, err := connect(address, token, source)
	if err != nil {
		return nil, err
	}
	return &Reviewer{c}, nil
}

// ReviewerInEnv reports whether the environment names a server to review on.
func ReviewerInEnv() bool { return os.Getenv(URLVar) != "" && os.Getenv(ReviewTokenVar) != "" }

// ReviewerFromEnv returns a reviewer on the server that the environment names.
func ReviewerFromEnv() (*Reviewer, error) {
	return NewReviewer(os.Getenv(URLVar), os.Getenv(ReviewTokenVar), variables(ReviewTokenVar, "reviewer"))
}

// List is like [governor.Reviewer.List].
func (r *Reviewer) List(ctx context.Context, opts governor.ListOptions) ([]governor.Request, error) {
	requests, err := get[[]governor.Request](ctx, r.c, "/v1/requests"+wire.ListQuery(&opts).Encode())
	for _, req := range requests {
		restoreEffects(req.Ops)
	}
	return requests, err
}

// Backlog is like [governor.Reviewer.Backlog].
func (r *Reviewer) Backlog(ctx context.Context) (governor.Backlog, error) {
	sum, err := get[wire.Backlog](ctx, r.c, "/v1/backlog")
	return governor.Backlog(sum), err
}

// Find is like [governor.Reviewer.Find].
func (r *Reviewer) Find(ctx context.Context, prefix string) (governor.ID, governor.Token, error) {
	found, err := get[wire.Found](ctx, r.c, "/v1/find"+wire.FindQuery(&prefix).Encode())
	return found.ID, found.UndoToken, err
}

// Status is like [governor.Reviewer.Status].
func (r *Reviewer) Status(ctx context.Context, id governor.ID) (governor.Request, error) {
	review, err := r.c.getRequest(ctx, id, wire.ShowOptions{Diffs: wire.NoDiffs})
	return review.Request, err
}

// Review is like [governor.Reviewer.Review], but cannot reveal.
func (r *Reviewer) Review(ctx context.Context, id governor.ID, opts governor.ReviewOptions) (governor.Review, error) {
	if opts.Reveal {
		return governor.Review{}, failure.New(governor.CodeForbidden, "look at it on the server's own machine", "a server does not unmask secrets")
	}
	show := wire.ShowOptions{Diffs: wire.FirstDiffs, Find: opts.Find, Brief: opts.Brief}
	if opts.All {
		show.Diffs = wire.AllDiffs
	}
	return r.c.getRequest(ctx, id, show)
}

// Approve is like [governor.Reviewer.Approve].
func (r *Reviewer) Approve(ctx context.Context, id governor.ID, opts governor.ApproveOptions) (governor.Request, error) {
	if opts.Fingerprint == "" { // the route insists on one
		req, err := r.Status(ctx, id)
		if err != nil {
			return governor.Request{}, err
		}
		opts.Fingerprint = req.Fingerprint
	}
	return act(ctx, r.c, id, "approve", wire.NewApproval(opts))
}

// Deny is like [governor.Reviewer.Deny].
func (r *Reviewer) Deny(ctx context.Context, id governor.ID, reason string) (governor.Request, error) {
	return act(ctx, r.c, id, "deny", wire.Denial{Reason: reason})
}

// Cancel is like [governor.Reviewer.Cancel].
func (r *Reviewer) Cancel(ctx context.Context, id governor.ID) (governor.Request, error) {
	return act(ctx, r.c, id, "withdraw", struct{}{})
}

// Undo is like [governor.Reviewer.Undo].
func (r *Reviewer) Undo(ctx context.Context, token governor.Token, opts governor.UndoOptions) (governor.Undo, error) {
	id, _, err := r.Find(ctx, string(token))
	if err != nil {
		return governor.Undo{}, err
	}
	path, err := requestPath(id)
	if err != nil {
		return governor.Undo{}, err
	}
	undo, err := post[governor.Undo](ctx, r.c, path+"/undo", wire.NewUndo(token, opts))
	restoreEffects(undo.Ops)
	return undo, err
}

// Rewind is like [governor.Reviewer.Rewind], but yields nothing until the server has finished.
func (r *Reviewer) Rewind(ctx context.Context, opts governor.RewindOptions) iter.Seq2[governor.Undo, error] {
	return func(yield func(governor.Undo, error) bool) {
		result, err := post[wire.Rewound](ctx, r.c, "/v1/rewind", wire.NewRewind(opts))
		for _, undo := range result.Undos {
			restoreEffects(undo.Ops)
			if !yield(undo, nil) {
				return
			}
		}
		if result.Error != nil {
			err = withRawProblems(result.Error)
		}
		if err != nil {
			yield(governor.Undo{}, err)
		}
	}
}

// Log is like [governor.Reviewer.Log].
func (r *Reviewer) Log(ctx context.Context, opts governor.LogOptions) ([]governor.LogEntry, error) {
	return get[[]governor.LogEntry](ctx, r.c, "/v1/log"+wire.LogQuery(&opts).Encode())
}

// Events is like [governor.Reviewer.Events]. A long wait takes several calls,
// so that a dead connection is noticed.
func (r *Reviewer) Events(ctx context.Context, opts governor.EventsOptions) ([]governor.LogEntry, error) {
	deadline := time.Now().Add(opts.Wait)
	for {
		opts.Wait = min(max(time.Until(deadline), 0), longPoll)
		entries, err := get[[]governor.LogEntry](ctx, r.c, "/v1/events"+wire.EventsQuery(&opts).Encode())
		if err != nil || len(entries) > 0 || !time.Now().Before(deadline) {
			return entries, err
		}
	}
}
