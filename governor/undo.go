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

// Rewind is Undo for a caller without a token. All that it selects is checked
// first and undone as one change, so it yields either an error alone, or a result
// for each request, latest first, all with one token that redoes them.
// If there is nothing to undo, the error is ErrNotFound.
func (r *Reviewer) Rewind(ctx context.Context, opts RewindOptions) iter.Seq2[Undo, error] {
	return func(yield func(Undo, error) bool) {
		undos, err := r.rewind(ctx, opts)
		if err != nil {
			yield(Undo{}, err)
		}
		for _, undo := range undos {
			if !yield(undo, nil) {
				return
			}
		}
	}
}

func (r *Reviewer) rewind(ctx context.Context, opts RewindOptions) ([]Undo, error) {
	// A checkpoint comes first, so that a call that is still open is part of history.
	err := r.catchUp(ctx, opts.Run, opts.InRootOf)
	if err == nil && opts.RunPrefix && opts.Run != "" {
		typed := opts.Run
		opts.Run, err = r.history().ResolveRun(ctx, typed)
		if err == nil && opts.Run != typed {
			err = r.catchUp(ctx, opts.Run, "")
		}
	}
	if err != nil {
		return nil, err
	}
	undos, err := r.history().Rewind(ctx, opts)
	if err != nil {
		return nil, err
	}
	return r.g.observer.Annotate(ctx, r.who, undos, opts.Run), nil
}

func (r *Reviewer) history() *history.History {
	return history.New(r.g.ledger, r.who)
}
