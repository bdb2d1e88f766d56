package trash

import (
	"slices"

	"github.com/filegov/filegov/internal/disk/paths"
)

// A family is a job and all its undos and redos, oldest first.
type family []*manifest

// A ref is one change of one job.
type ref struct {
	job   *manifest
	index int
}

// wholeJob stands for a job as such, beside its changes. It is reversed only by
// an undo that leaves none of them standing.
const wholeJob = -1

func (r ref) change() *change { return r.job.Changes[r.index] }

// sides splits the jobs that descend from token: those that went its way
// (itself, and each undo of an undo), and those that went back.
func (f family) sides(token Token) (along, against family) {
	sameWay := map[Token]bool{}
	for _, m := range f {
		if m.Token == token {
			sameWay[token], along = true, append(along, m)
		}
		for earlier := range m.Reverses {
			if way, related := sameWay[earlier]; related {
				if sameWay[m.Token] = !way; way {
					against = append(against, m)
				} else {
					along = append(along, m)
				}
				break
			}
		}
	}
	return along, against
}

// standing returns what an undo of token has to take back.
func (f family) standing(token Token) (refs []ref) {
	along, _ := f.sides(token)
	for _, m := range along {
		reversed := map[int]bool{}
		for _, later := range f {
			for _, index := range later.Reverses[m.Token] {
				reversed[index] = true
			}
		}
		for index := wholeJob; index < len(m.Changes); index++ {
			if !reversed[index] {
				refs = append(refs, ref{m, index})
			}
		}
	}
	return refs
}

// lastUndo returns the latest job that took token back, at path if that is not empty.
func (f family) lastUndo(token Token, path string) *manifest {
	_, against := f.sides(token)
	for _, m := range slices.Backward(against) {
		if path == "" || slices.ContainsFunc(m.Changes, func(c *change) bool { return !c.incidental() && c.overlaps(path) }) {
			return m
		}
	}
	return nil
}

// hasParts reports whether any undo has taken back only part of a job.
func (f family) hasParts() bool {
	return slices.ContainsFunc(f, func(m *manifest) bool { return m.Partial })
}

// scaffolding returns the directories that partial undos may have restored things into.
func (f family) scaffolding() map[string]bool {
	dirs := map[string]bool{}
	if !f.hasParts() {
		return dirs
	}
	for _, m := range f {
		for _, c := range m.Changes {
			if c.Parent && c.To != "" {
				dirs[string(c.To)] = true
			}
			if m.Partial {
				for dir := range paths.Ancestors(string(c.To)) {
					dirs[dir] = true
				}
			}
		}
	}
	return dirs
}

func (c *change) overlaps(path string) bool {
	return slices.ContainsFunc([]paths.Text{c.From, c.To}, func(end paths.Text) bool {
		return end != "" && (paths.Within(path, string(end)) || c.isDir() && paths.Within(string(end), path))
	})
}
