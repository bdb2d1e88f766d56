package model

import (
	"cmp"
	"iter"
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
	return req.phrases(req.batches(), fit{width: maxPath}) + " (" + total(req.Ops) + ")"
}

// SummaryWithin is Summary in at most so many columns. Sizes give way first, then
// directories. Then operations are counted instead of named, the gravest last.
func (req Request) SummaryWithin(columns int) string {
	if req.RunByHost {
		return "run " + req.command(min(maxCommand, columns-len("run ")))
	}
	line := req.Summary()
	if displaywidth.String(line) <= columns {
		return line
	}
	batches := req.batches()
	for f := range fits(len(batches), columns) {
		line = req.phrases(batches, f)
		if displaywidth.String(line) <= columns {
			return line
		}
	}
	// Not even the counts fit, so whole verbs go.
	for n := len(batches) - 1; n > 0; n-- {
		line = req.phrases(batches[:n], fit{counted: n, brief: true}) + ", …"
		if displaywidth.String(line) <= columns {
			break
		}
	}
	return displaywidth.TruncateString(line, columns, "…")
}

// A fit is one way to shorten a summary.
type fit struct {
	width   int // of each path, at most
	counted int // how many of the last batches name no file
	// brief writes "+3" for "and 3 more". It leaves out the folder of a batch that is counted, and
	// the destination of a single effect.
	brief bool
}

// fits yields the ways to shorten a summary of so many batches, those that say most first.
func fits(batches, columns int) iter.Seq[fit] {
	// A name that is cut to less than this says less than a count and a folder do.
	readable := 14
	if batches == 1 {
		readable = 10 // here it is all that tells one request from another
	}
	return func(yield func(fit) bool) {
		for counted := range batches + 1 {
			for _, brief := range []bool{false, true} {
				for width := max(columns, readable); width >= readable; width-- {
					if !yield(fit{width, counted, brief}) {
						return
					}
				}
			}
		}
	}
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

// phrases words each batch.
func (req Request) phrases(batches []batch, f fit) string {
	var phrases []string
	for i, b := range batches {
		switch {
		case i >= len(batches)-f.counted:
			phrases = append(phrases, req.countedPhrase(b, f))
		case b.count == 1:
			phrases = append(phrases, req.phraseOfOne(b, f))
		default:
			phrases = append(phrases, req.phraseOfSeveral(b, f))
		}
	}
	return cmp.Or(strings.Join(phrases, ", "), "change nothing")
}

func (req Request) countedPhrase(b batch, f fit) string {
	phrase := b.first.Verb() + " " + words.Number(b.count)
	if f.brief {
		return phrase
	}
	return phrase + req.where(b, f)
}

func (req Request) phraseOfOne(b batch, f fit) string {
	spell := func(path string) string { return words.FitPath(req.shorten(path), f.width) }
	phrase := b.first.Verb() + " " + spell(b.first.Path)
	switch to := b.first.To; {
	case to == "" || f.brief:
		return phrase
	case spell(to) != req.shorten(to) && name(to) == name(b.first.Path): // the name need not be said twice
		return phrase + " into " + spell(b.dir) + "/"
	default:
		return phrase + " to " + spell(to)
	}
}

func (req Request) phraseOfSeveral(b batch, f fit) string {
	where := req.where(b, f)
	spell := func(path string) string {
		if where == "" {
			return words.FitPath(req.shorten(path), f.width)
		}
		return words.FitPath(escape.Line(name(path)), f.width)
	}
	rest := " and " + words.Number(b.count-1) + " more"
	if f.brief {
		rest = " +" + words.Number(b.count-1)
	} else if b.count == 2 {
		rest = " and " + spell(b.last.Path)
	}
	return b.first.Verb() + " " + spell(b.first.Path) + rest + where
}

// where names the batch's folder, as in " into Photos/", unless that is a root.
func (req Request) where(b batch, f fit) string {
	if len(b.dir) <= 1 || slices.Contains(req.Roots, b.dir) {
		return ""
	}
	return " " + preposition(b.first) + " " + words.FitPath(req.shorten(b.dir), f.width) + "/"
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
