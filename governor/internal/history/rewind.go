package history

import (
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/filegov/filegov/governor/internal/effects"
	"github.com/filegov/filegov/governor/internal/ledger"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/text/escape"
	"github.com/filegov/filegov/pending"
)

// flags selects the same requests on the command line.
func flags(opts model.RewindOptions) (flags []string) {
	if opts.Agent != "" {
		flags = append(flags, "--agent", escape.Shell(opts.Agent))
	}
	if opts.Run != "" {
		flags = append(flags, "--run", escape.Shell(opts.Run))
	}
	return flags
}

// Rewind undoes the requests that opts selects, latest first.
func (h *History) Rewind(ctx context.Context, opts model.RewindOptions) iter.Seq2[model.Undo, error] {
	return func(yield func(model.Undo, error) bool) {
		state := "nothing was changed"
		done := func(undo model.Undo) bool {
			state = "what has been undone so far stays undone"
			return yield(undo, nil)
		}
		requests, err := h.latest(ctx, model.StatusExecuted, opts)
		switch {
		case err != nil:
		case len(opts.Only) > 0:
			err = h.rewindPaths(ctx, requests, opts, done)
		default:
			err = h.rewindWhole(ctx, requests, opts, done)
		}
		if errors.Is(err, errLaterWork) && (opts.Run != "" || len(opts.Only) > 0) { // forcing one step is not enough
			failure.From(err).Hint = hintForce(state, flags(opts), opts.Only)
		}
		if err != nil {
			yield(model.Undo{}, err)
		}
	}
}

func (h *History) rewindWhole(ctx context.Context, requests []model.Request, opts model.RewindOptions, done func(model.Undo) bool) error {
	if len(requests) == 0 && opts.Run != "" {
		return failure.New(model.CodeNotFound, failure.HintList, "nothing that run %q did is still in effect", opts.Run)
	} else if len(requests) == 0 {
		return failure.New(model.CodeNotFound, h.Ledger.HintNoHistory(), "there is nothing to undo here")
	}
	for _, req := range requests {
		if undo, err := h.Undo(ctx, req.UndoToken, model.UndoOptions{Force: opts.Force}); err != nil || !done(undo) {
			return err
		}
	}
	return nil
}

// latest returns the requests in a status that opts selects, latest first.
func (h *History) latest(ctx context.Context, status model.Status, opts model.RewindOptions) (requests []model.Request, err error) {
	root := h.Ledger.Settings.RootOf(opts.InRootOf)
	inRoot := func(e model.Effect) bool { return root == "" || effects.Touches(e, root) }
	onlyLatest := opts.Run == "" && len(opts.Only) == 0
	err = h.Ledger.View(ctx, func(tx *pending.Tx) error {
		return h.Who.Each(tx, status, func(rec pending.Record) (bool, error) {
			if rec.Purged || !isOf(rec.Scope, opts.Agent, opts.Run) {
				return true, nil
			}
			found, err := ledger.Load(tx, rec)
			req, err := found.Result(err)
			// A command that had no files at risk left nothing to undo.
			if slices.ContainsFunc(req.Ops, inRoot) {
				requests = append(requests, req)
			}
			return !onlyLatest || len(requests) == 0, err
		})
	})
	return requests, failure.Explain(err)
}

// isOf reports whether scope has that agent and that run. Either may be empty, for any.
func isOf(scope model.Scope, agent, run string) bool {
	return (agent == "" || scope.Agent == agent) && (run == "" || scope.Run == run)
}
