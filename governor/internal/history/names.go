package history

import (
	"maps"
	"slices"

	"github.com/filegov/filegov/governor/internal/effects"
	"github.com/filegov/filegov/governor/internal/ledger"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/paths"
)

// A nameSet holds the names that some files go by, each with the path that a
// person typed for it. Its lookups do not depend on how many there are.
type nameSet struct {
	typed map[string]string
	below map[string]map[string]bool // the names below each directory
}

func newNameSet() *nameSet {
	return &nameSet{typed: map[string]string{}, below: map[string]map[string]bool{}}
}

func (s *nameSet) add(name, typed string) {
	if s.typed[name] != "" {
		return
	}
	s.typed[name] = typed
	for dir := range paths.Ancestors(name) {
		if s.below[dir] == nil {
			s.below[dir] = map[string]bool{}
		}
		s.below[dir][name] = true
	}
}

func (s *nameSet) remove(name string) {
	delete(s.typed, name)
	for dir := range paths.Ancestors(name) {
		delete(s.below[dir], name)
	}
}

// within returns the names that are path or lie below it.
func (s *nameSet) within(path string) []string {
	found := slices.Collect(maps.Keys(s.below[path]))
	if s.typed[path] != "" {
		found = append(found, path)
	}
	return found
}

// above returns the names of directories that hold path.
func (s *nameSet) above(path string) (found []string) {
	for dir := range paths.Ancestors(path) {
		if s.typed[dir] != "" {
			found = append(found, dir)
		}
	}
	return found
}

// touchedBy returns the names at, above or below something that ops change, each with its typed path.
func (s *nameSet) touchedBy(ops []model.Effect) map[string]string {
	touched := map[string]string{}
	for _, e := range ops {
		for _, path := range effects.ChangedPaths(e) {
			for _, name := range append(s.within(path), s.above(path)...) {
				touched[name] = s.typed[name]
			}
		}
	}
	return touched
}

// addNewNames adds the places that ops move the named files, or anything in them, to.
func (s *nameSet) addNewNames(ops []model.Effect) {
	for _, e := range ops {
		if e.Op != model.OpMove {
			continue
		}
		for _, name := range s.within(e.Path) {
			s.add(e.To+name[len(e.Path):], s.typed[name])
		}
		if holders := s.above(e.Path); holders != nil && s.above(e.To) == nil {
			s.add(e.To, s.typed[holders[0]])
		}
	}
}

// follow renames the files as ops move them, and drops those that ops delete or replace.
func (s *nameSet) follow(ops []model.Effect) {
	journeys := journeysOf(ops)
	touched := s.touchedBy(ops)
	for name := range touched {
		s.remove(name)
	}
	for _, was := range slices.Sorted(maps.Keys(touched)) {
		if name := journeys.endOf(was, 0); name != "" {
			s.add(name, touched[was])
		}
	}
}

// namedPaths are the paths that a person asked about.
type namedPaths struct {
	typed []string
	today *nameSet // with links resolved as they are now
	// throughLinks are those that a request may have known by another name.
	throughLinks []string
}

func newNamedPaths(typed []string) (*namedPaths, error) {
	actual, err := effects.RealEntries(typed)
	if err != nil {
		return nil, err
	}
	named := &namedPaths{typed: typed, today: newNameSet()}
	for i, path := range typed {
		if actual[i] == path {
			named.today.add(path, path)
		} else {
			named.throughLinks = append(named.throughLinks, path)
		}
	}
	return named, nil
}

// in returns the names that a request touched the paths by, each with its typed path.
func (n *namedPaths) in(req *ledger.Stored) map[string]string {
	ops := req.Preview.Ops
	touched := n.today.touchedBy(ops)
	doubtful := slices.Clone(n.throughLinks)
	for _, e := range ops {
		if n.today.typed[e.Via] != "" {
			doubtful = append(doubtful, e.Via)
		}
	}
	if len(doubtful) == 0 {
		return touched
	}
	names, _ := effects.EntriesBefore(model.Request{Ops: ops}, doubtful) // newNamedPaths has checked them
	then := newNameSet()
	for i, name := range names {
		then.add(name, doubtful[i])
	}
	maps.Copy(touched, then.touchedBy(ops))
	return touched
}

// concerning keeps those of requests, given latest first, that touch the paths by any name that moves gave them.
func (n *namedPaths) concerning(requests []*ledger.Stored) []*ledger.Stored {
	names := n.throughout(requests)
	return slices.DeleteFunc(requests, func(req *ledger.Stored) bool { return len(names[req.ID]) == 0 })
}

// throughout is in for each of requests, given latest first, with the names that earlier ones moved the paths to.
func (n *namedPaths) throughout(requests []*ledger.Stored) map[model.ID]map[string]string {
	names := map[model.ID]map[string]string{}
	later := newNameSet()
	for _, req := range slices.Backward(requests) {
		touched := later.touchedBy(req.Preview.Ops)
		maps.Copy(touched, n.in(req))
		names[req.ID] = touched
		if req.Status != model.StatusExecuted {
			continue
		}
		moving := newNameSet()
		for name, typed := range touched {
			moving.add(name, typed)
		}
		moving.addNewNames(req.Preview.Ops)
		for name, typed := range moving.typed {
			later.add(name, typed)
		}
	}
	return names
}
