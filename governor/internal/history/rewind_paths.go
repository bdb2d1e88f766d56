package history

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/filegov/filegov/governor/internal/effects"
	"github.com/filegov/filegov/governor/internal/policy"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/failure"
)

// A rewindStep is one request's token, and the names that a path has in it.
type rewindStep struct {
	token model.Token
	names []string
}

// rewindPaths takes each of opts.Only back by one of requests, or with a run by all of them.
func (h *History) rewindPaths(ctx context.Context, requests []model.Request, opts model.RewindOptions, done func(model.Undo) bool) error {
	names := map[model.Token][]string{}
	var repeated *model.Undo
	var inTheWay []model.Problem
	for _, path := range opts.Only {
		steps, before, err := h.stepsLeft(ctx, requests, path, opts)
		if errors.Is(err, errLaterWork) {
			inTheWay = append(inTheWay, failure.From(err).Problems...)
		} else if err != nil {
			return err
		}
		repeated = cmp.Or(repeated, before)
		for _, step := range steps {
			names[step.token] = policy.Union(names[step.token], step.names)
		}
	}
	if len(inTheWay) > 0 {
		slices.SortFunc(inTheWay, func(a, b model.Problem) int { return cmp.Compare(a.Message, b.Message) })
		return laterWork(slices.CompactFunc(inTheWay, func(a, b model.Problem) bool { return a.Message == b.Message }))
	}
	if len(names) == 0 && repeated == nil {
		return failure.New(model.CodeNotFound, hintHistory, "nothing that run %q did there is still in effect", opts.Run)
	}
	for _, req := range requests {
		// What a tree held is known only once the steps after it have been undone.
		only, _, err := h.stillChanged(ctx, rewindStep{req.UndoToken, names[req.UndoToken]}, true)
		if err != nil && !errors.Is(err, model.ErrMissing) {
			return err
		} else if len(only) == 0 {
			continue
		}
		if undo, err := h.Undo(ctx, req.UndoToken, model.UndoOptions{Force: opts.Force, Only: only}); err != nil || !done(undo) {
			return err
		}
	}
	if repeated != nil {
		done(*repeated)
	}
	return nil
}

const hintHistory = "`files log PATH` shows its history"

// stepsLeft returns the steps that take path back, and changes nothing. If it
// has been taken back already there are none, and before may say by which undo.
func (h *History) stepsLeft(ctx context.Context, requests []model.Request, path string, opts model.RewindOptions) (left []rewindStep, before *model.Undo, err error) {
	wholeRun := opts.Run != ""
	steps, err := stepsFor(requests, path, wholeRun)
	if err != nil {
		return nil, nil, err
	}
	var untouched error
	for i, step := range steps {
		// In a run, what is in the way now may be gone after a step for another path.
		switch names, repeated, err := h.stillChanged(ctx, step, opts.Force || wholeRun); {
		case len(names) > 0 && wholeRun:
			return steps[i:], nil, nil
		case len(names) > 0:
			return steps[i : i+1], nil, nil
		case err != nil && !errors.Is(err, model.ErrMissing):
			return nil, nil, err
		default:
			before, untouched = cmp.Or(before, repeated), cmp.Or(untouched, err)
		}
	}
	if before != nil {
		return nil, before, nil
	}
	if wholeRun { // an earlier call may have got this far
		undone, err := h.latest(ctx, model.StatusUndone, opts)
		if steps, _ := stepsFor(undone, path, false); err != nil || len(steps) > 0 {
			return nil, nil, err
		}
	}
	return nil, nil, cmp.Or[error](untouched, failure.New(model.CodeNotFound, hintHistory, "no request that is still in effect changed %q", path))
}

// stillChanged tries a step dry, and returns the names for which it would do
// something. Of the others it returns an undo that has done so, and ErrMissing
// if the request did not change one. After any other error there are no names.
func (h *History) stillChanged(ctx context.Context, step rewindStep, force bool) (names []string, repeated *model.Undo, missing error) {
	for _, name := range step.names {
		switch undo, err := h.undo(ctx, step.token, model.UndoOptions{Force: force, Only: []string{name}}, true); {
		case errors.Is(err, model.ErrMissing):
			missing = err
		case err != nil:
			return nil, nil, err
		case undo.Repeated:
			repeated = &undo
		default:
			names = append(names, name)
		}
	}
	return names, repeated, missing
}

// stepsFor returns a step for each of requests that changed path, latest first
// as they are. With follow, a path that moved is also undone under its later names.
func stepsFor(requests []model.Request, path string, follow bool) (steps []rewindStep, err error) {
	var later []string
	for _, req := range slices.Backward(requests) {
		names, err := effects.EntriesBefore(req, []string{path})
		if err != nil {
			return nil, err
		}
		names = slices.DeleteFunc(policy.Union(names, later), func(name string) bool { return !effects.RequestTouches(req, name) })
		if len(names) == 0 {
			continue
		}
		if steps = append(steps, rewindStep{req.UndoToken, names}); follow {
			later = policy.Union(later, withNewNames(slices.Clone(names), req.Ops))
		}
	}
	slices.Reverse(steps)
	return steps, nil
}

// withNewNames adds to names the places that effects move them, or anything in them, to.
func withNewNames(names []string, effects []model.Effect) []string {
	for _, e := range effects {
		if e.To == "" {
			continue
		}
		for _, path := range names {
			rel, inside := paths.Rel(e.Path, path)
			if !inside && !paths.Within(path, e.Path) {
				continue
			}
			name := e.To
			if inside {
				name = paths.Join(e.To, rel)
			}
			if !slices.ContainsFunc(names, func(known string) bool { return paths.Within(known, name) }) {
				names = append(names, name)
			}
		}
	}
	return names
}
