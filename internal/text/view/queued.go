package view

import (
	"strings"

	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/text/escape"
)

// Queued says what a decision that waits for its machine means for the files.
const Queued = "The machine has not said that it is done. It carries the decision out when it is in touch with the hub."

// QueuedWord names the decision that waits for req's machine, as in "approval queued". It is "" if none does.
func QueuedWord(req model.Request) string {
	if req.Queued == "" {
		return ""
	}
	return strings.ToLower(queuedDecision(req)) + " queued"
}

// queuedTitle is for a request with Queued set, as in "Approval by ops is queued for laptop".
func queuedTitle(req model.Request) string {
	return queuedDecision(req) + by(req.QueuedBy) + " is queued for " + escape.Line(req.Machine)
}

func queuedDecision(req model.Request) string {
	switch req.Queued {
	case model.ActionApprove:
		return "Approval"
	case model.ActionDeny:
		return "Denial"
	case model.ActionUndo:
		if req.Status == model.StatusUndone {
			return "Redo"
		}
		return "Undo"
	}
	return "A decision"
}
