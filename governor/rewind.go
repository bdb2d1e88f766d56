package governor

import (
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/text/escape"
	"github.com/filegov/filegov/pending"
)

// RewindOptions say what Rewind takes back. The zero value means the latest
// request that is still in effect.
type RewindOptions struct {
	// Run takes back all that one run did.
	Run string
	// Agent counts only the requests of that agent.
	Agent string
	// InRootOf counts only those in the root that holds this absolute path, if one does.
	InRootOf string
	// Only takes each of these absolute paths back by the latest request that
	// changed it, once all of them have been checked. With Run it is by all that
	// run's requests, following the path where it was moved, and later work is
	// found only when its request's turn comes.
	Only []string
	// Force is as in UndoOptions.
	Force bool
}

// flags selects the same requests on the command line.
func (opts RewindOptions) flags() (flags []string) {
	if opts.Agent != "" {
		flags = append(flags, "--agent", escape.Shell(opts.Agent))
	}
	if opts.Run != "" {
		flags = append(flags, "--run", escape.Shell(opts.Run))
	}
	return flags
}

// Rewind is Undo for a caller without a token. It undoes requests latest first,
// and yields each result once that is durable. Each step relies on those before
// it, so an error is the last thing yielded; with Run, the same call goes on from
// there. If there is nothing to undo, the error is ErrNotFound.
func (r *Reviewer) Rewind(ctx context.Context, opts RewindOptions) iter.Seq2[Undo, error] {
	return func(yield func(Undo, error) bool) {
		state := "nothing was changed"
		done := func(undo Undo) bool {
			state = "what has been undone so far stays undone"
			return yield(undo, nil)
		}
		requests, err := r.latest(ctx, StatusExecuted, opts)
		switch {
		case err != nil:
		case len(opts.Only) > 0:
			err = r.rewindPaths(ctx, requests, opts, done)
		default:
			err = r.rewindWhole(ctx, requests, opts, done)
		}
		if errors.Is(err, errLaterWork) && (opts.Run != "" || len(opts.Only) > 0) { // forcing one step is not enough
			asError(err).Hint = hintForce(state, opts.flags(), opts.Only)
		}
		if err != nil {
			yield(Undo{}, err)
		}
	}
}

func (r *Reviewer) rewindWhole(ctx context.Context, requests []Request, opts RewindOptions, done func(Undo) bool) error {
	if len(requests) == 0 && opts.Run != "" {
		return newError(CodeNotFound, hintList, "nothing that run %q did is still in effect", opts.Run)
	} else if len(requests) == 0 {
		return newError(CodeNotFound, hintList, "there is nothing to undo here")
	}
	for _, req := range requests {
		if undo, err := r.Undo(ctx, req.UndoToken, UndoOptions{Force: opts.Force}); err != nil || !done(undo) {
			return err
		}
	}
	return nil
}

// latest returns the requests in a status that opts selects, latest first.
func (r *Reviewer) latest(ctx context.Context, status Status, opts RewindOptions) (requests []Request, err error) {
	root := r.g.rootOf(opts.InRootOf)
	inRoot := func(e Effect) bool { return root == "" || e.touches(root) }
	onlyLatest := opts.Run == "" && len(opts.Only) == 0
	err = r.g.view(ctx, func(tx *pending.Tx) error {
		return r.each(tx, status, func(rec pending.Record) (bool, error) {
			if rec.Purged || !isOf(rec.Scope, opts.Agent, opts.Run) {
				return true, nil
			}
			found, err := load(tx, rec)
			req, err := found.result(err)
			// A command that had no files at risk left nothing to undo.
			if slices.ContainsFunc(req.Ops, inRoot) {
				requests = append(requests, req)
			}
			return !onlyLatest || len(requests) == 0, err
		})
	})
	return requests, explain(err)
}

// isOf reports whether scope has that agent and that run. Either may be empty, for any.
func isOf(scope Scope, agent, run string) bool {
	return (agent == "" || scope.Agent == agent) && (run == "" || scope.Run == run)
}

// rootOf returns the innermost root, named or saved, that holds dir, or "".
func (g *Governor) rootOf(dir string) (innermost string) {
	if dir == "" {
		return ""
	}
	dir = paths.Real(dir)
	for _, root := range paths.RealAll(union(g.opts.Roots, g.opts.SavedRoots)) {
		if paths.Within(root, dir) && len(root) > len(innermost) {
			innermost = root
		}
	}
	return innermost
}
