package simulate

import (
	"cmp"
	"io"
	"slices"

	"github.com/filegov/filegov/governor/internal/effects"
	"github.com/filegov/filegov/governor/internal/input"
	"github.com/filegov/filegov/governor/internal/policy"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/failure"
)

// A mode is what a simulation is run for.
type mode int

const (
	// drafting makes a new request: it takes the content and finds the warnings.
	drafting mode = iota
	// replaying plays operations whose content is known, or does not matter.
	replaying
	// assessing looks at changes that a host will make. Their order is not
	// known, so each sees the disk as it is and the tree never changes.
	assessing
)

// Draft simulates a new plan, and writes what its overwrites hold to content.
// If any operation is refused, the error lists all that are.
func (s *Simulation) Draft(plan model.Plan, content io.Writer) error {
	s.mode = drafting
	s.dir = plan.Dir
	selected, count, err := s.expand(plan.Ops)
	if err != nil {
		return err
	}
	s.content = newContentWriter(content, plan.Ops)
	if err := s.record(stepsOfPlan(plan.Ops, selected), count); err != nil {
		return err
	}
	if err := s.refusalOf(len(plan.Ops)); err != nil {
		return err
	}
	return s.flushEdits()
}

// Assess simulates the changes of a call that the host would run. unruled
// decides those that no rule matches; if it is zero, they ask.
func (s *Simulation) Assess(ops []model.Op, unruled policy.Ruling) error {
	s.mode = assessing
	s.unruled = unruled
	if err := s.record(stepsOfPlan(ops, nil), len(ops)); err != nil {
		return err
	}
	return s.refusalOf(len(ops))
}

// Try returns the error that Draft would, without reading any content.
func (s *Simulation) Try(ops []model.Op) error {
	if err := input.CheckPlan(model.Plan{Ops: ops}); err != nil {
		return err
	}
	s.mode = replaying
	steps := adjusted(stepsOfPlan(ops, nil), func(st *step) { st.span = &Span{Size: input.KnownSize(st.Content)} })
	if err := s.record(steps, len(ops)); err != nil {
		return err
	}
	return s.refusalOf(len(ops))
}

// Recheck simulates a parked request on the disk as it is now. It fails unless
// the gate and the rules still admit it and it would do just what was shown.
func (s *Simulation) Recheck(shown []model.Effect, sealed []Precondition, runByHost bool) error {
	s.mode = replaying
	if runByHost {
		s.mode = assessing
	}
	stale := map[int]string{}
	var unplayed paths.Set // what the operations that were refused so far would have changed
	compare := func(i int, st *step) {
		if s.wasJustRefused(st) {
			unplayed.Add(effects.ChangedPaths(shown[i])...)
		}
		why := whyStale(shown[i], st.effect, sealed[i], st.found)
		if why == "" {
			return
		}
		if unplayed.HasBelow(shown[i].Path) { // so nobody need have touched this directory
			why = whyDifferentWithout(shown[i], st.effect, sealed[i], st.found)
		}
		stale[i] = why
	}
	if err := s.run(stepsOfRequest(shown, sealed), compare); err != nil {
		return err
	}
	forbidden := slices.DeleteFunc(slices.Clone(s.refusals), func(r refusal) bool { return !failure.ByPolicy(r.Code) })
	if len(forbidden) > 0 {
		e := errorOf(forbidden, len(shown))
		e.Hint = "nothing was changed; the request is refused under today's rules"
		return e
	}
	return s.checkSame(shown, whyRefusedNow, func(i int) string { return stale[i] })
}

// Narrow drafts a request from the operations of a parked one at the indexes kept, and copies their
// content from one to the other. The error is model.ErrStale if they would not
// do just what was shown: leaving out a move from a folder must not send that
// file to the trash with the folder. Its problems blame what was left out, so
// they hold only if the whole request is not stale.
func (s *Simulation) Narrow(all []model.Effect, allSealed []Precondition, kept []int, from io.ReaderAt, to io.Writer) error {
	var shown []model.Effect
	var sealed []Precondition
	for _, i := range kept {
		shown = append(shown, all[i])
		sealed = append(sealed, allSealed[i])
	}
	s.mode = drafting
	s.content = newContentWriter(to, nil)
	steps := adjusted(stepsOfRequest(shown, sealed), func(st *step) {
		if st.span != nil {
			st.Content = st.span.Reader(from)
		}
	})
	if err := s.record(steps, len(shown)); err != nil {
		return err
	}
	s.checkLastVersionsKept()
	uncopied := whyEachUncopied(all, kept)
	differs := func(i int) string {
		return cmp.Or(whyDifferentWithout(shown[i], s.Effects[i], sealed[i], s.Preconditions[i]), uncopied[i])
	}
	return cmp.Or(s.checkSame(shown, whyRefusedWithout, differs), s.policy.CheckKnown(s.Roots...))
}
