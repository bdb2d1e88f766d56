package governor

import (
	"context"
	"iter"

	"github.com/filegov/filegov/governor/internal/history"
)

// Undo takes back what token did, with every byte and all metadata, whole or
// not at all. Given the token of an undo, it redoes. If later work is in the
// way it fails with ErrConflict, lists all of it, and the token stays good.
func (r *Reviewer) Undo(ctx context.Context, token Token, opts UndoOptions) (Undo, error) {
	return r.history().Undo(ctx, token, opts)
}

// Rewind is Undo for a caller without a token. It undoes requests latest first,
// and yields each result once that is durable. Each step relies on those before
// it, so an error is the last thing yielded; with Run, the same call goes on from
// there. If there is nothing to undo, the error is ErrNotFound.
func (r *Reviewer) Rewind(ctx context.Context, opts RewindOptions) iter.Seq2[Undo, error] {
	return r.history().Rewind(ctx, opts)
}

func (r *Reviewer) history() *history.History {
	return &history.History{Ledger: r.g.ledger, Who: r.who}
}
