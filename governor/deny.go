package governor

import (
	"context"
	"errors"

	"github.com/filegov/filegov/pending"
)

// Deny ends a pending request, and drops its content. The agent is given reason.
func (r *Reviewer) Deny(ctx context.Context, id ID, reason string) (Request, error) {
	if err := checkReason(reason); err != nil {
		return Request{}, err
	}
	req, err := r.g.end(ctx, r.sees, id, StatusDenied, r.name, reason)
	return req, r.refused(ctx, id, err)
}

// Cancel withdraws a pending request, or a grant that has not been used.
func (r *Reviewer) Cancel(ctx context.Context, id ID) (Request, error) {
	req, err := r.g.end(ctx, r.sees, id, StatusCancelled, r.name, "")
	return req, r.refused(ctx, id, err)
}

// end denies or cancels a request.
func (g *Governor) end(ctx context.Context, sees sight, id ID, to Status, actor, reason string) (Request, error) {
	var req *stored
	var ended pending.Record
	err := g.update(ctx, func(tx *pending.Tx) (err error) {
		if req, err = get(tx, sees, id); err != nil {
			return err
		}
		revocable := req.Status == StatusGranted && to == StatusCancelled && req.Working == ""
		switch ended = req.Record; {
		case req.Status == to:
			return errUnchanged
		case req.Status != StatusPending && !revocable:
			return errEnded(ended)
		}
		ended.Decider, ended.Note = actor, reason
		return move(tx, &ended, to, pending.Event{Actor: actor, Detail: reason})
	})
	if errors.Is(err, errUnchanged) {
		return req.repeated()
	} else if err == nil {
		req.Record = ended
		g.emit(Event{Type: EventApprovalResolved, Message: reason}, ended)
	}
	return req.result(err)
}

// errEnded tells someone who came too late what became of a request.
func errEnded(rec pending.Record) error {
	code, hint, note := CodeDecided, "nothing was changed; ask for a new request", ""
	switch rec.Status {
	case StatusExpired:
		return newError(CodeExpired, hint, "request %s has expired", rec.ID)
	case StatusStale:
		return newError(CodeStale, hint, "%s: %s", rec.ID, rec.Note)
	case StatusDamaged:
		code, hint = CodeDamaged, hintRepair
	case StatusExecuted:
		hint = "to take it back: files undo " + string(rec.Tokens[0])
	case StatusGranted:
		hint = "to withdraw the grant: files cancel " + string(rec.ID)
	case StatusRunning, StatusUndone:
		hint = "`files status " + string(rec.ID) + "` shows where it stands"
	}
	if rec.Note != "" {
		note = ": " + rec.Note
	}
	return newError(code, hint, "request %s is already %s (decided by %s)%s", rec.ID, rec.Status, rec.Decider, note)
}
