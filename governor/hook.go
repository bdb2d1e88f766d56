package governor

import (
	"context"

	"github.com/filegov/filegov/governor/internal/judge"
	"github.com/filegov/filegov/governor/internal/ledger"
	"github.com/filegov/filegov/governor/internal/observe"
	"github.com/filegov/filegov/internal/failure"
)

// A Hook judges the calls that an agent's host is about to run itself and, in
// the roots of Options.Checkpoint, records what they did. Like an Agent, it
// cannot approve or undo; it only spends what a reviewer has granted.
type Hook struct {
	scope    Scope
	judge    *judge.Judge
	observer *observe.Observer
}

// Hook returns a handle that judges calls in scope.
func (g *Governor) Hook(scope Scope) *Hook {
	scope = ledger.WithDefaults(scope)
	return &Hook{scope: scope, judge: judge.New(g.ledger, g.observer, scope), observer: g.observer}
}

// Explain says what Judge would rule on a call that has no grant. It takes no
// checkpoint, and does not open the store.
func (h *Hook) Explain(ctx context.Context, call Call) Judgement {
	return h.judge.Explain(ctx, call)
}

// Judge rules on a call, and parks or saves as the verdict says. It never waits
// for a person, and any error of its own is a refusal. A call that passes and
// needs no checkpoint does not open the store.
//
// A call with a Reach is let through only once its checkpoint is durable. That
// covers the roots that hold its directory or a path that it names, or if there are
// none, those in which its run has worked lately. If ctx ends first, the
// call is refused with ErrBusy, and the next one goes on from there.
func (h *Hook) Judge(ctx context.Context, call Call) Judgement {
	return h.judge.Judge(ctx, call)
}

// After records what a call has changed. It returns the run's new records, and
// any earlier one whose [Request.Notice] the run has not been given yet.
//
// It does no harm to call it twice, late or never: the run's next event also
// closes a call, and its record then has the warning WarnUnsure.
func (h *Hook) After(ctx context.Context, outcome Outcome) ([]Request, error) {
	news, err := h.observer.After(ctx, h.scope, outcome)
	return news, failure.Explain(err)
}

// Turn is for the start and the end of an agent's turn in dir. It closes the
// run's calls, so that what a person changes next is not taken for the run's,
// and returns what After does.
func (h *Hook) Turn(ctx context.Context, dir string) ([]Request, error) {
	news, err := h.observer.Turn(ctx, h.scope, dir)
	return news, failure.Explain(err)
}

// Enclose calls run between two checkpoints of every root in Options.Checkpoint.
// All that changes there meanwhile belongs to this Hook's run, whatever scope
// other Hooks have. If the process dies, the next checkpoint ends that span.
//
// It does not call run if a file does not fit in Options.CheckpointSize or cannot
// be read, or if a root holds another mount that is not scratch. It confines
// nothing: that is the caller's part.
func (h *Hook) Enclose(ctx context.Context, run func() error) error {
	return h.observer.Enclose(ctx, h.scope, run)
}
