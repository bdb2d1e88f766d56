package paths

import (
	"iter"
	"sort"
)

// Moves answers where a path has gone. Each move has a turn, and those of one
// turn happen at once. With "d" to "e" in turn 1 and "e/f" to "g" in turn 2, the
// entry at "d/f" goes to "e/f" and then to "g".
//
// A Note is whatever the caller wants to know of a move. The zero value has no moves.
type Moves[Note any] struct {
	from map[string][]move[Note] // oldest first
}

type move[Note any] struct {
	turn int
	to   string
	note Note
}

// A Hop is one move of the entry that is being followed.
type Hop[Note any] struct {
	Path string // where it is afterwards
	// Carried says that it only went along with a directory above it.
	Carried bool
	Note    Note
}

// Add records a move. Turns must not go back from one call to the next.
func (m *Moves[Note]) Add(turn int, from, to string, note Note) {
	if m.from == nil {
		m.from = map[string][]move[Note]{}
	}
	m.from[from] = append(m.from[from], move[Note]{turn, to, note})
}

// Follow yields each move of the entry that was at path after the given turn.
// Its cost depends on those hops alone, not on how many moves there are.
func (m *Moves[Note]) Follow(path string, after int) iter.Seq[Hop[Note]] {
	return func(yield func(Hop[Note]) bool) {
		for {
			from, next := m.next(path, after)
			if from == "" {
				return
			}
			hop := Hop[Note]{Path: next.to + path[len(from):], Carried: from != path, Note: next.note}
			if !yield(hop) {
				return
			}
			path = hop.Path
			after = next.turn
		}
	}
}

// next finds the first later move of path or of a directory above it, the innermost if several share a turn.
func (m *Moves[Note]) next(path string, after int) (from string, first move[Note]) {
	for at := path; at != "/" && at != ""; at = Parent(at) {
		all := m.from[at]
		i := sort.Search(len(all), func(i int) bool { return all[i].turn > after })
		if i < len(all) && (from == "" || all[i].turn < first.turn) {
			from = at
			first = all[i]
		}
	}
	return from, first
}
