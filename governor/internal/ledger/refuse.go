package ledger

import (
	"context"
	"errors"
	"fmt"

	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/pending"
)

// Refuse records a refusal in the audit log, and returns it.
func (l *Ledger) Refuse(ctx context.Context, scope model.Scope, err error) error {
	return l.RefuseCall(ctx, scope, "", err)
}

// RefuseCall is Refuse for a hooked command or tool call, whose start the log keeps.
func (l *Ledger) RefuseCall(ctx context.Context, scope model.Scope, call string, err error) error {
	e := failure.From(err)
	if e.Code == model.CodeFailed || e.Code == model.CodeBusy || e.Cause != nil && e.Code == model.CodeDamaged {
		return e // a failure, not a refusal
	}
	event := pending.Event{Type: "refused", Actor: "gate", Scope: scope, Detail: string(e.Code) + ": " + mask(e.Message)}
	if call != "" {
		event.Detail += fmt.Sprintf("; the call was %.200q", mask(call))
	}
	for _, p := range e.Problems {
		event.Paths = append(event.Paths, p.Path)
	}
	l.audit(ctx, event)
	return e
}

// audit records something that changed nothing. It stands whether or not the log can be written.
func (l *Ledger) audit(ctx context.Context, event pending.Event) {
	if l.Open() == nil {
		_ = l.store.Update(ctx, func(tx *pending.Tx) error { return tx.Audit(event) })
	}
}

// Refused audits an attempt to decide without authority, and returns err.
func (l *Ledger) Refused(ctx context.Context, who Authority, id model.ID, err error) error {
	if errors.Is(err, model.ErrForbidden) {
		l.audit(ctx, pending.Event{Type: "refused", Actor: who.Name, Request: id, Detail: string(model.CodeForbidden) + ": " + err.Error()})
	}
	return err
}
