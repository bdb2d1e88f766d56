package view

import (
	"slices"

	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/paths"
)

// Net adds up effects that happened one after another, so that a file which was
// written forty times is listed once:
//
//	create a, overwrite a, overwrite a       is  create a
//	delete b, create b                       is  overwrite b
//	create tmp/, create tmp/x, delete tmp/   is  nothing
//
// Nothing is added up across a move, or across a change to a directory above:
// the same name may then mean another file. Those effects stay as they are.
func Net(effects []model.Effect) []model.Effect {
	s := sum{latest: map[string]int{}, replacedAt: map[string]int{}}
	for _, e := range effects {
		s.add(e)
	}
	return slices.DeleteFunc(s.list, func(e model.Effect) bool { return e.Op == "" })
}

type sum struct {
	list       []model.Effect // one that was cancelled is left zero
	latest     map[string]int // the index of the effect at a path that later ones may join
	replacedAt map[string]int // the length of list when all at or below a path last came or went
}

func (s *sum) add(e model.Effect) {
	if e.To != "" {
		s.list = append(s.list, e)
		s.cutOff(e.Path)
		s.cutOff(e.To)
		return
	}
	if dir := s.newDirAbove(e.Path); dir != nil {
		addToDir(dir, e)
		return
	}
	if earlier := s.at(e.Path); earlier != nil && join(earlier, e) {
		return
	}
	s.latest[e.Path] = len(s.list)
	if e.Op != model.OpChmod {
		s.replacedAt[e.Path] = len(s.list)
	}
	s.list = append(s.list, e)
}

// cutOff keeps later effects from joining any that is at, above or below path.
func (s *sum) cutOff(path string) {
	s.replacedAt[path] = len(s.list)
	for dir := range paths.Ancestors(path) {
		delete(s.latest, dir)
	}
}

// at returns the effect that a later one at path may join, or nil.
func (s *sum) at(path string) *model.Effect {
	i, ok := s.latest[path]
	if !ok || s.list[i].Op == "" || s.replacedAt[path] > i {
		return nil
	}
	for dir := range paths.Ancestors(path) {
		if s.replacedAt[dir] > i {
			return nil
		}
	}
	return &s.list[i]
}

func (s *sum) newDirAbove(path string) *model.Effect {
	for dir := range paths.Ancestors(path) {
		if e := s.at(dir); e != nil && e.Type == "dir" && isWrite(*e) && !e.Replaces {
			return e
		}
	}
	return nil
}

func isWrite(e model.Effect) bool { return e.Op == model.OpOverwrite || e.Op == model.OpRestore }

// addToDir counts an effect inside a new directory as part of that directory.
func addToDir(dir *model.Effect, e model.Effect) {
	switch {
	case e.Op == model.OpDelete:
		dir.Files = max(0, dir.Files-e.Files)
		dir.Bytes = max(0, dir.Bytes-e.Bytes)
	case isWrite(e):
		dir.Bytes = max(0, dir.Bytes+e.Bytes-e.ReplacedBytes)
		if !e.Replaces {
			dir.Files += e.Files
		}
	}
}

// join makes earlier the sum of two effects at one path, and reports whether they have one.
func join(earlier *model.Effect, later model.Effect) bool {
	switch {
	case earlier.Type != later.Type:
		return false
	case later.Op == model.OpChmod:
		return earlier.Op != model.OpDelete
	case later.Op == model.OpDelete && isWrite(*earlier) && !earlier.Replaces:
		later = model.Effect{}
	case later.Type == "dir":
		return false
	case later.Op == model.OpDelete && isWrite(*earlier):
		later.Bytes = earlier.ReplacedBytes
	case isWrite(later) && isWrite(*earlier):
		later.Replaces = earlier.Replaces
		later.ReplacedBytes = earlier.ReplacedBytes
	case isWrite(later) && earlier.Op == model.OpDelete:
		later.Replaces = true
		later.ReplacedBytes = earlier.Bytes
	case earlier.Op != model.OpChmod:
		return false
	}
	*earlier = later
	return true
}
