package governor

import (
	"cmp"
	"context"
	"slices"

	"github.com/filegov/filegov/governor/internal/ledger"
	"github.com/filegov/filegov/governor/internal/review"
)

// A Reviewer decides and undoes the requests of its orgs; others are
// ErrForbidden. Never give one to an agent.
type Reviewer struct {
	g   *Governor
	who ledger.Authority
}

// Reviewer returns a handle that acts as p.
func (g *Governor) Reviewer(p Principal) *Reviewer {
	return &Reviewer{g: g, who: ledger.Authority{Name: cmp.Or(p.Name, "reviewer"), Orgs: slices.Clone(p.Orgs), AllOrgs: p.AllOrgs}}
}

// Status returns a request as it stands. It does not look at the files: Review says if it is stale.
func (r *Reviewer) Status(ctx context.Context, id ID) (Request, error) {
	req, err := r.g.ledger.Status(ctx, r.who.Authorize, id)
	if err == nil {
		r.history().AddUndos(ctx, &req)
	}
	return req, err
}

// Wait is like [Agent.Wait].
func (r *Reviewer) Wait(ctx context.Context, id ID) (Request, error) {
	return r.g.ledger.Wait(ctx, r.who.Authorize, id)
}

// List returns the requests of the reviewer's orgs, oldest first.
func (r *Reviewer) List(ctx context.Context, opts ListOptions) ([]Request, error) {
	requests, err := r.g.ledger.List(ctx, r.who, opts)
	if opts.Limit > 0 {
		listed := make([]*Request, len(requests))
		for i := range requests {
			listed[i] = &requests[i]
		}
		r.history().AddUndos(ctx, listed...)
	}
	if opts.CheckStale {
		review.WarnIfStale(ctx, r.g.ledger, requests)
	}
	return requests, err
}

// Find resolves what a person typed: an id or a token, or four or more of its
// first digits, with or without the "P-" or "U-". For an id, the token is that
// request's own, if it has one.
func (r *Reviewer) Find(ctx context.Context, prefix string) (ID, Token, error) {
	return r.g.ledger.Find(ctx, r.who, prefix)
}

// Backlog is a cheap way to poll for changes: while there are none it reads no request.
func (r *Reviewer) Backlog(ctx context.Context) (Backlog, error) {
	return r.g.ledger.Backlog(ctx, r.who)
}

// Review returns a request with its diffs, and with the warnings that only a reviewer gets.
func (r *Reviewer) Review(ctx context.Context, id ID, opts ReviewOptions) (Review, error) {
	found, err := review.New(r.g.ledger, r.who).Review(ctx, id, opts)
	if err == nil {
		r.history().AddUndos(ctx, &found.Request)
	}
	return found, err
}

// Thumbnail returns a small JPEG of a picture that a pending request names. It is
// drawn anew, so nothing of the file but its pixels is in it.
func (r *Reviewer) Thumbnail(ctx context.Context, id ID, opts ThumbnailOptions) ([]byte, error) {
	return review.New(r.g.ledger, r.who).Thumbnail(ctx, id, opts)
}
