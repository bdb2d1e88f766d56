package governor

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"sync"

	"github.com/filegov/filegov/confine"
	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/text/words"
)

// A measurement describes a node of the simulated tree and all below it.
type measurement struct {
	files    int
	bytes    int64
	seal     string
	newest   string
	occupied bool           // a directory that has entries; found only on request
	inside   map[*rule]bool // the rules that match something in it, or where an earlier step took it from
	// protected digests the protected entries that a person will be asked about.
	protected string
}

// measure inspects n, and gates all that it holds at each of places.
func (s *simulation) measure(n *node, askIfOccupied bool, places ...confine.Path) (measurement, error) {
	w := &measuring{simulation: s, askIfOccupied: askIfOccupied}
	for _, r := range s.rules {
		if r.Decision != Allow && (len(r.Paths) > 0 || r.Roots != nil) {
			w.watched = append(w.watched, r)
		}
	}
	at := make([]string, len(places))
	for i, p := range places {
		at[i] = p.String()
	}
	if err := w.add(n, at); err != nil {
		return measurement{}, err
	}
	if len(w.found) == 0 {
		return w.measurement, nil
	}

	first, more := w.found[0], ""
	if len(w.found) > 1 {
		more = fmt.Sprintf(", and %s", words.Count(len(w.found)-1, "more protected path"))
	}
	for _, hit := range w.found {
		if !hit.Liftable || !s.terms.Ask {
			return measurement{}, fmt.Errorf("%w; it lies in %q%s", hit, at[0], more)
		}
		w.protected = digest(w.protected + hit.Path)
	}
	s.warnings.add(warnContainsProtected, "%q holds %q, which rule %q protects%s", at[0], first.Path, first.Rule, more)
	s.ruling = s.ruling.and(ruling{decision: Ask})
	return w.measurement, nil
}

type measuring struct {
	*simulation
	measurement
	askIfOccupied bool
	watched       []*rule
	found         []*confine.ProtectedError
	mu            sync.Mutex
}

func (w *measuring) add(n *node, places []string) error {
	gone, arrivals := n.differences()
	seal := "new"
	switch {
	case n.content != nil:
		w.files, w.bytes, seal = w.files+1, w.bytes+n.Size, n.content.Sum
	case n.origin != "":
		if err := w.addFromDisk(n, places, gone); err != nil {
			return err
		}
		seal = n.state.Seal
	}
	if seal = fsys.TypeName(n.Mode) + " " + seal; w.seal != "" {
		seal = digest(w.seal + places[0] + seal)
	}
	w.seal = seal

	for _, a := range arrivals {
		w.see(places, a.rel)
		below := make([]string, len(places))
		for i, place := range places {
			below[i] = paths.Join(place, a.rel)
			if _, err := w.gate.Admit(below[i], a.node.Entry); err != nil {
				return err
			}
		}
		if err := w.add(a.node, below); err != nil {
			return err
		}
	}
	return nil
}

func (w *measuring) addFromDisk(n *node, places []string, gone map[string]bool) error {
	origin, err := w.gate.Admit(n.origin, n.Entry)
	if err != nil {
		return err
	}
	opts := confine.InspectOptions{As: places, Skip: gone, Progress: w.progress.add}
	ruledAt := places
	if n.origin != places[0] { // a plan sheds no rule by moving something first
		ruledAt = append(slices.Clip(places), n.origin)
		w.watch(n.origin)
	}
	if w.askIfOccupied || len(w.watched) > 0 {
		opts.Each = func(rel string) { w.see(ruledAt, rel) }
	}
	state, found, err := w.gate.Inspect(w.ctx, origin, opts)
	if fsys.IsAbsent(err) {
		return newError(CodeMissing, "try again once nothing else is changing it", "%q changed while it was being read: %v", places[0], err)
	} else if err != nil {
		return err
	}
	if !state.Mode.IsDir() {
		w.progress.add(1, 0)
	}
	n.state, w.found = state, append(w.found, found...)
	w.files, w.bytes = w.files+state.Files, w.bytes+state.Bytes
	if w.newest == "" && state.Newest != "" {
		w.newest = paths.Join(places[0], state.Newest)
	}
	return nil
}

// see notes one entry below the measured directory, from any goroutine.
func (w *measuring) see(places []string, rel string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.occupied = true
	for i := 0; i < len(places) && len(w.watched) > 0; i++ {
		w.watch(paths.Join(places[i], rel))
	}
}

// watch notes the rules that hold at path.
func (w *measuring) watch(path string) {
	for _, r := range w.watched {
		if !w.inside[r] && r.covers(path) {
			if w.inside == nil {
				w.inside = map[*rule]bool{}
			}
			w.inside[r] = true
		}
	}
}

func digest(s string) string {
	sum := sha256.Sum256([]byte(s))
	return hex.EncodeToString(sum[:])
}
