package trash

import (
	"slices"

	"github.com/filegov/filegov/internal/disk/paths"
)

// A layout relates the tree after a job to the one before it.
type layout struct {
	taken map[string]bool   // paths before
	put   map[string]string // paths after, to where their entry is before; "" for a new one
}

func (s *session) layoutOf(changes []*change) layout {
	l := layout{taken: make(map[string]bool, len(changes)), put: map[string]string{}}
	for _, c := range changes {
		l.add(s.abs(c.source()), string(c.To))
	}
	return l
}

func (l layout) add(from, to string) {
	if from != "" {
		l.taken[from] = true
	}
	if to != "" {
		l.put[to] = from
	}
}

// before returns where the entry that ends up at path is before the job, or ""
// if it is new or nothing can be there.
func (l layout) before(path string) string {
	if from, ok := l.put[path]; ok {
		return from
	}
	return l.occupant(path)
}

// occupant is like before, leaving aside what is put at path itself.
func (l layout) occupant(path string) string {
	if path == "/" {
		return path
	}
	dir, name := paths.Split(path)
	switch was := l.before(dir); was {
	case "":
		return ""
	case dir:
	default:
		path = paths.Join(was, name)
	}
	if l.taken[path] {
		return ""
	}
	return path
}

// takenBelow maps each taken directory to what is taken out of it, relative to it.
func (l layout) takenBelow() map[string]map[string]bool {
	below := map[string]map[string]bool{}
	for path := range l.taken {
		for dir := range paths.Ancestors(path) {
			if l.taken[dir] {
				if below[dir] == nil {
					below[dir] = map[string]bool{}
				}
				rel, _ := paths.Rel(dir, path)
				below[dir][rel] = true
			}
		}
	}
	return below
}

// takeRounds orders the takes, innermost first. Those that an exchange does are
// included only on request.
func (s *session) takeRounds(m *manifest, withExchanged bool) [][]*change {
	exchanged := map[*change]bool{}
	for _, c := range m.Changes {
		if c.Replaces != nil && !withExchanged {
			exchanged[m.Changes[*c.Replaces]] = true
		}
	}
	return reversed(rounds(m.Changes, func(c *change) string {
		if exchanged[c] {
			return ""
		}
		return s.abs(c.source())
	}))
}

// putRounds orders the puts, outermost first.
func (s *session) putRounds(m *manifest) [][]*change {
	return rounds(m.Changes, func(c *change) string { return s.abs(c.To) })
}

// rounds groups the changes that have a path by how many of the others' paths
// lie above theirs. The steps of one round do not depend on each other.
func rounds(changes []*change, pathOf func(*change) string) [][]*change {
	dirs := map[string]bool{}
	for _, c := range changes {
		if path := pathOf(c); path != "" && c.isDir() {
			dirs[path] = true
		}
	}
	var all [][]*change
	for _, c := range changes {
		if path := pathOf(c); path != "" {
			depth := depthAmong(dirs, path)
			for len(all) <= depth {
				all = append(all, nil)
			}
			all[depth] = append(all[depth], c)
		}
	}
	return all
}

func reversed(rounds [][]*change) [][]*change {
	slices.Reverse(rounds)
	return rounds
}

// depthAmong counts the members of set that lie above path.
func depthAmong[V any](set map[string]V, path string) (depth int) {
	if len(set) == 0 {
		return 0
	}
	for dir := range paths.Ancestors(path) {
		if _, ok := set[dir]; ok {
			depth++
		}
	}
	return depth
}
