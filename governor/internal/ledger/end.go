package ledger

import (
	"context"

	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/pending"
)

// End denies or cancels a request.
func (l *Ledger) End(ctx context.Context, sees authorizer, id model.ID, to model.Status, actor, reason string) (model.Request, error) {
	var req *Stored
	var ended pending.Record
	err := l.Update(ctx, func(tx *pending.Tx) (err error) {
		req, err = Get(tx, sees, id)
		if err != nil || req.Status == to {
			return err
		}
		revocable := req.Status == model.StatusGranted && to == model.StatusCancelled && req.Working == ""
		if req.Status != model.StatusPending && !revocable {
			return ErrEnded(req.Record)
		}
		ended = req.Record
		ended.Decider = actor
		ended.Note = reason
		return SetStatus(tx, &ended, to, pending.Event{Actor: actor, Detail: reason})
	})
	switch {
	case err != nil:
		return req.Result(err)
	case req.Status == to:
		return req.Repeated()
	}
	req.Record = ended
	l.Listeners.Emit(model.Event{Type: model.EventApprovalResolved, Message: reason}, ended)
	return req.Request(), nil
}

// ErrEnded tells someone who came too late what became of a request.
func ErrEnded(rec pending.Record) error {
	code := model.CodeDecided
	hint := "nothing was changed; ask for a new request"
	if rec.ReplacedBy != "" {
		hint = "nothing was changed; `files show " + string(rec.ID) + "` lists what went ahead and what was left out"
		e := failure.New(code, hint, "request %s was already approved in part by %s, as request %s", rec.ID, rec.Decider, rec.ReplacedBy)
		e.Reason = model.ReasonPartlyApproved
		return e
	}
	switch rec.Status {
	case model.StatusExpired:
		return failure.New(model.CodeExpired, hint, "request %s has expired", rec.ID)
	case model.StatusStale:
		return failure.New(model.CodeStale, hint, "%s: %s", rec.ID, rec.Note)
	case model.StatusDamaged:
		code = model.CodeDamaged
		hint = failure.HintRepair
	case model.StatusExecuted:
		hint = "to take it back: files undo " + string(rec.Tokens[0])
	case model.StatusGranted:
		hint = "to withdraw the grant: files cancel " + string(rec.ID)
	case model.StatusRunning, model.StatusUndone:
		hint = "`files status " + string(rec.ID) + "` shows where it stands"
	}
	note := ""
	if rec.Note != "" {
		note = ": " + rec.Note
	}
	return failure.New(code, hint, "request %s is already %s (decided by %s)%s", rec.ID, rec.Status, rec.Decider, note)
}
