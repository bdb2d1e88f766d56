package model

import (
	"cmp"
	"slices"
	"strings"

	"github.com/clipperhouse/displaywidth"

	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/text/escape"
	"github.com/filegov/filegov/internal/text/secrets"
	"github.com/filegov/filegov/internal/text/words"
)

const (
	maxCommand = 80 // columns of a command in a summary
	maxPath    = 40 // and of each path, where there are several
)

// Summary says what the request does in one short line that is safe to print, such as
// "delete build (30 files, 1.2 KiB)" or "move a.jpg and 39 more into Photos/ (40 files, 9 MiB)".
func (req Request) Summary() string {
	switch {
	case req.RunByHost:
		return "run " + req.command(maxCommand)
	case len(req.Ops) == 1:
		return req.Ops[0].Describe(req.shorten).String()
	}
	return req.phrases(req.batches(), maxPath, false) + " (" + total(req.Ops) + ")"
}

// SummaryWithin is Summary in at most so many columns. Sizes give way first,
// then directories, so that the names and the destination are the last to go.
func (req Request) SummaryWithin(columns int) string {
	if req.RunByHost {
		return "run " + req.command(min(maxCommand, columns-len("run ")))
	}
	line := req.Summary()
	if displaywidth.String(line) <= columns {
		return line
	}
	batches := req.batches()
	// A name that is cut to less than this says less than a count and a folder do.
	const readable, narrowest = 14, 8
	for _, try := range []struct {
		terse bool
		least int
	}{{false, readable}, {true, narrowest}} {
		for width := max(columns, try.least); width >= try.least; width-- {
			line = req.phrases(batches, width, try.terse)
			if displaywidth.String(line) <= columns {
				return line
			}
		}
	}
	return displaywidth.TruncateString(line, columns, "…")
}

func (req Request) command(columns int) string {
	command, _ := secrets.Mask(req.ExactContent)
	return displaywidth.TruncateString(escape.Line(command), columns, "…")
}

// A batch is all the effects of a request that have one verb.
type batch struct {
	first, last Effect
	count       int
	dir         string // the deepest that holds them all, or all their destinations
}

func (req Request) batches() []batch {
	var batches []batch
	for _, e := range req.Ops {
		dir := paths.Parent(cmp.Or(e.To, e.Path))
		i := slices.IndexFunc(batches, func(b batch) bool { return b.first.Verb() == e.Verb() })
		if i < 0 {
			i = len(batches)
			batches = append(batches, batch{first: e, dir: dir})
		}
		b := &batches[i]
		b.last = e
		b.count++
		for len(b.dir) > 1 && !paths.Within(b.dir, dir) {
			b.dir = paths.Parent(b.dir)
		}
	}
	slices.SortStableFunc(batches, func(a, b batch) int { return graverFirst(a.first, b.first) })
	return batches
}

// phrases words each batch, with no path wider than width. If terse, several effects are only counted.
func (req Request) phrases(batches []batch, width int, terse bool) string {
	var phrases []string
	for _, b := range batches {
		phrases = append(phrases, req.phrase(b, width, terse))
	}
	return cmp.Or(strings.Join(phrases, ", "), "change nothing")
}

func (req Request) phrase(b batch, width int, terse bool) string {
	spell := func(path string) string { return words.FitPath(req.shorten(path), width) }
	if b.count == 1 {
		phrase := b.first.Verb() + " " + spell(b.first.Path)
		switch to := b.first.To; {
		case to == "":
			return phrase
		case spell(to) != req.shorten(to) && name(to) == name(b.first.Path): // the name need not be said twice
			return phrase + " into " + spell(b.dir) + "/"
		default:
			return phrase + " to " + spell(to)
		}
	}
	where := ""
	if len(b.dir) > 1 && !slices.Contains(req.Roots, b.dir) {
		where = " " + preposition(b.first) + " " + spell(b.dir) + "/"
		spell = func(path string) string { return words.FitPath(escape.Line(name(path)), width) }
	}
	if terse {
		return b.first.Verb() + " " + words.Number(b.count) + where
	}
	rest := words.Number(b.count-1) + " more"
	if b.count == 2 {
		rest = spell(b.last.Path)
	}
	return b.first.Verb() + " " + spell(b.first.Path) + " and " + rest + where
}

func name(path string) string {
	_, name := paths.Split(path)
	return name
}

func preposition(e Effect) string {
	if e.To != "" {
		return "into"
	}
	return "in"
}

// total adds up effects. It tells of the files that are pushed into the trash
// at a destination, which the effects' own counts leave out.
func total(effects []Effect) string {
	var files, displaced int
	var bytes int64
	for _, e := range effects {
		files += e.Files
		bytes += e.Bytes
		if e.To != "" && e.Replaces {
			displaced++
		}
	}
	if displaced == 0 {
		return words.Amount(files, bytes)
	}
	return words.Amount(files, bytes) + ", replacing " + words.Count(displaced, "file")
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
