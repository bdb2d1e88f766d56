package client

import (
	"context"
	"net/http"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/server/wire"
)

// Runs is like [governor.Reviewer.Runs]. It has no time limit, as the server takes a checkpoint first.
func (r *Reviewer) Runs(ctx context.Context, opts governor.RunsOptions) ([]governor.Run, error) {
	return call[[]governor.Run](ctx, r.c, http.MethodGet, "/v1/runs"+wire.RunsQuery(&opts).Encode(), "", nil)
}

// Diff is like [governor.Reviewer.Diff], but cannot reveal.
func (r *Reviewer) Diff(ctx context.Context, opts governor.DiffOptions) (governor.Changes, error) {
	return call[governor.Changes](ctx, r.c, http.MethodGet, "/v1/diff"+wire.DiffQuery(&opts).Encode(), "", nil)
}
