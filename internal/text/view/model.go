package view

import (
	"fmt"
	"strings"

	"github.com/filegov/filegov/governor/model"
)

// ForModel is OfRequest for the agent: whether anything has changed, and what to do next.
func ForModel(req model.Request) string {
	o := OfRequest(req)
	because := ""
	if o.Note != "" {
		because = " Reason: " + strings.TrimSuffix(o.Note, ".") + "."
	}
	switch o.Extent {
	case NotYet:
		return waitingForModel(req)
	case Never:
		return endedForModel(req.Status, because)
	case UnderWay:
		return "The request was approved and is being carried out. Call request_status with wait_seconds for the outcome."
	case Whole:
		return executedForModel(req)
	case PartRan:
		return fmt.Sprintf("A person approved part of this request, as request %s, so files may have changed. Call request_status with that id to see which. "+
			"They left the rest out: do not request it again or make that change another way.", req.ReplacedBy)
	case PartlyBack:
		return "The request was executed, and then a person undid part of it. " + o.Files + " Look at the files again, and ask the user before you repeat any of it."
	case Back:
		return "The request was executed and then undone. " + o.Files + " Ask the user before you request it again."
	case HalfFailed:
		return "The request failed part way and could not be rolled back, so some files have changed. None is lost." + because +
			" Leave them alone, and tell the user to run `files doctor --repair`. Never run that yourself."
	}
	return o.Files + " Ask the user what became of the request."
}

func waitingForModel(req model.Request) string {
	if req.Status == model.StatusGranted {
		return "The command was approved, and nothing has changed yet. Run exactly the same command again, once, before the approval expires."
	}
	if IsStale(req) {
		return "The request is pending and nothing has changed yet, but it is stale: its files changed after it was made, so it cannot run as it stands. " +
			"Withdraw it with request_cancel, and look at the files again before you make a new one."
	}
	return fmt.Sprintf("The request is pending and nothing has changed yet. Tell the user what you asked for, and that they can approve it "+
		"with `files approve %s`. Never run that yourself or make the change another way. request_status gives the outcome.", req.ID)
}

func endedForModel(status model.Status, because string) string {
	switch status {
	case model.StatusDenied:
		return "The request was denied and nothing has changed." + because + " Do not repeat it or make the change another way; ask the user if it is unclear what they want."
	case model.StatusCancelled:
		return "The request was cancelled and nothing has changed. It will never run."
	case model.StatusExpired:
		return "The request expired and nothing has changed. Make a new one if the user still wants it."
	case model.StatusStale:
		return "The request is stale, because its files changed after it was made, and it changed nothing." + because + " Look at the files again before you make a new one."
	}
	return "The request failed and was rolled back, so nothing has changed." + because + " Tell the user."
}

func executedForModel(req model.Request) string {
	done := "The request was executed and the files have changed. Do not repeat it."
	if req.RunByHost {
		done = "The command was let through, and its approval is spent. Do not run it again."
	}
	if req.MadeFrom != "" {
		done += " It is only the part of your request that a person approved. They left the rest out: do not request it again or make that change another way."
	}
	if req.Purged {
		return done + " It has been purged from the trash, and cannot be undone."
	}
	if req.UndoToken == "" {
		return done
	}
	return fmt.Sprintf("%s The user, and only the user, can take it back with `files undo %s`.", done, req.UndoToken)
}
