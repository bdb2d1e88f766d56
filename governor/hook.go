package governor

import (
	"context"

	"github.com/filegov/filegov/governor/internal/judge"
	"github.com/filegov/filegov/governor/internal/ledger"
)

// Explain says what Judge would rule on a call that has no grant. It does not open the store.
func (h *Hook) Explain(ctx context.Context, call Call) Judgement {
	return h.judge.Explain(ctx, call)
}

// Judge rules on a call, and parks or saves as the verdict says. It never waits
// for a person, and any error of its own is a refusal. A call that passes does
// not open the store.
func (h *Hook) Judge(ctx context.Context, call Call) Judgement {
	return h.judge.Judge(ctx, call)
}

// A Hook judges the calls that an agent's host is about to run itself. Like an
// Agent, it cannot approve or undo; it only spends what a reviewer has granted.
type Hook struct{ judge *judge.Judge }

// Hook returns a handle that judges calls in scope.
func (g *Governor) Hook(scope Scope) *Hook {
	return &Hook{&judge.Judge{Ledger: g.ledger, Scope: ledger.WithDefaults(scope)}}
}
