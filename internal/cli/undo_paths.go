package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/fault"
	"github.com/filegov/filegov/internal/fsys"
)

// An undoStep is one request's token, and the paths to bring back with it.
type undoStep struct {
	token governor.Token
	only  []string
}

// undoPaths takes each of opts.Only back by one request, or with --run through all of that run's.
func undoPaths(ctx context.Context, a *app, r *governor.Reviewer, opts governor.UndoOptions) error {
	requests, err := r.InEffect(ctx, governor.InEffectOptions{Run: a.scope.Run})
	if err != nil {
		return err
	}
	requests = a.selected(requests)
	for _, path := range opts.Only {
		if !slices.ContainsFunc(requests, func(req governor.Request) bool { return touches(req.Ops, path) }) {
			return fault.New(governor.CodeNotFound, "`files log PATH` shows its history", "no request that is still in effect changed %q", path)
		}
	}
	wholeRun := a.scope.Run != ""
	steps := stepsFor(requests, opts.Only, wholeRun)
	undone := map[string]bool{}
	var repeated *governor.Undo // the first; its request stays in effect for other paths
	var untouched error
	for done, step := range steps {
		if !wholeRun {
			step.only = slices.DeleteFunc(step.only, func(path string) bool { return undone[path] })
		}
		for batches := [][]string{step.only}; len(batches) > 0 && len(step.only) > 0; batches = batches[1:] {
			undo, err := r.Undo(ctx, step.token, governor.UndoOptions{Force: opts.Force, Only: batches[0]})
			switch {
			case errors.Is(err, governor.ErrMissing) && len(batches[0]) > 1:
				batches = slices.AppendSeq(batches, slices.Chunk(batches[0], 1))
			case errors.Is(err, governor.ErrMissing): // it changed a tree that did not hold the path then
				untouched = cmp.Or(untouched, err)
			case err != nil:
				a.remarkStopped(done, len(steps))
				return err
			case undo.Repeated:
				repeated = cmp.Or(repeated, &undo)
			default:
				if err := a.printUndo(undo); err != nil {
					return err
				}
				for _, path := range batches[0] { // of several, some may have been undone before
					undone[path] = undone[path] || len(batches[0]) == 1 || touches(undo.Ops, path)
				}
			}
		}
	}
	switch left := slices.ContainsFunc(opts.Only, func(path string) bool { return !undone[path] }); {
	case !left:
		return nil
	case repeated == nil:
		return untouched
	}
	return a.printUndo(*repeated)
}

// stepsFor returns a step for each of requests that changed one of paths, latest
// first as they are. With follow, a path that moved is also undone under its later names.
func stepsFor(requests []governor.Request, paths []string, follow bool) (steps []undoStep) {
	paths = slices.Clone(paths)
	for _, req := range slices.Backward(requests) {
		only := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !touches(req.Ops, path) })
		if len(only) == 0 {
			continue
		}
		if steps = append(steps, undoStep{req.UndoToken, only}); follow {
			paths = withNewNames(paths, req.Ops)
		}
	}
	slices.Reverse(steps)
	return steps
}

// withNewNames adds to paths the places that effects move them, or anything in them, to.
func withNewNames(paths []string, effects []governor.Effect) []string {
	for _, e := range effects {
		if e.To == "" {
			continue
		}
		for _, path := range paths {
			name := e.To
			if fsys.Within(e.Path, path) {
				name += path[len(e.Path):]
			} else if !fsys.Within(path, e.Path) {
				continue
			}
			if !slices.ContainsFunc(paths, func(known string) bool { return fsys.Within(known, name) }) {
				paths = append(paths, name)
			}
		}
	}
	return paths
}

func touches(effects []governor.Effect, path string) bool {
	return slices.ContainsFunc(effects, func(e governor.Effect) bool { return e.Touches(path) })
}
