package checkpoint

import (
	"slices"
	"strings"

	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/paths"
)

// An Index is the state of one root.
type Index struct {
	Root string
	// Top is the root's own entry.
	Top *Entry
	// taken is when the last whole scan that changed the index began.
	taken int64
	// scratch is a digest of the patterns that its entries were matched against.
	scratch uint64
}

// At returns the entry at a real path, or nil. x may be nil.
func (x *Index) At(path string) *Entry {
	if x == nil {
		return nil
	}
	rel, within := paths.Rel(x.Root, path)
	if !within {
		return nil
	}
	return x.Top.Find(rel)
}

// Holds reports whether all at and below path could be brought back. Scratch
// does not count, since nothing is promised for it.
func (x *Index) Holds(path string) bool {
	e := x.At(path)
	return e != nil && !e.holds(func(e *Entry) bool { return e.Gap != "" && e.Gap != model.GapScratch })
}

// MadeBy reports whether all at and below path was created by the run that
// maker names, and changed by nobody else.
func (x *Index) MadeBy(maker, path string) bool {
	e := x.At(path)
	return e != nil && maker != "" && !e.holds(func(e *Entry) bool { return e.maker != maker })
}

// HoldsMoved reports whether something at or below path was moved there.
func (x *Index) HoldsMoved(path string) bool {
	return x.At(path).holds(func(e *Entry) bool { return e.is(moved) })
}

// WithHardLinks returns the paths, and the other names that their files have in
// the root. A write under one name changes them all.
func (x *Index) WithHardLinks(named []string) []string {
	files := map[uint64]*Entry{}
	for _, path := range named {
		if e := x.At(path); e.IsFile() {
			files[e.Inode] = e
		}
	}
	isOtherName := func(e *Entry) bool {
		file := files[e.Inode]
		return file != nil && file != e && file.Born == e.Born
	}
	if len(files) == 0 || !x.Top.holds(isOtherName) { // as a rule, so no path need be spelt out
		return named
	}
	all := slices.Clone(named)
	for path, e := range x.Top.Paths(x.Root) {
		if isOtherName(e) {
			all = append(all, path)
		}
	}
	return all
}

// Coverage sums up what the index holds and what it leaves out.
func (x *Index) Coverage() model.Coverage {
	c := model.Coverage{Root: x.Root, LeftOut: []model.Gap{}}
	for path, e := range x.Top.Paths(x.Root) {
		switch {
		case e.Gap != "":
			c.LeftOut = append(c.LeftOut, model.Gap{Path: path, Reason: e.Gap, Bytes: e.Size})
		case !e.IsDir():
			c.Files++
			c.Bytes += e.Size
		}
	}
	slices.SortFunc(c.LeftOut, func(a, b model.Gap) int { return strings.Compare(a.Path, b.Path) })
	return c
}
