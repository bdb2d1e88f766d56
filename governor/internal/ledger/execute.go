package ledger

import (
	"context"
	"errors"
	"time"

	"github.com/filegov/filegov/governor/internal/simulate"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/pending"
	"github.com/filegov/filegov/trash"
)

var ErrGrant = errors.New("to be granted, not run")

func CheckApprovable(rec pending.Record, fingerprint string) error {
	switch {
	case fingerprint != "" && fingerprint != rec.Fingerprint:
		return failure.New(model.CodeConflict, "nothing was changed; look at it again with `files show "+string(rec.ID)+"`", "request %s does not have the fingerprint %q", rec.ID, fingerprint)
	case IsDue(rec):
		rec.Status = model.StatusExpired
	case rec.Status == model.StatusPending:
		return nil
	case rec.Status == model.StatusGranted, rec.Status == model.StatusExecuted, rec.Status == model.StatusUndone:
		return ErrUnchanged
	case rec.Status == model.StatusFailed:
		return failure.New(model.CodeFailed, "nothing was changed; ask for a new request", "request %s failed: %s", rec.ID, rec.Note)
	}
	return ErrEnded(rec)
}

// CheckStartable finds what stands in the way for now, but leaves the request good.
func (l *Ledger) CheckStartable(tx *pending.Tx, req *Sealed) error {
	p, err := req.Unseal()
	if err != nil {
		return err
	}
	if _, err := l.SealedPolicy(req, p); errors.Is(err, model.ErrInvalid) { // a mistake in a project file
		return err
	}
	damaged, err := LoadDamaged(tx)
	if err == nil {
		err = CheckUndamaged(damaged, p.Ops)
	}
	if err == nil && p.RunByHost {
		return ErrGrant
	}
	return err
}

// Start claims a pending request for execution.
func Start(tx *pending.Tx, rec *pending.Record, approver string) error {
	rec.Decider, rec.Working = approver, pending.NewToken()
	return SetStatus(tx, rec, model.StatusRunning, pending.Event{Type: "approved", Actor: approver})
}

// Execute checks the gate and the seal one last time, and applies the plan.
func (l *Ledger) Execute(ctx context.Context, who Authority, req *Sealed) error {
	return l.RunJob(ctx, &req.Record, model.TaskApplying, true, pending.Event{Actor: who.Name}, func(job trash.Job) error {
		var changes []trash.Change
		err := l.withRecheck(ctx, req, func(sim *simulate.Simulation) (err error) {
			changes, err = sim.Changes(req.Content)
			return err
		})
		if err != nil {
			return err
		}
		return l.Opened.Trash.Apply(ctx, job, changes)
	})
}

// withRecheck calls then if the request still holds.
func (l *Ledger) withRecheck(ctx context.Context, req *Sealed, then func(*simulate.Simulation) error) error {
	p, err := req.Unseal()
	if err != nil {
		return err
	}
	pol, err := l.SealedPolicy(req, p)
	if err != nil {
		return err
	}
	sim, err := l.recheck(ctx, req, pol, p)
	if err != nil {
		return err
	}
	return then(sim)
}

// Grant lets the host run a command once, for a while.
func (l *Ledger) Grant(ctx context.Context, who Authority, req *Sealed) error {
	if err := l.withRecheck(ctx, req, func(*simulate.Simulation) error { return nil }); err != nil {
		return l.FailCheck(ctx, req.Stored, err)
	}
	err := l.Rewrite(ctx, &req.Record, func(tx *pending.Tx, rec *pending.Record) error {
		rec.Decider, rec.Expires = who.Name, time.Now().Add(l.Timeouts.Grant)
		return SetStatus(tx, rec, model.StatusGranted, pending.Event{Actor: who.Name})
	})
	if err == nil {
		l.Listeners.Emit(model.Event{Type: model.EventApprovalResolved}, req.Record)
	}
	return err
}

// FailCheck ends a request that is not running, if cause says that it can never run. It returns cause.
func (l *Ledger) FailCheck(ctx context.Context, req *Stored, cause error) error {
	e, to := failure.From(cause), model.StatusStale
	if failure.ByPolicy(e.Code) {
		to = model.StatusDenied
	} else if e.Code != model.CodeStale {
		return cause
	}
	err := l.Rewrite(ctx, &req.Record, func(tx *pending.Tx, rec *pending.Record) error {
		if rec.Note = e.Message; to == model.StatusDenied {
			rec.Decider = "gate"
		}
		return SetStatus(tx, rec, to, pending.Event{Actor: "gate", Detail: e.Message})
	})
	if err == nil {
		l.Listeners.Emit(model.Event{Type: model.EventApprovalResolved, Message: e.Message}, req.Record)
	}
	return cause
}
