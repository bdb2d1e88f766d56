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
	r.g.observer.CatchUpFor(ctx, token)
	undo, err := r.history().Undo(ctx, token, opts)
	if err != nil {
		return undo, err
	}
	return r.g.observer.Annotate(ctx, r.who, []Undo{undo}, "")[0], nil
}

// Rewind is Undo for a caller without a token. It undoes requests latest first,
// and yields each result once that is durable. Each step relies on those before
// it, so an error is the last thing yielded; with Run, the same call goes on from
// there. If there is nothing to undo, the error is ErrNotFound.
func (r *Reviewer) Rewind(ctx context.Context, opts RewindOptions) iter.Seq2[Undo, error] {
	return func(yield func(Undo, error) bool) {
		undos, err := r.rewind(ctx, opts)
		for _, undo := range r.g.observer.Annotate(ctx, r.who, undos, opts.Run) {
			if !yield(undo, nil) {
				return
			}
		}
		if err != nil {
			yield(Undo{}, err)
		}
	}
}

// rewind checkpoints first, so that a call that is still open is part of history.
func (r *Reviewer) rewind(ctx context.Context, opts RewindOptions) (undos []Undo, err error) {
	if err := r.catchUp(ctx, opts.Run, opts.InRootOf); err != nil {
		return nil, err
	}
	for undo, err := range r.history().Rewind(ctx, opts) {
		if err != nil {
			return undos, err
		}
		undos = append(undos, undo)
	}
	return undos, nil
}

func (r *Reviewer) history() *history.History {
	return &history.History{Ledger: r.g.ledger, Who: r.who}
}
