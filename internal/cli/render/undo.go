package render

import (
	"slices"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/text/view"
	"github.com/filegov/filegov/internal/text/words"
)

// Undo prints what an undo brought back, and how to take that back in turn. If it
// was of several requests, it prints their net effect.
func (p *Printer) Undo(undo governor.Undo) {
	outcome := view.OfUndo(undo)
	if undo.Queued != "" {
		p.Linef("%s the undo of %s, which is still %s", p.Paint(Yellow, "queued"), p.Paint(Bold, string(undo.ID)), undo.Status)
		p.prose(outcome.Files)
		p.Next("see where it stands", "files show "+string(undo.ID))
		return
	}
	verb, state := undoWords(undo, outcome.Extent)
	subject := string(undo.Undone)
	if len(undo.Requests) > 1 {
		undo.Ops = view.Net(undo.Ops)
	}
	if subject == "" {
		subject = words.Count(len(undo.Requests), "request")
	}
	p.Linef("%s %s", p.Paint(Green, verb), p.Paint(Bold, subject))
	from := baseOf(nil, slices.Concat(undo.Ops, undo.Stays))
	if len(undo.Ops) == 0 {
		from = ""
	}
	if !undo.Repeated {
		p.effects(from, undo.Ops, nil, maxEffects)
	}
	if len(undo.Stays) > 0 {
		p.Linef("%s", p.Paint(Yellow, "still in effect:"))
		p.list(from, undo.Stays, nil, maxEffects)
	}
	p.forced(from, undo.Conflicts)
	p.asOf(undo)
	p.warnings(outcome.Warnings, len(outcome.Warnings))
	p.Linef("%s", state)
	if undo.UndoToken != "" {
		p.Next("reverse this", "files undo "+string(undo.UndoToken))
	}
}

// undoWords returns how an undo's first line starts, and the line that says where its requests stand.
func undoWords(undo governor.Undo, extent view.Extent) (verb, state string) {
	requests := "request " + string(undo.ID)
	state = requests + " is " + string(undo.Status)
	if len(undo.Requests) > 1 {
		requests = words.Count(len(undo.Requests), "request")
		state = requests + " are " + string(undo.Status)
	}
	if undo.PartlyRedone {
		state = "only part of what that undo took back is in effect again; the rest stays undone"
	}
	switch {
	case undo.DryRun:
		return "would undo", "this was a dry run, so nothing changed"
	case undo.Repeated:
		return "undid nothing more of", "that had been done before, so nothing changed; " + state
	case undo.PartlyRedone:
		return "undid part of", state
	case extent == view.PartlyBack:
		return "undid part of", "the rest of " + requests + " stays in effect"
	case extent == view.Whole:
		return "could undo nothing of", state
	}
	return "undid", state
}

// forced names the paths at which an undo would have stopped without --force.
func (p *Printer) forced(from base, conflicts []governor.Problem) {
	var names []string
	for _, c := range conflicts {
		names = append(names, from.spell(c.Path))
	}
	slices.Sort(names)
	names = slices.Compact(names)
	if len(names) == 0 {
		return
	}
	p.Linef("%s", p.Paint(Yellow, "forced past later work at:"))
	for _, name := range names[:min(len(names), maxEffects)] {
		p.Linef("  %s", name)
	}
	if len(names) > maxEffects {
		p.Linef("  … %s in all", words.Count(len(names), "path"))
	}
}

func (p *Printer) asOf(undo governor.Undo) {
	if undo.Repeated || undo.AsOf.IsZero() || !slices.ContainsFunc(undo.Ops, func(e governor.Effect) bool { return e.Op == governor.OpRestore }) {
		return
	}
	before := "the call, "
	if len(undo.Requests) > 1 {
		before = "each call, the first "
	}
	p.Linef("%s", p.Paint(Faint, "restored as saved before "+before+p.Time(undo.AsOf)))
}
