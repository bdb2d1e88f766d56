package trash

import (
	"cmp"
	"context"
	"slices"

	"github.com/filegov/filegov/internal/disk/paths"
)

// A Trace is an entry of a job, and where later jobs have taken it. Other
// programs leave no record, so what is at that place may be something else by now.
type Trace struct {
	Entry
	// Place is a real path in a root or in the trash, or "" if a checkpoint saw
	// the entry go. Then only its digest can find it, in the content store.
	Place string
	// Parts has the place of each entry that an undo took out of a trashed tree, by its path in the tree.
	Parts map[string]string
	// Successor is set if the job only saved a copy. It is the place of what was at From afterwards.
	Successor string
}

// Trace follows the entries of some origins through every later job, undos and
// redos included. It leaves out an origin that the trash has no record of.
func (t *Trash) Trace(ctx context.Context, origins []Token) (map[Token][]Trace, error) {
	s := t.begin()
	defer s.end()
	jobs, _, err := s.loadEvery(ctx)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(jobs, func(a, b *manifest) int { return a.Created.Compare(b.Created) })
	tr := &tracer{session: s, parts: map[string][]takenPart{}}
	turns := map[Token]int{}
	for turn, m := range jobs {
		turns[m.Token] = turn
		tr.add(turn, m)
	}
	traces := map[Token][]Trace{}
	for _, origin := range origins {
		if turn, ok := turns[origin]; ok {
			traces[origin] = tr.tracesOf(turn, jobs[turn])
		}
	}
	return traces, nil
}

// A tracer knows every move that a job has made: within the roots, into the trash and out of it.
type tracer struct {
	*session
	moves paths.Moves[*change]
	parts map[string][]takenPart // by the real path of the item
}

// A takenPart is a location within an item, and the turn of the job that restored it.
type takenPart struct {
	location paths.Text
	turn     int
}

func (tr *tracer) add(turn int, m *manifest) {
	// An undo's layers may pass through paths that its entries never really had.
	changes := m.Changes
	if m.Observed != nil {
		changes = m.observedSteps()
	}
	for _, c := range changes {
		if from := cmp.Or(c.From, c.Restores); from != "" && c.Chmod == nil {
			tr.moves.Add(turn, tr.abs(from), tr.abs(cmp.Or(c.To, c.Item)), c)
		}
		if c.Restores != "" && itemOf(c.Restores) != c.Restores {
			item := tr.abs(itemOf(c.Restores))
			tr.parts[item] = append(tr.parts[item], takenPart{c.Restores, turn})
		}
	}
}

func (tr *tracer) tracesOf(turn int, m *manifest) (traces []Trace) {
	for _, l := range m.layers() {
		for _, c := range l.reported(false) {
			trace := Trace{Entry: l.entry(c), Place: tr.follow(cmp.Or(c.To, c.Item), turn)}
			if c.isDir() && c.To == "" {
				trace.Parts = tr.partsOf(tr.abs(c.Item), turn)
			}
			if c.Saved {
				trace.Successor = tr.follow(c.From, turn)
			}
			traces = append(traces, trace)
		}
	}
	return traces
}

// partsOf follows what was taken out of a trashed tree. After an undo and a redo, that tree is another item.
func (tr *tracer) partsOf(item string, turn int) map[string]string {
	items := []string{item}
	for hop := range tr.moves.Follow(item, turn) {
		items = append(items, hop.Path)
	}
	places := map[string]string{}
	for _, item := range items {
		for _, part := range tr.parts[item] {
			rel, _ := paths.Rel(item, tr.abs(part.location))
			places[rel] = tr.follow(part.location, part.turn-1)
		}
	}
	return places
}

// follow returns the place of the entry that was at a location after the given turn.
func (tr *tracer) follow(location paths.Text, turn int) string {
	place := tr.abs(location)
	for hop := range tr.moves.Follow(place, turn) {
		if hop.Note.Stored != nil {
			return ""
		}
		place = hop.Path
	}
	return place
}
