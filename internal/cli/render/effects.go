package render

import (
	"fmt"
	"strings"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/text/escape"
	"github.com/filegov/filegov/internal/text/words"
)

// How much of a plan is shown unless all of it is asked for.
const (
	maxEffects = 20
	maxGroups  = 8
	maxSamples = 3 // of each group
)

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
func (p *Printer) effects(from base, effects []governor.Effect, limit int) (shortened bool) {
	if from != "" && len(effects) > 0 {
		p.Linef("%s %s", p.Paint(Faint, "in"), escape.Line(string(from)))
	}
	if len(effects) <= limit {
		for _, e := range effects {
			p.Linef("  %s %s", p.verb(e.Op, verbOf(e)), p.effect(from, e))
		}
		return false
	}
	groups := governor.GroupEffects(effects)
	shown := groups[:min(len(groups), maxGroups, limit/2)]
	for _, g := range shown {
		p.group(from, g, min(maxSamples, limit/len(shown)-1))
	}
	if rest := groups[len(shown):]; len(rest) > 0 {
		p.Linef("  … and in %s: %s", words.Count(len(rest), "more group"), tally(rest))
	}
	p.Linef("  %s in all: %s", words.Count(len(effects), "operation"), tally(groups))
	return true
}

func (p *Printer) group(from base, g governor.Group, samples int) {
	if len(g.Ops) == 1 {
		p.Linef("  %s %s", p.verb(g.Op, verbOf(g.Ops[0])), p.effect(from, g.Ops[0]))
		return
	}
	where := "in"
	if g.Op == governor.OpMove {
		where = "into"
	}
	p.Linef("  %s %s %s %s/  %s%s", p.verb(g.Op, string(g.Op)), words.Number(len(g.Ops)), where, from.spell(g.Dir),
		p.Paint(Faint, "("+words.Amount(g.Files, g.Bytes)+")"), p.Paint(Red, replacing(g)))
	for _, e := range g.Ops[:min(len(g.Ops), samples)] {
		p.Linef("              %s", p.effect(from, e))
	}
	if len(g.Ops) > samples {
		p.Linef("              %s", p.Paint(Faint, "… and "+words.Number(len(g.Ops)-samples)+" more"))
	}
}

// replacing points out the moves that send a file to the trash, which a sample may not show.
func replacing(groups ...governor.Group) string {
	n := 0
	for _, g := range groups {
		for _, e := range g.Ops {
			if e.Op == governor.OpMove && e.Replaces {
				n++
			}
		}
	}
	if n == 0 {
		return ""
	}
	return ", replacing " + words.Count(n, "file")
}

// tally counts the operations of each kind. Groups of one kind are adjacent.
func tally(groups []governor.Group) string {
	var kinds []string
	var ops, files int
	var bytes int64
	for i, g := range groups {
		ops, files, bytes = ops+len(g.Ops), files+g.Files, bytes+g.Bytes
		if i == len(groups)-1 || groups[i+1].Op != g.Op {
			kinds, ops = append(kinds, string(g.Op)+" "+words.Number(ops)), 0
		}
	}
	return fmt.Sprintf("%s (%s)%s", strings.Join(kinds, ", "), words.Amount(files, bytes), replacing(groups...))
}

func verbOf(e governor.Effect) string {
	if e.Op == governor.OpOverwrite && !e.Replaces {
		return "create"
	}
	return string(e.Op)
}

func (p *Printer) verb(op governor.OpKind, word string) string {
	style := Green
	switch op {
	case governor.OpDelete:
		style = Red
	case governor.OpOverwrite:
		style = Yellow
	case governor.OpMove:
		style = Cyan
	}
	return p.Paint(style, word) + strings.Repeat(" ", max(0, len(governor.OpOverwrite)-len(word)))
}

func (p *Printer) effect(from base, e governor.Effect) string {
	detail, slash := words.Size(e.Bytes), ""
	switch e.Type {
	case "dir":
		detail, slash = words.Amount(e.Files, e.Bytes), "/"
	case "link", "special":
		detail = e.Type
	}
	line := from.spell(e.Path) + slash
	if e.To != "" {
		line += " → " + from.spell(e.To) + slash
	}
	if e.Replaces {
		detail += ", replacing " + words.Size(e.ReplacedBytes)
	}
	if e.Via != "" {
		detail += ", through the link " + from.spell(e.Via)
	}
	return line + "  " + p.Paint(Faint, "("+detail+")")
}
