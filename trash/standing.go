package trash

import (
	"fmt"
	"slices"

	"github.com/filegov/filegov/internal/disk/paths"
)

// A history is the layers of some origins, oldest first. An origin is a job that
// is no undo, and its family is its own layer with all its undos and redos.
type history struct {
	*session
	jobs     map[Token]*manifest
	layers   []*layer
	families map[Token][]*layer
	// reversed holds the steps of each layer that later ones have taken back.
	reversed map[layerID]map[int]bool
	since    func(Token) ([]Token, error)
	parts    map[Token]map[paths.Text][]*change // see takenParts
}

func (s *session) loadHistory(tokens []Token, since func(Token) ([]Token, error)) (*history, error) {
	jobs, err := s.loadAll(tokens)
	if err != nil {
		return nil, err
	}
	h := s.newHistory()
	h.since = since
	for _, m := range jobs {
		if m.phase == purging {
			return nil, fmt.Errorf("%s was %w", m.Token, ErrPurged)
		}
		h.jobs[m.Token] = m
	}
	for _, m := range jobs {
		shared := m.shared()
		for _, l := range m.layers() {
			if !shared || h.jobs[l.Origin] != nil {
				h.add(l)
			}
		}
	}
	return h, nil
}

func (s *session) newHistory() *history {
	return &history{session: s, jobs: map[Token]*manifest{}, families: map[Token][]*layer{}, reversed: map[layerID]map[int]bool{}, parts: map[Token]map[paths.Text][]*change{}}
}

func (h *history) add(l *layer) {
	l.place = len(h.layers)
	h.layers = append(h.layers, l)
	h.families[l.Origin] = append(h.families[l.Origin], l)
	for _, r := range l.Reverses {
		if h.reversed[r.layerID] == nil {
			h.reversed[r.layerID] = map[int]bool{}
		}
		for _, step := range r.Steps {
			h.reversed[r.layerID][step] = true
		}
	}
}

// redoes reports whether l, a layer of an undo, puts its origin's changes back in effect.
func (h *history) redoes(l *layer) bool {
	along, _ := h.sides(l.Origin)
	return slices.Contains(along, l) && !l.Echo
}

// sides splits the layers that descend from a job: those that went its way (its
// own, and each undo of an undo), and those that went back.
func (h *history) sides(token Token) (along, against []*layer) {
	candidates, isOrigin := h.families[token]
	if !isOrigin {
		candidates = h.layers
	}
	wentAlong := map[layerID]bool{}
	for _, l := range candidates {
		goesAlong := true
		if l.job.Token != token {
			if !l.isUndo() {
				continue
			}
			reversedWentAlong, related := wentAlong[l.Reverses[0].layerID]
			if !related {
				continue
			}
			goesAlong = !reversedWentAlong
		}
		wentAlong[l.id()] = goesAlong
		if goesAlong {
			along = append(along, l)
		} else {
			against = append(against, l)
		}
	}
	return along, against
}

// A selection is the steps of one layer that an undo is to reverse.
type selection struct {
	*layer
	steps []int
	// inEffect says that the layer stands, and is more than directories left over.
	inEffect bool
	// echoes are those of the steps that are replayed though they no longer stand.
	echoes map[int]bool
	only   []string
}

// isOwnWork reports whether a step is part of what its request did, and not a side effect.
func (c *change) isOwnWork() bool { return !c.incidental() && !c.Echo }

// hasChanges reports whether any of the steps is one that a person is told of.
func (sel selection) hasChanges() bool {
	return sel.inEffect && slices.ContainsFunc(sel.steps, func(i int) bool { return sel.Steps[i].isOwnWork() })
}

// standing returns what an undo of token has to take back, oldest first.
func (h *history) standing(token Token) (chosen []selection) {
	// Echoes belong to the job that made them, and not to what a request did.
	_, isOrigin := h.families[token]
	along, _ := h.sides(token)
	for _, l := range along {
		reversed := h.reversed[l.id()]
		sel := selection{layer: l, inEffect: !reversed[wholeLayer] && (!isOrigin || !l.Echo)}
		for i, c := range l.Steps {
			if !reversed[i] && (!isOrigin || !c.Echo) {
				sel.steps = append(sel.steps, i)
			}
		}
		if sel.inEffect || len(sel.steps) > 0 {
			chosen = append(chosen, sel)
		}
	}
	return chosen
}

func anyInEffect(chosen []selection) bool {
	return slices.ContainsFunc(chosen, func(sel selection) bool { return sel.inEffect })
}

// lastUndo returns the latest layer that took token back, at path if that is not empty.
func (h *history) lastUndo(token Token, path string) *layer {
	_, against := h.sides(token)
	for _, l := range slices.Backward(against) {
		if path == "" || slices.ContainsFunc(l.Steps, func(c *change) bool { return !c.incidental() && c.overlaps(path) }) {
			return l
		}
	}
	return nil
}

func (c *change) overlaps(path string) bool {
	return slices.ContainsFunc([]paths.Text{c.From, c.To}, func(end paths.Text) bool {
		return end != "" && (paths.Within(path, string(end)) || c.isDir() && paths.Within(string(end), path))
	})
}

// undoneAmong returns the paths of target at which some undo has taken it back.
func (h *history) undoneAmong(target Target) map[string]bool {
	var changed paths.Set
	_, against := h.sides(target.Origin)
	for _, l := range against {
		for _, c := range l.Steps {
			if !c.incidental() {
				changed.Add(string(c.From), string(c.To))
			}
		}
	}
	undone := map[string]bool{}
	for _, path := range target.Only {
		if changed.Overlaps(path) {
			undone[path] = true
		}
	}
	return undone
}

// A Standing is how far an origin has been undone.
type Standing struct {
	// Back is what the undos that have not been redone did.
	Back []Entry
	// Stays is what is still in effect. A tree is counted without the parts of it that are back.
	Stays []Entry
}

// Standing reports how far origin has been undone, given its jobs, oldest first.
func (t *Trash) Standing(origin Token, history []Token) (Standing, error) {
	s := t.begin()
	defer s.end()
	h, err := s.loadHistory(history, nil)
	if err != nil {
		return Standing{}, err
	}
	standing := Standing{Stays: h.entriesOf(h.standing(origin))}
	_, against := h.sides(origin)
	for _, l := range against {
		for i, c := range l.Steps {
			if c.isOwnWork() && !h.reversed[l.id()][i] {
				standing.Back = append(standing.Back, l.entry(c))
			}
		}
	}
	return standing, nil
}

// entriesOf describes what stands of the chosen steps.
func (h *history) entriesOf(chosen []selection) (entries []Entry) {
	for _, sel := range chosen {
		taken := h.partsTakenFrom(sel.layer)
		for _, i := range sel.steps {
			c := sel.Steps[i]
			if c.incidental() {
				continue
			}
			e := sel.entry(c)
			for _, part := range taken[e.From] {
				// A part of a moved tree may have grown since the move.
				e.Files = max(0, e.Files-part.Files)
				e.Bytes = max(0, e.Bytes-part.Bytes)
			}
			entries = append(entries, e)
		}
	}
	return entries
}
