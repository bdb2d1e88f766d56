package governor

import (
	"context"
	"errors"

	"github.com/filegov/filegov/governor/internal/ledger"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/pending"
)

// Approve runs the request once, whole or not at all. When it returns nil the
// change survives a power cut and the request's UndoToken reverses it.
// Approving again returns the same token and does nothing. Cancelling ctx rolls
// the request back. A request that is RunByHost is granted instead.
//
// A process that already had a file open can still write to the trashed copy.
func (r *Reviewer) Approve(ctx context.Context, id ID, opts ApproveOptions) (Request, error) {
	if len(opts.Skip)+len(opts.SkipOps) > 0 {
		narrowed, err := r.g.ledger.Skip(ctx, r.who, id, opts)
		if err != nil {
			return narrowed, r.g.ledger.Refused(ctx, r.who, id, err)
		}
		id, opts.Fingerprint = narrowed.ID, narrowed.Fingerprint
	}
	unlock, err := r.g.ledger.LockWork(ctx)
	if err != nil {
		return Request{}, err
	}
	defer unlock()

	var req *ledger.Stored
	var claimed *ledger.Sealed
	defer func() { claimed.Close() }()
	err = r.g.ledger.UpdateWhileWorking(ctx, func(tx *pending.Tx) (err error) {
		if req, err = ledger.Get(tx, r.who.Authorize, id); err != nil {
			return err
		}
		if err := ledger.CheckApprovable(req.Record, opts.Fingerprint); err != nil {
			return err
		}
		if claimed, err = ledger.LoadSealed(tx, req); err != nil {
			return err
		}
		if err := r.g.ledger.CheckStartable(tx, claimed); err != nil {
			return err
		}
		return ledger.Start(tx, &req.Record, r.who.Name)
	})
	switch {
	case errors.Is(err, ledger.ErrUnchanged):
		return req.Repeated()
	case errors.Is(err, ledger.ErrGrant):
		return req.Result(r.g.ledger.Grant(ctx, r.who, claimed))
	case err != nil && claimed != nil && req.Status != StatusPending:
		return Request{}, failure.Explain(err) // the claim was not written, so req says too much
	case err != nil:
		return req.Result(r.g.ledger.Refused(ctx, r.who, id, err))
	}
	r.g.ledger.Listeners.Emit(Event{Type: EventApprovalResolved}, req.Record)
	return req.Result(r.g.ledger.Execute(ctx, r.who, claimed))
}
