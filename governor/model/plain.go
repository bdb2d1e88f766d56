package model

import (
	"fmt"
	"slices"
	"strings"

	"github.com/filegov/filegov/internal/text/escape"
	"github.com/filegov/filegov/internal/text/words"
)

// How much of a review String shows.
const (
	plainOps       = 20
	plainSamples   = 3
	plainWarnings  = 10
	plainDiffLines = 200
)

// String lays the review out as plain text that is safe to print: effects
// first, then diffs and warnings, and last the agent's own reason.
func (r Review) String() string {
	lines := []string{fmt.Sprintf("%s from %s: %s", r.ID, escape.Line(r.Scope.Agent), r.Summary())}
	if len(r.Roots) > 0 {
		lines = append(lines, "in "+escape.Line(strings.Join(r.Roots, ", ")))
	}
	if r.ExactContent != "" {
		lines = append(lines, "command: "+escape.Line(r.ExactContent))
	}
	shortened := r.OmittedDiffs > 0
	section := func(items []string, limit int, noun string) {
		lines = append(lines, items[:min(len(items), limit)]...)
		if len(items) > limit {
			lines = append(lines, fmt.Sprintf("  … %s in all", words.Count(len(items), noun)))
			shortened = true
		}
	}
	var effects, diffs, warnings []string
	if len(r.Ops) > plainOps {
		for _, g := range GroupEffects(r.Ops) {
			effects = append(effects, r.describeGroup(g))
		}
		shortened = true
	} else {
		for _, e := range r.Ops {
			effects = append(effects, "  "+e.Describe(r.shorten).String())
		}
	}
	for _, d := range r.Diffs {
		diffs = append(diffs, strings.TrimSpace("--- "+r.shorten(d.Path)+" "+d.Note))
		diffs = slices.AppendSeq(diffs, strings.FieldsFuncSeq(d.Text, func(r rune) bool { return r == '\n' }))
	}
	for _, w := range r.Warnings {
		warnings = append(warnings, "warning: "+w.Message)
	}
	section(effects, plainOps, "group")
	section(diffs, plainDiffLines, "diff line")
	section(warnings, plainWarnings, "warning")
	if r.Reason != "" {
		lines = append(lines, "the agent's reason: "+escape.Line(r.Reason))
	}
	if shortened {
		lines = append(lines, fmt.Sprintf("to see all %s: files show --all %.10s", words.Count(len(r.Ops), "operation"), r.ID))
	}
	return strings.Join(lines, "\n")
}

func (req Request) describeGroup(g Group) string {
	if len(g.Ops) == 1 {
		return "  " + g.Ops[0].Describe(req.shorten).String()
	}
	text := fmt.Sprintf("  %s %s %s %s/ (%s), such as", g.Verb(), words.Number(len(g.Ops)), preposition(g.Ops[0]), req.shorten(g.Dir), total(g.Ops))
	for _, e := range g.Ops[:min(len(g.Ops), plainSamples)] {
		text += "\n    " + e.Describe(req.shorten).String()
	}
	return text
}
