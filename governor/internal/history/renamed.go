package history

import (
	"slices"

	"github.com/filegov/filegov/governor/internal/ledger"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/paths"
)

// otherNames returns the paths that have to go back along with named.
//
// To the trash, a request that both moves and edits a file deletes it under one name
// and creates it under another. Undoing only one of those could leave it under neither.
func otherNames(req *ledger.Stored, named []string) (others []string) {
	ops := req.Preview.Ops
	if len(named) == 0 || req.Observed || !slices.ContainsFunc(ops, isEdit) {
		return nil
	}
	var wanted paths.Set
	wanted.Add(named...)
	forwards, backwards := journeysOf(ops), journeysBackOf(ops)
	for i, e := range ops {
		if !isEdit(e) {
			continue
		}
		first, last := backwards.endOf(e.Path, len(ops)-1-i), forwards.endOf(e.Path, i)
		if first != "" && last != "" && wanted.Covers(first) != wanted.Covers(last) {
			others = append(others, first, last)
		}
	}
	return others
}

func isEdit(e model.Effect) bool { return e.Op == model.OpOverwrite && e.Replaces }

// journeys follows files through a plan. Each operation has two turns: in the
// first, what is at its destination makes way, and in the second it acts.
type journeys struct{ moves paths.Moves[fate] }

type fate bool

const ended, moved fate = true, false

func journeysOf(ops []model.Effect) (j journeys) {
	for i, e := range ops {
		if e.To != "" {
			j.moves.Add(2*i+1, e.To, e.To, ended)
		}
		switch e.Op {
		case model.OpDelete:
			j.moves.Add(2*i+2, e.Path, e.Path, ended)
		case model.OpMove:
			j.moves.Add(2*i+2, e.Path, e.To, moved)
		}
	}
	return j
}

// journeysBackOf plays ops from last to first. A journey ends where they created the file.
func journeysBackOf(ops []model.Effect) journeys {
	back := make([]model.Effect, 0, len(ops))
	for _, e := range slices.Backward(ops) {
		switch {
		case e.Op == model.OpMove:
			e.Path, e.To = e.To, e.Path
		case e.Op == model.OpCopy:
			e = model.Effect{Op: model.OpDelete, Path: e.To}
		case !isEdit(e):
			e = model.Effect{Op: model.OpDelete, Path: e.Path}
		}
		back = append(back, e)
	}
	return journeysOf(back)
}

// endOf returns where the file that is at path before the operation at index ends up, or "" if it is gone.
func (j *journeys) endOf(path string, index int) string {
	for hop := range j.moves.Follow(path, 2*index) {
		if hop.Note == ended {
			return ""
		}
		path = hop.Path
	}
	return path
}
