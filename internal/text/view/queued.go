package view

import (
	"cmp"

	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/text/escape"
)

// Queued says what a decision that waits for its machine means for the files.
const Queued = "The machine has not said that it is done. It carries the decision out when it is in touch with the hub."

// queuedTitle is for a request with Queued set, as in "Approval by ops is queued for laptop".
func queuedTitle(req model.Request) string {
	decision := map[model.Action]string{model.ActionApprove: "Approval", model.ActionDeny: "Denial", model.ActionUndo: "Undo"}[req.Queued]
	if req.Queued == model.ActionUndo && req.Status == model.StatusUndone {
		decision = "Redo"
	}
	return cmp.Or(decision, "A decision") + by(req.QueuedBy) + " is queued for " + escape.Line(req.Machine)
}

// Statuses returns every status that a request can have.
func Statuses() []model.Status {
	return []model.Status{
		model.StatusPending, model.StatusGranted, model.StatusRunning, model.StatusExecuted, model.StatusUndone, model.StatusDenied,
		model.StatusCancelled, model.StatusExpired, model.StatusStale, model.StatusFailed, model.StatusDamaged,
	}
}
