package simulate

import (
	"errors"
	"fmt"
	"slices"

	"github.com/filegov/filegov/confine"
	"github.com/filegov/filegov/governor/internal/input"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/text/words"
)

// A refusal says why one operation of the plan cannot be carried out.
type refusal struct {
	model.Problem
	hint string
	// more counts the further entries of the operation's selector that were refused.
	more int
}

// isFatal reports whether err ends the simulation, instead of refusing one operation.
func isFatal(err error) bool {
	if err == nil {
		return false
	}
	code := failure.From(err).Code
	return code == model.CodeFailed || code == model.CodeTooLarge || code == model.CodeDamaged
}

// refuse notes that a step is refused. A selector gets one refusal, however many entries it picked.
func (s *Simulation) refuse(st *step, err error) {
	if s.wasJustRefused(st) {
		s.refusals[len(s.refusals)-1].more++
		return
	}
	e := failure.From(err)
	problem := model.Problem{Path: st.Path, Code: e.Code, Message: e.Message}
	if len(e.Problems) == 1 {
		problem = e.Problems[0]
	}
	if protected, ok := errors.AsType[*confine.ProtectedError](err); ok {
		problem.Path = protected.Path
		problem.Rule = protected.Rule
	}
	problem.Op = st.index + 1
	hint := e.Hint
	if st.selected && hint == hintReadAgain {
		hint = `each edit must fit every selected file; to select only those that have the text, add "contains" to "match"`
	}
	s.refusals = append(s.refusals, refusal{Problem: failure.WithRawPath(problem), hint: hint})
}

// refusalOf returns why a new plan of total operations cannot be parked, or nil.
func (s *Simulation) refusalOf(total int) error {
	if err := s.policy.CheckKnown(s.Roots...); err != nil || len(s.refusals) == 0 {
		return err
	}
	return errorOf(s.refusals, total)
}

func errorOf(refusals []refusal, total int) *model.Error {
	slices.SortStableFunc(refusals, func(a, b refusal) int { return a.Op - b.Op })
	// What the gate or a rule forbids matters more than a mistake that can be corrected.
	lead := refusals[max(0, slices.IndexFunc(refusals, func(r refusal) bool { return failure.ByPolicy(r.Code) }))]
	e := &model.Error{Code: lead.Code, Hint: "nothing was parked; " + lead.hint}
	for _, r := range refusals {
		r.Message = input.Numbered(r.Message, r.Op-1, total)
		if r.more > 0 {
			r.Message += fmt.Sprintf(" (%s more of what it selects cannot be done either)", words.Number(r.more))
		}
		e.Problems = append(e.Problems, r.Problem)
	}
	e.Message = e.Problems[0].Message
	if len(refusals) > 1 {
		e.Message = fmt.Sprintf("%d of %d operations were refused", len(refusals), total)
	}
	return e
}

// wasJustRefused reports whether the latest refusal is of st's operation.
func (s *Simulation) wasJustRefused(st *step) bool {
	return len(s.refusals) > 0 && s.refusals[len(s.refusals)-1].Op == st.index+1
}
