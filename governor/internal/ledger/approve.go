package ledger

import (
	"context"
	"errors"
	"time"

	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/pending"
	"github.com/filegov/filegov/trash"
)

// Hold locks a request's roots, and returns it as it then stands, with its seal
// if it is pending. Closing it unlocks them. If they stay busy, it returns the
// request with the error.
func (l *Ledger) Hold(ctx context.Context, who Authority, id model.ID) (*Stored, error) {
	var rec pending.Record
	err := l.View(ctx, func(tx *pending.Tx) (err error) {
		rec, err = getRecord(tx, who.Authorize, id)
		return err
	})
	if err != nil {
		return nil, l.Refused(ctx, who, id, err)
	}
	unlock, lockErr := l.LockRoots(ctx, RootsOf(rec))
	var req *Stored
	err = l.View(context.WithoutCancel(ctx), func(tx *pending.Tx) (err error) {
		req, err = Get(tx, who.Authorize, id)
		if err != nil || lockErr != nil || req.Status != model.StatusPending {
			return err
		}
		return req.LoadSeal(tx)
	})
	switch {
	case lockErr != nil:
		return req, lockErr
	case err != nil:
		unlock()
		return req, err
	}
	req.unlock = unlock
	return req, nil
}

// Approved reports whether the request has been approved already.
func (s *Stored) Approved() bool {
	switch s.Status {
	case model.StatusExecuted, model.StatusUndone:
		return true
	case model.StatusGranted, model.StatusRunning:
		return s.Preview.RunByHost && !IsDue(s.Record)
	default:
		return false
	}
}

// CheckApprovable returns why a held request cannot be approved, at least for
// now. To approve one again is no error.
func (l *Ledger) CheckApprovable(ctx context.Context, req *Stored, fingerprint string) error {
	if err := checkFingerprint(req.Record, fingerprint); err != nil || req.Approved() {
		return err
	}
	if err := checkPending(req.Record); err != nil {
		return err
	}
	if err := CheckRootsExist(req.Record); err != nil {
		return err
	}
	if _, err := l.SealedPolicy(req); errors.Is(err, model.ErrInvalid) { // a mistake in a project file
		return err
	}
	damaged, err := l.Settled(ctx)
	if err != nil {
		return err
	}
	return CheckUndamaged(damaged, req.Preview.Ops)
}

func checkFingerprint(rec pending.Record, fingerprint string) error {
	if fingerprint == "" || fingerprint == rec.Fingerprint {
		return nil
	}
	return failure.New(model.CodeConflict, "nothing was changed; look at it again with `files show "+string(rec.ID)+"`", "request %s does not have the fingerprint %q", rec.ID, fingerprint)
}

func checkPending(rec pending.Record) error {
	switch {
	case IsDue(rec):
		rec.Status = model.StatusExpired
	case rec.Status == model.StatusPending:
		return nil
	case rec.Status == model.StatusFailed:
		return failure.New(model.CodeFailed, "nothing was changed; ask for a new request", "request %s failed: %s", rec.ID, rec.Note)
	}
	return ErrEnded(rec)
}

// Execute claims a held request, checks the gate and the seal one last time, and applies the plan.
func (l *Ledger) Execute(ctx context.Context, who Authority, req *Stored) (model.Request, error) {
	if current, err := l.decide(ctx, req, func(tx *pending.Tx, rec *pending.Record) error { return Start(tx, rec, who.Name) }); err != nil {
		return current, err
	}
	share := Share{Record: &req.Record, InEffect: true, Event: pending.Event{Actor: who.Name}}
	return req.Result(l.RunJob(ctx, model.TaskApplying, []Share{share}, func(job trash.Job) error {
		sim, err := l.recheck(ctx, req)
		if err != nil {
			return err
		}
		req.Seal.Preconditions = nil // they have served, and a large plan needs the memory
		return l.trash.ApplySeq(ctx, l.notingLosses(ctx, job, req), sim.Changes(req.Content))
	}))
}

// Start claims a pending request for execution.
func Start(tx *pending.Tx, rec *pending.Record, approver string) error {
	rec.Decider = approver
	rec.Working = pending.NewToken()
	return SetStatus(tx, rec, model.StatusRunning, pending.Event{Type: "approved", Actor: approver})
}

// Grant lets the host run a held request's command once, for a while.
func (l *Ledger) Grant(ctx context.Context, who Authority, req *Stored) (model.Request, error) {
	if err := l.Recheck(ctx, req); err != nil {
		return req.Result(l.FailCheck(ctx, req, err))
	}
	return l.decide(ctx, req, func(tx *pending.Tx, rec *pending.Record) error {
		rec.Decider = who.Name
		rec.Expires = time.Now().Add(l.Timeouts.Grant)
		return SetStatus(tx, rec, model.StatusGranted, pending.Event{Actor: who.Name})
	})
}

// decide writes an approval, unless the request has ended since it was read: a
// denial, unlike an approval, waits for no root.
func (l *Ledger) decide(ctx context.Context, req *Stored, approve func(*pending.Tx, *pending.Record) error) (model.Request, error) {
	var next pending.Record
	err := l.store.Update(ctx, func(tx *pending.Tx) error {
		current, err := tx.Get(req.ID)
		if err != nil {
			return err
		}
		req.Record = current
		if err := checkPending(current); err != nil {
			return err
		}
		next = current
		return approve(tx, &next)
	})
	if err != nil && next.ID != "" { // a failed commit may have happened all the same, so the status is unknown
		return model.Request{}, failure.Explain(err)
	}
	if err != nil {
		return req.Result(err)
	}
	req.Record = next
	l.Listeners.Emit(model.Event{Type: model.EventApprovalResolved}, next)
	return req.Request(), nil
}

// FailCheck ends a request that is not running, if cause says that it can never run. It returns cause.
func (l *Ledger) FailCheck(ctx context.Context, req *Stored, cause error) error {
	e := failure.From(cause)
	denied := failure.ByPolicy(e.Code)
	if !denied && e.Code != model.CodeStale {
		return cause
	}
	err := l.Rewrite(ctx, &req.Record, func(tx *pending.Tx, rec *pending.Record) error {
		to := model.StatusStale
		if denied {
			to = model.StatusDenied
			rec.Decider = "gate"
		}
		rec.Note = e.Message
		return SetStatus(tx, rec, to, pending.Event{Actor: "gate", Detail: e.Message})
	})
	if err == nil {
		l.Listeners.Emit(model.Event{Type: model.EventApprovalResolved, Message: e.Message}, req.Record)
	}
	return cause
}
