package render

import (
	"slices"

	"github.com/clipperhouse/displaywidth"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/text/escape"
	"github.com/filegov/filegov/internal/text/view"
	"github.com/filegov/filegov/internal/text/words"
)

const maxWarnings = 10

// statusStyle returns the colour of a status.
func statusStyle(status governor.Status) Style {
	switch status {
	case governor.StatusPending, governor.StatusRunning:
		return Yellow
	case governor.StatusExecuted, governor.StatusGranted:
		return Green
	case governor.StatusDenied, governor.StatusStale, governor.StatusFailed, governor.StatusDamaged:
		return Red
	}
	return Faint
}

// Request prints where a request stands, what it does, and what to type next.
func (p *Printer) Request(req governor.Request) {
	p.Headline(req)
	shortened := p.effects(baseOf(req.Roots, req.Ops), req.Ops, view.RemarksOf(governor.Review{Request: req}), maxEffects)
	if p.warnings(view.OfRequest(req).Warnings, maxWarnings) || shortened {
		p.Next("see all", "files show --all "+string(req.ID))
	} else if req.Status == governor.StatusPending {
		p.Next("look", "files show "+string(req.ID))
	}
	p.Outlook(req)
}

// Headline prints where a request stands, and why.
func (p *Printer) Headline(req governor.Request) {
	outcome := view.OfRequest(req)
	status := p.Paint(statusStyle(req.Status), string(req.Status))
	if p.IsTerminal() && outcome.Partial() {
		status = p.Paint(Yellow, outcome.Word)
	}
	line := status + " " + p.Paint(Bold, string(req.ID))
	if req.Machine != "" {
		line += " on " + escape.Line(req.Machine)
	}
	switch {
	case req.Queued != "": // the next line says it all
	case req.Status == governor.StatusPending && req.Repeated:
		line += ": asked before, nothing has changed"
	case req.Status == governor.StatusPending:
		line += ": nothing has changed yet"
	case req.Repeated:
		line += ": already, so this changed nothing"
	case req.Status == governor.StatusUndone && req.UndoneBy != "":
		line += " by " + escape.Line(req.UndoneBy)
	case req.DecidedBy != "" && slices.Contains([]governor.Status{governor.StatusExecuted, governor.StatusGranted}, req.Status):
		line += ", approved by " + escape.Line(req.DecidedBy)
	case req.DecidedBy != "" && slices.Contains([]governor.Status{governor.StatusDenied, governor.StatusCancelled}, req.Status):
		line += " by " + escape.Line(req.DecidedBy)
	}
	p.Linef("%s", line)
	wasDecidedBefore := req.Repeated && req.Status != governor.StatusPending
	if wasDecidedBefore || req.Queued != "" || outcome.Partial() || req.Observed {
		p.prose(outcome.Title + ". " + outcome.Files)
	}
	if req.ReplacedBy != "" {
		p.Linef("%s %s", p.Paint(Faint, "part of it was approved as"), req.ReplacedBy)
	} else if req.Note != "" {
		p.Linef("%s %s", p.Paint(Faint, "why:"), escape.Line(req.Note))
	}
	if req.MadeFrom != "" {
		p.Linef("%s %s", p.Paint(Faint, "in place of"), req.MadeFrom)
	}
}

// NewWarnings prints the warnings that a request has gained since it was shown.
func (p *Printer) NewWarnings(req governor.Request, shown []governor.Warning) {
	p.warnings(view.MergeWarnings(shown, req.Warnings)[len(shown):], maxWarnings)
}

func (p *Printer) warnings(warnings []governor.Warning, limit int) (shortened bool) {
	for i, w := range warnings {
		if i == limit {
			p.Linef("… %s in all", words.Count(len(warnings), "warning"))
			return true
		}
		p.Linef("%s %s", p.Paint(Yellow, "warning:"), escape.Line(w.Message))
	}
	return false
}

const cannotBeApproved = "it can no longer be approved; the agent can ask again"

