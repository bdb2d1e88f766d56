package model

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/text/escape"
	"github.com/filegov/filegov/internal/text/secrets"
	"github.com/filegov/filegov/internal/text/words"
)

// A Group is the operations of one kind that happen in, or move into, one directory.
type Group struct {
	Op    OpKind
	Dir   string
	Ops   []Effect
	Files int
	Bytes int64
}

// GroupEffects gathers effects for showing a large plan: deletes, then
// overwrites, then the rest, and of each kind first what replaces a file.
func GroupEffects(effects []Effect) []Group {
	type key struct {
		op  OpKind
		dir string
	}
	var groups []Group
	index := map[key]int{}
	for _, e := range effects {
		k := key{e.Op, paths.Parent(e.Path)}
		if e.To != "" {
			k.dir = paths.Parent(e.To)
		}
		i, ok := index[k]
		if !ok {
			i, index[k], groups = len(groups), len(groups), append(groups, Group{Op: k.op, Dir: k.dir})
		}
		g := &groups[i]
		g.Ops, g.Files, g.Bytes = append(g.Ops, e), g.Files+e.Files, g.Bytes+e.Bytes
	}
	order := []OpKind{OpDelete, OpOverwrite, OpRestore, OpMove}
	harmless := func(e Effect) int {
		if e.Replaces {
			return 0
		}
		return 1
	}
	for _, g := range groups {
		slices.SortStableFunc(g.Ops, func(a, b Effect) int { return harmless(a) - harmless(b) })
	}
	slices.SortStableFunc(groups, func(a, b Group) int {
		return cmp.Or(slices.Index(order, a.Op)-slices.Index(order, b.Op), harmless(a.Ops[0])-harmless(b.Ops[0]))
	})
	return groups
}

// Summary says what the request does in one short line that is safe to print,
// such as "delete build (30 files, 1.2 KiB)" or "delete 2, move 40 (42 files, 9 MiB)".
func (req Request) Summary() string {
	if req.RunByHost {
		command, _ := secrets.Mask(req.ExactContent)
		if runes := []rune(command); len(runes) > 80 {
			command = string(runes[:79]) + "…"
		}
		return "run " + escape.Line(command)
	}
	if len(req.Ops) == 1 {
		return req.describe(req.Ops[0])
	}
	var parts []string
	var total Effect
	for _, kind := range []OpKind{OpDelete, OpOverwrite, OpMove} {
		n := 0
		for _, e := range req.Ops {
			if e.Op == kind {
				n, total.Files, total.Bytes = n+1, total.Files+e.Files, total.Bytes+e.Bytes
			}
		}
		if n > 0 {
			parts = append(parts, fmt.Sprintf("%s %s", kind, words.Number(n)))
		}
	}
	return fmt.Sprintf("%s (%s, %s%s)", strings.Join(parts, ", "), words.Count(total.Files, "file"), words.Size(total.Bytes), replacing(req.Ops))
}

func (e Effect) displaces() bool { return e.Op == OpMove && e.Replaces }

// replacing tells of the files that moves send to the trash, which their own counts leave out.
func replacing(effects []Effect) string {
	n := 0
	for _, e := range effects {
		if e.displaces() {
			n++
		}
	}
	if n == 0 {
		return ""
	}
	return ", replacing " + words.Count(n, "file")
}

func (req Request) describe(e Effect) string {
	line := string(e.Op) + " " + req.shorten(e.Path)
	if e.To != "" {
		line += " to " + req.shorten(e.To)
	}
	switch {
	case e.Type == "dir":
		return fmt.Sprintf("%s (%s, %s%s)", line, words.Count(e.Files, "file"), words.Size(e.Bytes), replacing([]Effect{e}))
	case e.displaces():
		return fmt.Sprintf("%s (%s, replacing %s)", line, words.Size(e.Bytes), words.Size(e.ReplacedBytes))
	}
	return fmt.Sprintf("%s (%s)", line, words.Size(e.Bytes))
}

// shorten spells a path from the request's root, if it has only one.
func (req Request) shorten(path string) string {
	if len(req.Roots) == 1 {
		if rel, _ := paths.Rel(req.Roots[0], path); rel != "" {
			path = rel
		}
	}
	return escape.Line(path)
}

func (req Request) describeGroup(g Group) string {
	if len(g.Ops) == 1 {
		return "  " + req.describe(g.Ops[0])
	}
	text := fmt.Sprintf("  %s %s in %s/ (%s, %s%s), such as", g.Op, words.Number(len(g.Ops)), req.shorten(g.Dir), words.Count(g.Files, "file"), words.Size(g.Bytes), replacing(g.Ops))
	for _, e := range g.Ops[:min(len(g.Ops), plainSamples)] {
		text += "\n    " + req.describe(e)
	}
	return text
}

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
		if lines = append(lines, items[:min(len(items), limit)]...); len(items) > limit {
			lines, shortened = append(lines, fmt.Sprintf("  … %s in all", words.Count(len(items), noun))), true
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
			effects = append(effects, "  "+r.describe(e))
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
