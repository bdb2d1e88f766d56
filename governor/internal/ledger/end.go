package ledger

import (
	"context"
	"errors"

	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/pending"
)

// End denies or cancels a request.
func (l *Ledger) End(ctx context.Context, sees authorizer, id model.ID, to model.Status, actor, reason string) (model.Request, error) {
	var req *Stored
	var ended pending.Record
	err := l.update(ctx, func(tx *pending.Tx) (err error) {
		if req, err = Get(tx, sees, id); err != nil {
			return err
		}
		revocable := req.Status == model.StatusGranted && to == model.StatusCancelled && req.Working == ""
		switch ended = req.Record; {
		case req.Status == to:
			return ErrUnchanged
		case req.Status != model.StatusPending && !revocable:
			return ErrEnded(ended)
		}
		ended.Decider, ended.Note = actor, reason
		return SetStatus(tx, &ended, to, pending.Event{Actor: actor, Detail: reason})
	})
	if errors.Is(err, ErrUnchanged) {
		return req.Repeated()
	} else if err == nil {
		req.Record = ended
		l.Listeners.Emit(model.Event{Type: model.EventApprovalResolved, Message: reason}, ended)
	}
	return req.Result(err)
}

// ErrEnded tells someone who came too late what became of a request.
func ErrEnded(rec pending.Record) error {
	code, hint, note := model.CodeDecided, "nothing was changed; ask for a new request", ""
	switch rec.Status {
	case model.StatusExpired:
		return failure.New(model.CodeExpired, hint, "request %s has expired", rec.ID)
	case model.StatusStale:
		return failure.New(model.CodeStale, hint, "%s: %s", rec.ID, rec.Note)
	case model.StatusDamaged:
		code, hint = model.CodeDamaged, failure.HintRepair
	case model.StatusExecuted:
		hint = "to take it back: files undo " + string(rec.Tokens[0])
	case model.StatusGranted:
		hint = "to withdraw the grant: files cancel " + string(rec.ID)
	case model.StatusRunning, model.StatusUndone:
		hint = "`files status " + string(rec.ID) + "` shows where it stands"
	}
	if rec.Note != "" {
		note = ": " + rec.Note
	}
	return failure.New(code, hint, "request %s is already %s (decided by %s)%s", rec.ID, rec.Status, rec.Decider, note)
}
