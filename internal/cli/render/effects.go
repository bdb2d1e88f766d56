package render

import (
	"strings"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/text/escape"
	"github.com/filegov/filegov/internal/text/view"
	"github.com/filegov/filegov/internal/text/words"
)

// How much of a plan is shown unless all of it is asked for.
const (
	maxEffects = 20
	maxGroups  = 8
	maxSamples = 3 // of each group
)

const sampleIndent = "              "

// A base is the directory that paths are shown from. If it is empty they are absolute.
type base string

// baseOf returns the only root, or else the deepest directory that holds every effect.
func baseOf(roots []string, effects []governor.Effect) base {
	if len(roots) == 1 {
		return base(roots[0])
	} else if len(effects) == 0 {
		return ""
	}
	dir := paths.Parent(effects[0].Path)
	for _, e := range effects {
		for _, path := range []string{e.Path, e.To} {
			for path != "" && len(dir) > 1 && !paths.Within(dir, paths.Parent(path)) {
				dir = paths.Parent(dir)
			}
		}
	}
	return base(strings.TrimSuffix(dir, "/"))
}

func (b base) spell(path string) string {
	if path == string(b) {
		return "."
	} else if rel, ok := strings.CutPrefix(path, string(b)+"/"); ok && b != "" {
		path = rel
	}
	// Quotes keep a name with a space or an arrow in it from reading as part of the layout.
	return escape.Shell(path)
}

// effects lists what a plan does, and reports whether it left anything out.
func (p *Printer) effects(from base, effects []governor.Effect, remarks view.Remarks, limit int) (shortened bool) {
	if from != "" && len(effects) > 0 {
		p.Linef("%s %s", p.Paint(Faint, "in"), escape.Line(string(from)))
	}
	return p.list(from, effects, remarks, limit)
}

// LeftOut lists the operations that a reviewer leaves out.
func (p *Printer) LeftOut(roots []string, effects []governor.Effect, all bool) (shortened bool) {
	if len(effects) == 0 {
		return false
	}
	limit := maxEffects
	if all {
		limit = len(effects)
	}
	p.Linef("%s", p.Paint(Faint, "left out:"))
	return p.list(baseOf(roots, effects), effects, nil, limit)
}

func (p *Printer) list(from base, effects []governor.Effect, remarks view.Remarks, limit int) (shortened bool) {
	if len(effects) <= limit {
		for i, e := range effects {
			p.Linef("  %s %s", p.verb(e), p.effect(from, e, remarks[i]))
		}
		return false
	}
	groups := governor.GroupEffects(effects)
	shown := groups[:min(len(groups), maxGroups, limit/2)]
	grouped := remarksByGroup(remarks, effects, shown)
	for i, g := range shown {
		p.group(from, g, grouped[i], min(maxSamples, limit/len(shown)-1))
	}
	if rest := groups[len(shown):]; len(rest) > 0 {
		p.Linef("  … and in %s: %s", words.Count(len(rest), "more group"), view.Tally(rest))
	}
	p.Linef("  %s in all: %s", words.Count(len(effects), "operation"), view.Tally(groups))
	return true
}

// remarksByGroup gives each group its own remarks, by the indexes in its Ops.
func remarksByGroup(remarks view.Remarks, effects []governor.Effect, groups []governor.Group) []view.Remarks {
	grouped := make([]view.Remarks, len(groups))
	if len(remarks) == 0 { // as for most large plans, which are spared the index
		return grouped
	}
	for i, indexes := range view.IndexesIn(effects, groups) {
		grouped[i] = view.Remarks{}
		for j, index := range indexes {
			grouped[i][j] = remarks[index]
		}
	}
	return grouped
}

func (p *Printer) group(from base, g governor.Group, remarks view.Remarks, samples int) {
	if len(g.Ops) == 1 {
		p.Linef("  %s %s", p.verb(g.Ops[0]), p.effect(from, g.Ops[0], remarks[0]))
		return
	}
	p.Linef("  %s %s %s %s/  %s%s", p.verb(g.Ops[0]), words.Number(len(g.Ops)), view.Preposition(g), from.spell(g.Dir),
		p.Paint(Faint, "("+words.Amount(g.Files, g.Bytes)+")"), p.Paint(Red, view.Displaced(g)))
	for i, e := range g.Ops[:min(len(g.Ops), samples)] {
		p.Linef("%s%s", sampleIndent, p.effect(from, e, remarks[i]))
	}
	if len(g.Ops) > samples {
		p.Linef("%s%s", sampleIndent, p.Paint(Faint, "… and "+words.Number(len(g.Ops)-samples)+" more"))
	}
}

func (p *Printer) verb(e governor.Effect) string {
	style := Green
	switch e.Op {
	case governor.OpDelete:
		style = Red
	case governor.OpOverwrite:
		style = Yellow
	case governor.OpMove:
		style = Cyan
	}
	return p.Paint(style, e.Verb()) + strings.Repeat(" ", max(0, len(governor.OpOverwrite)-len(e.Verb())))
}

func (p *Printer) effect(from base, e governor.Effect, remark view.Remark) string {
	d := e.Describe(from.spell)
	slash := ""
	if e.Type == "dir" {
		slash = "/"
	}
	line, detail := d.Path+slash, d.Amount
	if d.Replaced != "" {
		detail += ", replacing " + d.Replaced
	}
	if d.Via != "" {
		detail += ", through the link " + d.Via
	}
	if d.To != "" {
		line = p.continued(line, " ", "→ "+d.To+slash)
	}
	line = p.continued(line, "  ", p.Paint(Faint, "("+detail+")"))
	if remark.Text == "" {
		return line
	}
	style := Yellow
	if remark.Reassuring {
		style = Faint
	}
	return p.continued(line, "  ", p.Paint(style, remark.Text))
}

// continued joins more to an effect's line, or puts it below if a terminal would wrap it.
func (p *Printer) continued(line, gap, more string) string {
	lastRow := strings.TrimPrefix(line[strings.LastIndexByte(line, '\n')+1:], sampleIndent)
	if p.IsTerminal() && p.height(sampleIndent+lastRow+gap+more) > 1 {
		gap = "\n" + sampleIndent
	}
	return line + gap + more
}
