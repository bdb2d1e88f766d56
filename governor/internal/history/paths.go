package history

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/filegov/filegov/governor/internal/ledger"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/trash"
)

const hintHistory = "`files log PATH` shows its history"

// A pathRewind takes some paths back through one or more requests.
type pathRewind struct {
	*attempt
	// names holds each request's names for the paths, with the typed path of each.
	names map[model.ID]map[string]string
	// touched holds the typed paths that some request seems to have changed.
	touched map[string]bool
	// undone holds those that an earlier undo has taken back, by the request that it was of.
	undone map[string]*ledger.Stored
}

// rewindPaths takes each path back by the latest request that changed it, or by all of a run's.
func (h *History) rewindPaths(ctx context.Context, a *attempt, named *namedPaths, run string) ([]model.Undo, error) {
	w := &pathRewind{attempt: a, names: map[model.ID]map[string]string{}, touched: map[string]bool{}, undone: map[string]*ledger.Stored{}}
	if run != "" {
		w.names = named.throughout(a.requests)
	} else if err := h.chooseLatest(ctx, w, named); err != nil {
		return nil, h.explain(ctx, a, err)
	}
	a.requests = slices.DeleteFunc(a.requests, func(req *ledger.Stored) bool { return len(w.names[req.ID]) == 0 })
	if err := a.checkRequests(); err != nil {
		return nil, err
	}
	a.only = map[model.ID][]string{}
	var targets []trash.Target
	for _, req := range a.requests {
		a.only[req.ID] = slices.Sorted(maps.Keys(w.names[req.ID]))
		only := slices.Concat(a.only[req.ID], otherNames(req, a.only[req.ID]))
		targets = append(targets, trash.Target{Origin: originOf(req), Only: only})
	}
	plan, err := h.ledger.Trash().PlanRewind(ctx, targets, h.planOptions(ctx, a.requests, a.force))
	if err != nil {
		return nil, h.explain(ctx, a, err)
	}
	if err := w.checkEachPath(named.typed, plan); err != nil {
		return nil, err
	}
	if !plan.Repeated {
		return h.carryOut(ctx, a, plan)
	}
	for _, path := range named.typed {
		if req := w.undone[path]; req != nil {
			a.requests = []*ledger.Stored{req}
			a.token = originOf(req)
			return h.undoToken(ctx, a, []string{path})
		}
	}
	return nil, failure.New(model.CodeNotFound, hintHistory, "nothing that run %q did there is still in effect", run)
}

// checkEachPath refuses a path for which the plan does nothing, unless that has been done before.
func (w *pathRewind) checkEachPath(typed []string, plan *trash.Undo) error {
	found := map[string]bool{}
	for _, names := range w.names {
		for name, path := range names {
			w.touched[path] = true
			found[path] = found[path] || plan.Found[name]
		}
	}
	for _, path := range typed {
		switch {
		case found[path] || w.undone[path] != nil:
		case w.touched[path]:
			return failure.Explain(fmt.Errorf("%q was %w", path, trash.ErrUntouched))
		default:
			return failure.New(model.CodeNotFound, hintHistory, "no request that is still in effect changed %q", path)
		}
	}
	return nil
}

// chooseLatest gives each path to the latest request whose change to it stands.
// If that moved it, the later requests that moved it on are chosen as well.
func (h *History) chooseLatest(ctx context.Context, w *pathRewind, named *namedPaths) error {
	settled := map[string]bool{}
	for _, req := range w.requests {
		names := named.in(req)
		maps.DeleteFunc(names, func(_, path string) bool { return settled[path] })
		standing, undone, err := h.find(ctx, req, names)
		if err != nil {
			return err
		}
		for name, path := range names {
			w.touched[path] = true
			if standing[name] {
				w.choose(req, name, path)
				settled[path] = true
			} else if undone[name] && w.undone[path] == nil {
				w.undone[path] = req
			}
		}
	}
	return h.chooseLaterMoves(ctx, w)
}

func (h *History) chooseLaterMoves(ctx context.Context, w *pathRewind) error {
	moving := newNameSet()
	for _, req := range slices.Backward(w.requests) {
		movedOn := map[string]string{}
		for _, e := range req.Preview.Ops {
			if path := moving.typed[e.Path]; path != "" && e.Op == model.OpMove {
				movedOn[e.Path] = path
			}
		}
		standing, _, err := h.find(ctx, req, movedOn)
		if err != nil {
			return err
		}
		for name, path := range w.names[req.ID] {
			moving.add(name, path)
		}
		for name, path := range movedOn {
			if standing[name] {
				w.choose(req, name, path)
			} else {
				moving.remove(name)
			}
		}
		moving.follow(req.Preview.Ops)
	}
	return nil
}

func (w *pathRewind) choose(req *ledger.Stored, name, path string) {
	if w.names[req.ID] == nil {
		w.names[req.ID] = map[string]string{}
	}
	w.names[req.ID][name] = path
}

// find sorts names into those at which a request's changes stand, and those at which they have been undone.
func (h *History) find(ctx context.Context, req *ledger.Stored, names map[string]string) (standing, undone map[string]bool, err error) {
	if len(names) == 0 {
		return nil, nil, nil
	}
	target := trash.Target{Origin: originOf(req), Only: slices.Collect(maps.Keys(names))}
	return h.ledger.Trash().Find(ctx, target, h.planOptions(ctx, []*ledger.Stored{req}, false))
}
