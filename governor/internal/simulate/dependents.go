package simulate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/text/escape"
)

// Dependents returns a problem for each operation that cannot run as shown without
// the stale ones, in the plan's order. What is left can be given to Narrow.
// start returns a new simulation each time.
func Dependents(start func() *Simulation, shown []model.Effect, sealed []Precondition, stale []model.Problem) ([]model.Problem, error) {
	out := make([]bool, len(shown))
	for _, p := range stale {
		out[p.Op-1] = true
	}
	if !anyRelated(shown, out) { // as in most large plans, which are spared a second look at the disk
		return nil, nil
	}
	var problems []model.Problem
	for again := true; again; {
		s := start()
		var err error
		if again, err = s.playWithout(shown, sealed, out); err != nil {
			return nil, err
		}
		for _, r := range s.refusals {
			if out[r.Op-1] {
				continue
			}
			out[r.Op-1] = true
			was := shown[r.Op-1]
			why := fmt.Sprintf("without what no longer holds, %s", whyRefusedWithout(was, r))
			problems = append(problems, model.Problem{Op: r.Op, Path: was.Path, Code: model.CodeStale, Message: escape.Line(why)})
		}
	}
	slices.SortFunc(problems, func(a, b model.Problem) int { return cmp.Compare(a.Op, b.Op) })
	return problems, nil
}

// anyRelated reports whether an operation that is not out shares a path with one that is.
func anyRelated(shown []model.Effect, out []bool) bool {
	var named paths.Set
	for i, e := range shown {
		if out[i] {
			named.Add(e.Path, e.To)
		}
	}
	overlaps := func(path string) bool { return path != "" && named.Overlaps(path) }
	for i, e := range shown {
		// A link may lead through any path.
		if !out[i] && (e.Via != "" || overlaps(e.Path) || overlaps(e.To) || overlaps(e.SameAs)) {
			return true
		}
	}
	return false
}

// playWithout plays the operations that are not out, and refuses each that would not do what
// was shown. The checks of same_as and of last versions can only refuse an operation after it has
// been played. Others may rest on that one, so again then asks for another play without it.
func (s *Simulation) playWithout(shown []model.Effect, sealed []Precondition, out []bool) (again bool, err error) {
	s.mode = replaying
	var uncopied paths.Set // the sources of the copies so far that are not made
	s.veto = func(st *step) error {
		was := shown[st.index]
		if why := cmp.Or(whyDifferentWithout(was, st.effect, sealed[st.index], st.found), whyUncopied(was, &uncopied)); why != "" {
			return failure.Invalid("", "%s", why)
		}
		return nil
	}
	inTurn := 0 // refusals that were made before their step could change anything
	steps := func(yield func(step) bool) {
		for st := range stepsOfRequest(shown, sealed) {
			if !out[st.index] && !yield(st) {
				return
			}
			inTurn = len(s.refusals)
			if st.Kind == model.OpCopy && (out[st.index] || s.wasJustRefused(&st)) {
				uncopied.Add(shown[st.index].Path)
			}
		}
	}
	if err := s.run(steps, func(int, *step) {}); err != nil {
		return false, err
	}
	s.checkLastVersionsKept()
	return len(s.refusals) > inTurn, nil
}

// proceed is asked by a step that knows what it would do, before it changes the tree.
func (s *Simulation) proceed(st *step) error {
	if s.veto == nil {
		return nil
	}
	return s.veto(st)
}
