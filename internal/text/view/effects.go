package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/text/escape"
	"github.com/filegov/filegov/internal/text/words"
)

// FromRoot returns a function that spells a path from the only one of roots, or in full if there are several.
func FromRoot(roots []string) func(path string) string {
	return func(path string) string {
		if len(roots) == 1 {
			rel, _ := paths.Rel(roots[0], path)
			path = cmp.Or(rel, path)
		}
		return escape.Line(path)
	}
}

// Loss says what a call would lose by one effect. So an overwrite gives the size of the old content.
func Loss(e model.Effect) string {
	d := e.Describe(escape.Line)
	switch {
	case d.To != "" && e.Replaces:
		return fmt.Sprintf("%s %s to %s, replacing what is there (%s)", d.Verb, d.Path, d.To, words.Amount(1, e.ReplacedBytes))
	case d.To != "":
		return fmt.Sprintf("%s %s to %s (%s)", d.Verb, d.Path, d.To, words.Amount(e.Files, e.Bytes))
	case e.Replaces:
		return fmt.Sprintf("%s %s (%s)", d.Verb, d.Path, words.Amount(e.Files, e.ReplacedBytes))
	case e.Op == model.OpDelete:
		return fmt.Sprintf("%s %s (%s)", d.Verb, d.Path, words.Amount(e.Files, e.Bytes))
	}
	return d.Verb + " " + d.Path
}

// LogSummary is the summary in audit records and piped tables, as in "delete 2, move 40
// (42 files, 9 B)". Scripts read it, so it keeps its form whatever Request.Summary says.
func LogSummary(req model.Request) string {
	if req.RunByHost {
		return req.Summary()
	}
	if len(req.Ops) == 1 {
		d := req.Ops[0].Describe(FromRoot(req.Roots))
		d.Verb = string(req.Ops[0].Op)
		if req.Ops[0].Type != "dir" {
			d.Amount = words.Size(req.Ops[0].Bytes)
		}
		return d.String()
	}
	groups := model.GroupEffects(req.Ops)
	counts, amount := tally(groups, func(e model.Effect) string { return string(e.Op) })
	return counts + " (" + amount + Displaced(groups...) + ")"
}

// Tally counts the operations of each verb, as in "delete 1, move 50 (59 files, 59 B), replacing 1 file".
func Tally(groups []model.Group) string {
	counts, amount := tally(groups, model.Effect.Verb)
	return counts + " (" + amount + ")" + Displaced(groups...)
}

// IndexesIn returns, for each of groups, where its effects are in ops, from which it was made.
func IndexesIn(ops []model.Effect, groups []model.Group) [][]int {
	type key struct {
		op       model.OpKind
		path, to string
		replaces bool // a group puts these first, so twins keep their order only if they agree in it
	}
	places := make(map[key][]int, len(ops))
	for i, e := range ops {
		k := key{e.Op, e.Path, e.To, e.Replaces}
		places[k] = append(places[k], i)
	}
	indexes := make([][]int, len(groups))
	for i, g := range groups {
		indexes[i] = make([]int, len(g.Ops))
		for j, e := range g.Ops {
			k := key{e.Op, e.Path, e.To, e.Replaces}
			indexes[i][j] = places[k][0]
			places[k] = places[k][1:]
		}
	}
	return indexes
}

func tally(groups []model.Group, verbOf func(model.Effect) string) (counts, amount string) {
	var verbs []string
	var total model.Group
	count := map[string]int{}
	for _, g := range groups {
		total.Files += g.Files
		total.Bytes += g.Bytes
		for _, e := range g.Ops {
			verb := verbOf(e)
			if !slices.Contains(verbs, verb) {
				verbs = append(verbs, verb)
			}
			count[verb]++
		}
	}
	for i, verb := range verbs {
		verbs[i] += " " + words.Number(count[verb])
	}
	return strings.Join(verbs, ", "), words.Amount(total.Files, total.Bytes)
}

// Displaced points out the files that go to the trash because something is moved or
// copied onto them, which a sample of a group may not show: ", replacing 2 files", or "".
func Displaced(groups ...model.Group) string {
	n := 0
	for _, g := range groups {
		for _, e := range g.Ops {
			if e.To != "" && e.Replaces {
				n++
			}
		}
	}
	if n == 0 {
		return ""
	}
	return ", replacing " + words.Count(n, "file")
}

// Preposition joins a group's count to its directory.
func Preposition(g model.Group) string {
	if g.Ops[0].To != "" {
		return "into"
	}
	return "in"
}
