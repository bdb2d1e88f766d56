package simulate

import (
	"fmt"

	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/failure"
)

// departures finds the step that took a path away. Only a refusal needs that, so
// it reads the effects when one asks.
type departures struct {
	// operations has the index in the written plan of each effect so far.
	operations []int
	latest     map[string]int // the effect that last deleted or moved each path
	read       int            // how many effects that covers
}

// find returns the latest effect that took away path or a directory above it, or -1.
func (d *departures) find(effects []model.Effect, path string) int {
	if d.latest == nil {
		d.latest = map[string]int{}
	}
	for ; d.read < len(d.operations); d.read++ {
		if e := effects[d.read]; e.Op == model.OpDelete || e.Op == model.OpMove {
			d.latest[e.Path] = d.read
		}
	}
	found := -1
	if i, ok := d.latest[path]; ok {
		found = i
	}
	for dir := range paths.Ancestors(path) {
		if i, ok := d.latest[dir]; ok {
			found = max(found, i)
		}
	}
	return found
}

// errMissing says why nothing is at path.
func (s *Simulation) errMissing(path string) error {
	i := s.departures.find(s.Effects, path)
	if i < 0 || s.mode == assessing {
		return failure.Missing(path, s.tree.LookAlike(path))
	}
	earlier := s.Effects[i]
	operation := s.departures.operations[i] + 1
	what := "it"
	if earlier.Path != path {
		what = fmt.Sprintf("%q", earlier.Path)
	}
	e := failure.New(model.CodeMissing, "leave it out of one of the two operations, or change their order",
		"%q is gone by then: operation %d deletes %s", path, operation, what)
	if earlier.Op == model.OpMove {
		e = failure.New(model.CodeMissing, "name it by its new path, leave it out of one of the two operations, or change their order",
			"%q is gone by then: operation %d moves %s to %q", path, operation, what, earlier.To)
	}
	e.Problems = []model.Problem{{Path: path, Code: e.Code, Message: e.Message}}
	return e
}
