package trash

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/filegov/filegov/internal/disk/paths"
)

// laterWork indexes what other origins have done since the oldest layer of a
// history. It is read only once something is not where its step left it.
// Layers are numbered in the order in which they ran.
type laterWork struct {
	places   map[Token]int          // the number of each job's last layer
	departed paths.Moves[departure] // from paths and from locations in the trash
	arrived  map[string]arrival     // the latest at each path
	standIns map[string]int
}

// A departure is an entry that a layer took from a path, or from the trash.
type departure struct {
	origin Token
	// trashed says that it went to the trash.
	trashed bool
}

type arrival struct {
	place  int
	origin Token
}

func newLaterWork() *laterWork {
	return &laterWork{places: map[Token]int{}, arrived: map[string]arrival{}, standIns: map[string]int{}}
}

func (w *laterWork) add(l *layer, place int) {
	written := map[paths.Text]bool{}
	copies := map[int]paths.Text{}
	for _, c := range l.Steps {
		if c.To == "" || c.Chmod != nil || c.Aside {
			continue
		}
		w.arrived[string(c.To)] = arrival{place, l.Origin}
		switch {
		case l.isStandIn(c):
			w.standIns[string(c.To)] = place
		case c.CopyOf != nil:
			copies[*c.CopyOf] = c.To
		case c.From == "" && !c.isDir():
			written[c.To] = true
		}
	}
	for i, c := range l.Steps {
		// An overwritten file is still the file at that path, in a new version.
		if c.source() == "" || c.Chmod != nil || c.To == "" && written[c.From] && !c.isDir() {
			continue
		}
		to := cmp.Or(copies[i], c.To)
		w.departed.Add(place, string(c.source()), string(cmp.Or(to, c.Item)), departure{origin: l.Origin, trashed: to == ""})
	}
}

// addCarriers adds only the directories that l moved.
func (w *laterWork) addCarriers(l *layer, place int) {
	for _, c := range l.Steps {
		if c.isMove() && c.isDir() && !c.Part && !c.Aside {
			w.departed.Add(place, string(c.From), string(c.To), departure{origin: l.Origin})
		}
	}
}

// A trail is what became of an entry.
type trail struct {
	start, path string
	// moved says that it was itself moved, and not only carried along by a directory.
	moved   bool
	trashed bool
	by      Token   // the origin that moved it last
	origins []Token // all that did
}

// follow traces the entry that was at path after the layer numbered since.
func (w *laterWork) follow(path string, since int) trail {
	t := trail{start: path, path: path}
	for hop := range w.departed.Follow(path, since) {
		t.moved = t.moved || !hop.Carried
		t.path = hop.Path
		t.trashed = hop.Note.trashed
		t.by = hop.Note.origin
		t.origins = append(t.origins, hop.Note.origin)
	}
	t.moved = t.moved && t.path != t.start
	return t
}

// taken reports whether a later job has moved the entry itself, or sent it to the trash.
func (t trail) taken() bool { return t.moved || t.trashed }

// carried reports whether the entry has only gone along with a directory.
func (t trail) carried() bool { return !t.taken() && t.path != t.start }

func (t trail) reason() string {
	if t.trashed {
		return "has been deleted or replaced since"
	}
	return fmt.Sprintf("has been moved on to %q", t.path)
}

// follow traces the entry that l left at path through the work of other origins.
func (p *planner) follow(path string, l *layer) (trail, error) {
	later, since, err := p.workAfter(l)
	if err != nil {
		return trail{}, err
	}
	return later.follow(path, since), nil
}

// lastToPut returns the other origin that last put something at path after l, or "".
func (p *planner) lastToPut(path string, l *layer) (Token, error) {
	later, since, err := p.workAfter(l)
	if err != nil || later.arrived[path].place <= since {
		return "", err
	}
	return later.arrived[path].origin, nil
}

// workAfter returns the later work, and the number after which it is later than l.
func (p *planner) workAfter(l *layer) (later *laterWork, since int, err error) {
	if p.later != nil {
		return p.later, p.later.places[l.job.Token], nil
	}
	tokens, err := p.jobsSince(p.layers[0].job)
	if err != nil {
		return nil, 0, err
	}
	p.later = newLaterWork()
	place := 0
	for _, token := range tokens {
		if err := p.ctx.Err(); err != nil {
			return nil, 0, err
		}
		m := p.jobs[token]
		if m == nil {
			p.dirs.Trim()
			// Another job's damaged or purged slot must not hold this undo up.
			m, err = p.load(p.slotOf(token), token)
			if err != nil || m.phase != done {
				continue
			}
		}
		for _, l := range m.layers() {
			place++
			switch {
			case !p.origins[l.Origin]:
				p.later.add(l, place)
			case !p.chosen[l.id()]: // an earlier undo of part of the same request
				p.later.addCarriers(l, place)
			}
		}
		p.later.places[token] = place
	}
	return p.later, p.later.places[l.job.Token], nil
}

// jobsSince lists the jobs that finished after first, oldest first.
func (h *history) jobsSince(first *manifest) ([]Token, error) {
	if h.since != nil {
		return h.since(first.Token)
	}
	names, err := h.names()
	if err != nil {
		return nil, err
	}
	var later []*manifest
	for _, name := range names {
		if token := Token(name); wellFormed(token) {
			h.dirs.Trim()
			if m, err := h.load(h.slotOf(token), token); err == nil && m.Created.After(first.Created) {
				later = append(later, m)
			}
		}
	}
	slices.SortFunc(later, func(a, b *manifest) int { return a.Created.Compare(b.Created) })
	tokens := make([]Token, len(later))
	for i, m := range later {
		tokens[i] = m.Token
	}
	return tokens, nil
}
