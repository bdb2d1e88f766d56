package model

import (
	"cmp"
	"slices"

	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/operation"
	"github.com/filegov/filegov/internal/text/words"
)

// A Description is an effect in words, for a window to lay out. What does not apply is empty.
type Description struct {
	Verb          string
	Path, To, Via string
	Amount        string // "3 B", "30 files, 1.2 KiB", "link" or "3 B, same as a.txt"
	Replaced      string // the size of what goes to the trash to make way
}

// Verb names what the effect does. It is its Op, except that writing a new file is "create".
func (e Effect) Verb() string {
	if e.Op == OpOverwrite && !e.Replaces {
		return "create"
	}
	return string(e.Op)
}

// Describe puts the effect into words. Each path goes through spell, which should escape it.
func (e Effect) Describe(spell func(path string) string) Description {
	d := Description{Verb: e.Verb(), Path: spell(e.Path), Amount: words.Size(e.Bytes)}
	if e.To != "" {
		d.To = spell(e.To)
	}
	if e.Via != "" {
		d.Via = spell(e.Via)
	}
	if e.Replaces {
		d.Replaced = words.Size(e.ReplacedBytes)
	}
	switch {
	case e.Op == OpMkdir:
		d.Amount = "new folder"
	case e.Op == OpChmod:
		d.Amount = "mode, owner or attributes"
	case e.Type == "dir":
		d.Amount = words.Amount(e.Files, e.Bytes)
	case e.Type == "link", e.Type == "special":
		d.Amount = e.Type
	case e.SameAs != "":
		d.Amount += ", same as " + spell(e.SameAs)
	}
	return d
}

// String returns one line, as in "move a to b (1 B, replacing 13 B)".
func (d Description) String() string {
	if d.To == "" {
		return d.Verb + " " + d.Path + " (" + d.Amount + ")"
	}
	detail := d.Amount
	if d.Replaced != "" {
		detail += ", replacing " + d.Replaced
	}
	return d.Verb + " " + d.Path + " to " + d.To + " (" + detail + ")"
}

// A Group is the operations of one kind that happen in, or move into, one directory.
type Group struct {
	Op    OpKind
	Dir   string
	Ops   []Effect
	Files int
	Bytes int64
}

// Verb is the verb of its first and gravest effect.
func (g Group) Verb() string {
	if len(g.Ops) == 0 {
		return string(g.Op)
	}
	return g.Ops[0].Verb()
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
		k := key{e.Op, paths.Parent(cmp.Or(e.To, e.Path))}
		i, ok := index[k]
		if !ok {
			i = len(groups)
			index[k] = i
			groups = append(groups, Group{Op: k.op, Dir: k.dir})
		}
		g := &groups[i]
		g.Ops = append(g.Ops, e)
		g.Files += e.Files
		g.Bytes += e.Bytes
	}
	for _, g := range groups {
		slices.SortStableFunc(g.Ops, graverFirst)
	}
	slices.SortStableFunc(groups, func(a, b Group) int { return graverFirst(a.Ops[0], b.Ops[0]) })
	return groups
}

// graverFirst orders effects by how much a reviewer stands to lose by overlooking them.
func graverFirst(a, b Effect) int {
	switch {
	case a.Op != b.Op:
		return operation.Rank(a.Op) - operation.Rank(b.Op)
	case a.Replaces == b.Replaces:
		return 0
	case a.Replaces:
		return -1
	}
	return 1
}
