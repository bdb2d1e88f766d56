package simulate

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"sync"

	"github.com/filegov/filegov/confine"
	"github.com/filegov/filegov/governor/internal/effects"
	"github.com/filegov/filegov/governor/internal/policy"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/text/words"
)

// A measurement describes a node of the simulated tree and all below it.
type measurement struct {
	files    int
	bytes    int64
	seal     string
	newest   string
	occupied bool                  // a directory that has entries; found only on request
	inside   map[*policy.Rule]bool // the rules that match something in it, or where an earlier step took it from
	// protected digests the protected entries that a person will be asked about.
	protected string
}

// measure inspects n, and gates all that it holds at each of places.
func (s *Simulation) measure(n *node, askIfOccupied bool, places ...confine.Path) (measurement, error) {
	w := &measuring{Simulation: s, askIfOccupied: askIfOccupied}
	for _, r := range s.Rules {
		if r.Decision != model.Allow && (len(r.Paths) > 0 || r.Roots != nil) {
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
		if !hit.Liftable || !s.Terms.Ask {
			return measurement{}, fmt.Errorf("%w; it lies in %q%s", hit, at[0], more)
		}
		w.protected = Digest(w.protected + hit.Path)
	}
	s.Warnings.Add(effects.WarnContainsProtected, "%q holds %q, which rule %q protects%s", at[0], first.Path, first.Rule, more)
	s.Ruling = s.Ruling.And(policy.Ruling{Decision: model.Ask})
	return w.measurement, nil
}

type measuring struct {
	*Simulation
	measurement
	askIfOccupied bool
	watched       []*policy.Rule
	found         []*confine.ProtectedError
	mu            sync.Mutex
}

func (w *measuring) add(n *node, places []string) error {
	gone, arrivals := n.Differences()
	seal := "new"
	switch {
	case n.Data.content != nil:
		w.files, w.bytes, seal = w.files+1, w.bytes+n.Size, n.Data.content.Sum
	case n.Origin != "":
		if err := w.addFromDisk(n, places, gone); err != nil {
			return err
		}
		seal = n.Data.state.Seal
	}
	if seal = fsys.TypeName(n.Mode) + " " + seal; w.seal != "" {
		seal = Digest(w.seal + places[0] + seal)
	}
	w.seal = seal

	for _, a := range arrivals {
		w.see(places, a.Rel)
		below := make([]string, len(places))
		for i, place := range places {
			below[i] = paths.Join(place, a.Rel)
			if _, err := w.Gate.Admit(below[i], a.Node.Entry); err != nil {
				return err
			}
		}
		if err := w.add(a.Node, below); err != nil {
			return err
		}
	}
	return nil
}

func (w *measuring) addFromDisk(n *node, places []string, gone map[string]bool) error {
	origin, err := w.Gate.Admit(n.Origin, n.Entry)
	if err != nil {
		return err
	}
	opts := confine.InspectOptions{As: places, Skip: gone, Progress: w.progress.Add}
	ruledAt := places
	if n.Origin != places[0] { // a plan sheds no rule by moving something first
		ruledAt = append(slices.Clip(places), n.Origin)
		w.watch(n.Origin)
	}
	if w.askIfOccupied || len(w.watched) > 0 {
		opts.Each = func(rel string) { w.see(ruledAt, rel) }
	}
	state, found, err := w.Gate.Inspect(w.ctx, origin, opts)
	if fsys.IsAbsent(err) {
		return failure.New(model.CodeMissing, "try again once nothing else is changing it", "%q changed while it was being read: %v", places[0], err)
	} else if err != nil {
		return err
	}
	if !state.Mode.IsDir() {
		w.progress.Add(1, 0)
	}
	n.Data.state, w.found = state, append(w.found, found...)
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
		if !w.inside[r] && r.Covers(path) {
			if w.inside == nil {
				w.inside = map[*policy.Rule]bool{}
			}
			w.inside[r] = true
		}
	}
}

func Digest(s string) string {
	sum := sha256.Sum256([]byte(s))
	return hex.EncodeToString(sum[:])
}