// OutlookOfReview is Outlook for a review, which knows whether any of a stale request still holds.
func (p *Printer) OutlookOfReview(review governor.Review) {
	if view.CanApprove(review) || review.Queued != "" {
		p.Outlook(review.Request)
	} else {
		p.Linef(cannotBeApproved)
	}
}

// Outlook prints what can still be done about a request.
func (p *Printer) Outlook(req governor.Request) {
	id := string(req.ID)
	switch {
	case req.Queued != "":
		p.Next("withdraw the decision", "files cancel "+id)
	case req.Purged:
		p.Linef("it was purged from the trash, and cannot be undone")
		p.Next("see its history", "files log")
	case req.ReplacedBy != "":
		p.Next("see what became of that part", "files status "+string(req.ReplacedBy))
	case view.IsStale(req) && view.CanLeaveOut(req):
		p.Next("approve what still holds", "files approve --skip-stale "+id)
	case view.IsStale(req):
		p.Linef(cannotBeApproved)
	case req.Status == governor.StatusPending:
		p.Next("approve", "files approve "+id)
	case req.Status == governor.StatusGranted:
		p.Linef("the agent may now run the command once; the grant expires %s", p.Time(req.ExpiresAt))
		p.Next("withdraw it", "files cancel "+id)
	case req.Status == governor.StatusRunning:
		p.Next("wait for it", "files status --wait 1m "+id)
	case req.Status == governor.StatusDamaged:
		p.Next("repair it", "files doctor --repair")
	case req.Status == governor.StatusExecuted && req.UndoToken != "" && len(req.Ops) > 0:
		if slices.ContainsFunc(req.Ops, func(e governor.Effect) bool { return e.Op == governor.OpDelete }) {
			p.Linef("deleted files stay in the trash; space is freed on `files trash purge`")
		}
		p.Next("undo", "files undo "+string(req.UndoToken))
	case req.RedoToken != "":
		p.Next("redo", "files undo "+string(req.RedoToken))
	default:
		p.Next("see what is waiting", "files approvals")
	}
}

// Requests prints a table with a line for each request.
func (p *Printer) Requests(requests []governor.Request) {
	rows := make([][]Cell, len(requests))
	for i, req := range requests {
		who := req.Scope.Agent
		if req.Scope == (governor.Scope{}) {
			who = "-"
		} else if req.Scope.Org != "local" {
			who = req.Scope.Org + "/" + who
		}
		if req.Machine != "" {
			who += "@" + req.Machine
		}
		rows[i] = []Cell{
			{p.Name(string(req.ID)), Bold}, p.statusCell(req), {p.Time(req.CreatedAt), Faint}, {Text: who}, {Text: view.LogSummary(req)},
		}
	}
	p.table([]string{"ID", "STATUS", "ASKED", "AGENT", "WHAT"}, rows, func(i, columns int) string { return whatCell(requests[i], columns) })
}

// statusCell gives a pipe the status itself, and a person the word that does not mislead.
func (p *Printer) statusCell(req governor.Request) Cell {
	outcome := view.OfRequest(req)
	switch {
	case p.IsTerminal() && req.Queued != "":
		return Cell{view.QueuedWord(req), Yellow}
	case p.IsTerminal() && outcome.Partial():
		return Cell{outcome.Word, Yellow}
	case req.Queued != "":
		return Cell{Text: string(req.Status) + ", " + string(req.Queued) + " queued"}
	}
	return Cell{string(req.Status), statusStyle(req.Status)}
}

// whatCell fits what a request does into a table, with a mark if it has warnings and the agent's reason if there is room.
func whatCell(req governor.Request, columns int) string {
	const leastReason = 12
	mark := ""
	if view.IsStale(req) {
		mark = "! stale: "
	} else if len(req.Warnings) > 0 {
		mark = "! "
	}
	line := mark + req.SummaryWithin(columns-len(mark))
	if req.Reason != "" && columns-displaywidth.String(line) >= leastReason {
		line += "  “" + req.Reason + "”"
	}
	return line
}
