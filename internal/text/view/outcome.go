package view

import (
	"cmp"
	"slices"

	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/text/escape"
)

// Statuses returns every status that a request can have.
func Statuses() []model.Status {
	return []model.Status{
		model.StatusPending, model.StatusGranted, model.StatusRunning, model.StatusExecuted, model.StatusUndone, model.StatusDenied,
		model.StatusCancelled, model.StatusExpired, model.StatusStale, model.StatusFailed, model.StatusDamaged,
	}
}

// An Extent says how much of a request is in effect on the disk.
type Extent int

// The extents.
const (
	Unknown    Extent = iota // a status from a newer version
	NotYet                   // it may still run
	Never                    // it ended without changing a file
	UnderWay                 // it is running
	Whole                    // all of it stands
	PartRan                  // a part was approved, as another request
	PartlyBack               // it ran, and some of it was taken back
	Back                     // it ran, and all of it was taken back
	HalfFailed               // it failed, and could not be rolled back
)

// An Outcome is what became of a request. Its text is safe to print.
type Outcome struct {
	Extent Extent
	Word   string // the status, or what to say in its place if that would mislead
	Title  string // who did what, as in "Denied by ops"
	Files  string // what that means for the files, in whole sentences
	Note   string // the reason for a denial or a failure
	// Warnings are all to be shown, or counted with a way to see the rest.
	Warnings []model.Warning
}

// Partial reports whether the status alone would claim too much, or too little.
func (o Outcome) Partial() bool { return o.Extent == PartRan || o.Extent == PartlyBack }

// OfRequest says where a request stands.
func OfRequest(req model.Request) Outcome {
	o := Outcome{Extent: extentOf(req), Title: title(req), Warnings: eachKindFirst(req.Warnings)}
	switch o.Extent {
	case PartRan:
		o.Word = "partly approved"
	case PartlyBack:
		o.Word = "partly undone"
	default:
		o.Word = string(req.Status)
	}
	o.Files = files(req, o.Extent)
	if req.Queued != "" {
		o.Title = queuedTitle(req)
		o.Files = Queued
	}
	if o.Extent != PartRan { // its note would only repeat ReplacedBy
		o.Note = escape.Text(req.Note)
	}
	return o
}

func extentOf(req model.Request) Extent {
	if req.ReplacedBy != "" {
		return PartRan
	}
	switch req.Status {
	case model.StatusPending, model.StatusGranted:
		return NotYet
	case model.StatusDenied, model.StatusCancelled, model.StatusExpired, model.StatusStale, model.StatusFailed:
		return Never
	case model.StatusRunning:
		return UnderWay
	case model.StatusExecuted:
		if len(req.Back) > 0 {
			return PartlyBack
		}
		return Whole
	case model.StatusUndone:
		return Back
	case model.StatusDamaged:
		return HalfFailed
	}
	return Unknown
}

func by(name string) string {
	if name == "" {
		return ""
	}
	return " by " + escape.Line(name)
}

func title(req model.Request) string {
	decider := by(req.DecidedBy)
	switch {
	case req.ReplacedBy != "":
		return "Approved in part" + decider
	case req.Status == model.StatusExecuted && len(req.Back) > 0:
		return "Undone in part" + by(req.UndoneBy)
	case req.Status == model.StatusExecuted && req.UndoneBy != "": // who redid it, or forced an undo that could do nothing
		return "Left in effect" + by(req.UndoneBy)
	case req.Status == model.StatusExecuted && req.Unattributed():
		return "Changed outside any call of an agent"
	case req.Status == model.StatusExecuted && IsUnasked(req):
		return "Done without asking"
	case req.Status == model.StatusExecuted && req.Observed && req.DecidedBy == "":
		return "Recorded by a checkpoint"
	case IsStale(req):
		return "Its files have changed while it waited"
	case req.Status == model.StatusExecuted && req.RunByHost:
		return "Approved" + decider + ", and passed to the agent’s host"
	}
	return cmp.Or(map[model.Status]string{
		model.StatusPending:   "Waiting for a decision",
		model.StatusGranted:   "Allowed once" + decider,
		model.StatusRunning:   "Being carried out",
		model.StatusExecuted:  "Approved" + decider + ", and done",
		model.StatusUndone:    "Undone" + by(req.UndoneBy),
		model.StatusDenied:    "Denied" + decider,
		model.StatusCancelled: "Withdrawn" + decider,
		model.StatusExpired:   "It was not decided or used in time",
		model.StatusStale:     "Its files changed before it could run",
		model.StatusFailed:    "It failed, and was rolled back",
		model.StatusDamaged:   "It failed, and could not be rolled back",
	}[req.Status], "It is "+escape.Line(string(req.Status)))
}

func files(req model.Request, extent Extent) string {
	switch extent {
	case NotYet:
		return "Nothing has changed yet."
	case Never:
		return "This request changed no file."
	case UnderWay:
		return "The files are being changed."
	case Whole:
		return filesOfExecuted(req)
	case PartRan:
		return "That part became a request of its own, and the rest was left out."
	case PartlyBack:
		return "Taken back: " + summaryOf(req, req.Back) + ". Still in effect: " + summaryOf(req, req.Stays) + "."
	case Back:
		if slices.ContainsFunc(req.Warnings, IsDoubt) {
			return "It was taken back, but some files may not be what they were: see the warnings."
		}
		if req.RunByHost && !req.Observed {
			return "The copies from before the command ran are back. Files that it created stay."
		}
		return "The files are back as they were."
	case HalfFailed:
		return "Some files have changed, and every file is kept. Run files doctor --repair to put them back."
	}
	return "This version of filegov does not know that status."
}

func summaryOf(req model.Request, effects []model.Effect) string {
	return model.Request{Roots: req.Roots, Ops: effects}.SummaryWithin(120)
}

func filesOfExecuted(req model.Request) string {
	switch {
	case req.Purged:
		return "Its files have been purged from the trash, so it can no longer be undone."
	case len(req.Ops) == 0:
		return "It had no files to save, so there is nothing to undo."
	case req.Observed:
		return "A checkpoint saw these changes, and undo takes them back."
	case req.RunByHost:
		return "The files at risk were saved first. Undo restores those copies, and moves the current versions to the trash."
	}
	return "Whatever it removed or replaced is in the trash, and undo puts everything back."
}

// Reversal returns the token that undoes the request, or redoes it if it is undone. It may have none.
func Reversal(req model.Request) model.Token {
	switch {
	case req.Purged || len(req.Ops) == 0 || req.Queued != "":
		return ""
	case req.Status == model.StatusExecuted:
		return req.UndoToken
	case req.Status == model.StatusUndone:
		return req.RedoToken
	}
	return ""
}
