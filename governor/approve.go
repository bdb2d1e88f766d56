package governor

import (
	"context"
	"errors"
	"time"

	"github.com/filegov/filegov/pending"
	"github.com/filegov/filegov/trash"
)

// ApproveOptions adjust Approve.
type ApproveOptions struct {
	// Fingerprint, if set, must be the request's: pass the one that you showed.
	Fingerprint string
	// Skip lists absolute paths. The operations at or below them are left out,
	// and the rest is approved as a new request that replaces this one.
	Skip []string
	// SkipOps leaves out operations by their place in the plan, counting from 1 as Problem.Op does.
	SkipOps []int
}

// Approve runs the request once, whole or not at all. When it returns nil the
// change survives a power cut and the request's UndoToken reverses it.
// Approving again returns the same token and does nothing. Cancelling ctx rolls
// the request back. A request that is RunByHost is granted instead.
//
// A process that already had a file open can still write to the trashed copy.
func (r *Reviewer) Approve(ctx context.Context, id ID, opts ApproveOptions) (Request, error) {
	if len(opts.Skip)+len(opts.SkipOps) > 0 {
		narrowed, err := r.skip(ctx, id, opts)
		if err != nil {
			return narrowed, r.refused(ctx, id, err)
		}
		id, opts.Fingerprint = narrowed.ID, narrowed.Fingerprint
	}
	unlock, err := r.g.lockWork(ctx)
	if err != nil {
		return Request{}, err
	}
	defer unlock()

	var req *stored
	var claimed *sealed
	defer func() { claimed.close() }()
	err = r.g.claim(ctx, func(tx *pending.Tx) (err error) {
		if req, err = get(tx, r.sees, id); err != nil {
			return err
		}
		if err := checkApprovable(req.Record, opts.Fingerprint); err != nil {
			return err
		}
		if claimed, err = loadSealed(tx, req); err != nil {
			return err
		}
		if err := r.g.checkStartable(tx, claimed); err != nil {
			return err
		}
		return start(tx, &req.Record, r.name)
	})
	switch {
	case errors.Is(err, errUnchanged):
		return req.repeated()
	case errors.Is(err, errGrant):
		return req.result(r.grant(ctx, claimed))
	case err != nil && claimed != nil && req.Status != StatusPending:
		return Request{}, explain(err) // the claim was not written, so req says too much
	case err != nil:
		return req.result(r.refused(ctx, id, err))
	}
	r.g.emit(Event{Type: EventApprovalResolved}, req.Record)
	return req.result(r.execute(ctx, claimed))
}

var errGrant = errors.New("to be granted, not run")

func checkApprovable(rec pending.Record, fingerprint string) error {
	switch {
	case fingerprint != "" && fingerprint != rec.Fingerprint:
		return newError(CodeConflict, "nothing was changed; look at it again with `files show "+string(rec.ID)+"`", "request %s does not have the fingerprint %q", rec.ID, fingerprint)
	case isDue(rec):
		rec.Status = StatusExpired
	case rec.Status == StatusPending:
		return nil
	case rec.Status == StatusGranted, rec.Status == StatusExecuted, rec.Status == StatusUndone:
		return errUnchanged
	case rec.Status == StatusFailed:
		return newError(CodeFailed, "nothing was changed; ask for a new request", "request %s failed: %s", rec.ID, rec.Note)
	}
	return errEnded(rec)
}

// checkStartable finds what stands in the way for now, but leaves the request good.
func (g *Governor) checkStartable(tx *pending.Tx, req *sealed) error {
	p, err := req.unseal()
	if err != nil {
		return err
	}
	if _, err := g.sealedPolicy(req, p); errors.Is(err, ErrInvalid) { // a mistake in a project file
		return err
	}
	damaged, err := loadDamaged(tx)
	if err == nil {
		err = checkUndamaged(damaged, p.Ops)
	}
	if err == nil && p.RunByHost {
		return errGrant
	}
	return err
}

// start claims a pending request for execution.
func start(tx *pending.Tx, rec *pending.Record, approver string) error {
	rec.Decider, rec.Working = approver, pending.NewToken()
	return move(tx, rec, StatusRunning, pending.Event{Type: "approved", Actor: approver})
}

// execute checks the gate and the seal one last time, and applies the plan.
func (r *Reviewer) execute(ctx context.Context, req *sealed) error {
	return r.g.runJob(ctx, &req.Record, TaskApplying, true, pending.Event{Actor: r.name}, func(job trash.Job) error {
		var changes []trash.Change
		err := r.g.withRecheck(ctx, req, func(sim *simulation) (err error) {
			changes, err = sim.changes(req.content)
			return err
		})
		if err != nil {
			return err
		}
		return r.g.state.trash.Apply(ctx, job, changes)
	})
}

// withRecheck calls then if the request still holds.
func (g *Governor) withRecheck(ctx context.Context, req *sealed, then func(*simulation) error) error {
	p, err := req.unseal()
	if err != nil {
		return err
	}
	pol, err := g.sealedPolicy(req, p)
	if err != nil {
		return err
	}
	sim, err := g.recheck(ctx, req, pol, p)
	if err != nil {
		return err
	}
	return then(sim)
}

// grant lets the host run a command once, for a while.
func (r *Reviewer) grant(ctx context.Context, req *sealed) error {
	if err := r.g.withRecheck(ctx, req, func(*simulation) error { return nil }); err != nil {
		return r.g.failCheck(ctx, req.stored, err)
	}
	err := r.g.record(ctx, &req.Record, func(tx *pending.Tx, rec *pending.Record) error {
		rec.Decider, rec.Expires = r.name, time.Now().Add(r.g.opts.Grant)
		return move(tx, rec, StatusGranted, pending.Event{Actor: r.name})
	})
	if err == nil {
		r.g.emit(Event{Type: EventApprovalResolved}, req.Record)
	}
	return err
}

// failCheck ends a request that is not running, if cause says that it can never run. It returns cause.
func (g *Governor) failCheck(ctx context.Context, req *stored, cause error) error {
	e, to := asError(cause), StatusStale
	if e.Code.byPolicy() {
		to = StatusDenied
	} else if e.Code != CodeStale {
		return cause
	}
	err := g.record(ctx, &req.Record, func(tx *pending.Tx, rec *pending.Record) error {
		if rec.Note = e.Message; to == StatusDenied {
			rec.Decider = "gate"
		}
		return move(tx, rec, to, pending.Event{Actor: "gate", Detail: e.Message})
	})
	if err == nil {
		g.emit(Event{Type: EventApprovalResolved, Message: e.Message}, req.Record)
	}
	return cause
}
