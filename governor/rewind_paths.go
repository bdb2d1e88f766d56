package governor

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/filegov/filegov/internal/fsys"
)

// A rewindStep is one request's token, and the paths to bring back with it.
type rewindStep struct {
	token Token
	only  []string
}

// rewindPaths takes each of opts.Only back by one of requests, or with a run by all of them.
func (r *Reviewer) rewindPaths(ctx context.Context, requests []Request, opts RewindOptions, done func(Undo) bool) error {
	paths, err := entriesBefore(opts.Only, requests...)
	if err != nil {
		return err
	}
	for _, path := range paths {
		if !slices.ContainsFunc(requests, func(req Request) bool { return touches(req.Ops, path) }) {
			return newError(CodeNotFound, "`files log PATH` shows its history", "no request that is still in effect changed %q", path)
		}
	}

	wholeRun := opts.Run != ""
	undone := map[string]bool{}
	var repeated *Undo // the first; its request stays in effect for other paths
	var untouched error
	for _, step := range stepsFor(requests, paths, wholeRun) {
		if !wholeRun {
			step.only = slices.DeleteFunc(step.only, func(path string) bool { return undone[path] })
		}
		for batches := [][]string{step.only}; len(batches) > 0 && len(step.only) > 0; batches = batches[1:] {
			batch := batches[0]
			switch undo, err := r.Undo(ctx, step.token, UndoOptions{Force: opts.Force, Only: batch}); {
			case errors.Is(err, ErrMissing) && len(batch) > 1:
				batches = slices.AppendSeq(batches, slices.Chunk(batch, 1))
			case errors.Is(err, ErrMissing): // it changed a tree that did not hold the path then
				untouched = cmp.Or(untouched, err)
			case err != nil:
				return err
			case undo.Repeated:
				repeated = cmp.Or(repeated, &undo)
			case !done(undo):
				return nil
			default:
				for _, path := range batch { // of several, some may have been undone before
					undone[path] = undone[path] || len(batch) == 1 || touches(undo.Ops, path)
				}
			}
		}
	}
	switch left := slices.ContainsFunc(paths, func(path string) bool { return !undone[path] }); {
	case left && repeated == nil:
		return untouched
	case left:
		done(*repeated)
	}
	return nil
}

// stepsFor returns a step for each of requests that changed one of paths, latest
// first as they are. With follow, a path that moved is also undone under its later names.
func stepsFor(requests []Request, paths []string, follow bool) (steps []rewindStep) {
	paths = slices.Clone(paths)
	for _, req := range slices.Backward(requests) {
		only := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !touches(req.Ops, path) })
		if len(only) == 0 {
			continue
		}
		if steps = append(steps, rewindStep{req.UndoToken, only}); follow {
			paths = withNewNames(paths, req.Ops)
		}
	}
	slices.Reverse(steps)
	return steps
}

// withNewNames adds to paths the places that effects move them, or anything in them, to.
func withNewNames(paths []string, effects []Effect) []string {
	for _, e := range effects {
		if e.To == "" {
			continue
		}
		for _, path := range paths {
			rel, inside := fsys.Rel(e.Path, path)
			if !inside && !fsys.Within(path, e.Path) {
				continue
			}
			name := e.To
			if inside {
				name = fsys.Join(e.To, rel)
			}
			if !slices.ContainsFunc(paths, func(known string) bool { return fsys.Within(known, name) }) {
				paths = append(paths, name)
			}
		}
	}
	return paths
}

func touches(effects []Effect, path string) bool {
	return slices.ContainsFunc(effects, func(e Effect) bool { return e.touches(path) })
}
