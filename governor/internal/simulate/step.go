package simulate

import (
	"cmp"
	"iter"

	"github.com/filegov/filegov/governor/model"
)

// A step is one literal operation, and what the simulation finds out about it.
// Steps are made one at a time, since a plan may have 100,000.
type step struct {
	model.Op
	// index is the operation's place in the plan as it was written. All the
	// steps that one selector gave share it.
	index int
	// selected says that a selector gave this step.
	selected bool
	// span is an overwrite's content, if an earlier simulation took it.
	span *Span

	effect model.Effect
	found  Precondition
}

// stepsOfPlan yields a step for each operation or, if it has a selector, for
// each of the operations that selected has at its index.
func stepsOfPlan(ops []model.Op, selected map[int][]model.Op) iter.Seq[step] {
	return func(yield func(step) bool) {
		for i, op := range ops {
			picked, hasSelector := selected[i]
			if !hasSelector {
				picked = []model.Op{op}
			}
			for _, op := range picked {
				if !yield(step{Op: op, index: i, selected: hasSelector}) {
					return
				}
			}
		}
	}
}

// stepsOfRequest yields the operations of a parked request, as they were resolved.
func stepsOfRequest(shown []model.Effect, sealed []Precondition) iter.Seq[step] {
	return func(yield func(step) bool) {
		for i, e := range shown {
			op := model.Op{Kind: e.Op, Path: cmp.Or(e.Via, e.Path), To: e.To, SameAs: e.SameAs, Recursive: sealed[i].Recursive, Replace: sealed[i].Replace}
			if !yield(step{Op: op, index: i, span: sealed[i].Content}) {
				return
			}
		}
	}
}

// adjusted yields each of steps after adjust has changed it.
func adjusted(steps iter.Seq[step], adjust func(*step)) iter.Seq[step] {
	return func(yield func(step) bool) {
		for st := range steps {
			adjust(&st)
			if !yield(st) {
				return
			}
		}
	}
}
