package simulate

import (
	"cmp"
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

type ruleSet = map[*policy.Rule]bool

// A measurement describes a node of the simulated tree and all below it.
type measurement struct {
	files    int
	bytes    int64
	seal     string // changes when any of it does
	newest   string
	occupied bool // a directory that has entries
	// inside holds the ask and deny rules that match something in it, at any of
	// its places or where an earlier step took it from. insideLast holds those
	// that do at its last place, which is a copy's destination.
	inside, insideLast ruleSet
	// protected digests the protected entries that a person will be asked about.
	protected string
}

// A survey says what a measurement is needed for.
type survey struct {
	occupancy bool // find out whether it is occupied, which costs a call for each entry
	forCopy   bool // a person cannot let protected entries be copied
}

// measure inspects n, and gates all that it holds at each of places.
func (s *Simulation) measure(n *node, purpose survey, places ...confine.Path) (measurement, error) {
	w := &measurer{Simulation: s, survey: purpose}
	for _, r := range s.policy.Rules {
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
	if len(w.found) > 0 {
		if err := w.judgeProtected(at[0]); err != nil {
			return measurement{}, err
		}
	}
	return w.measurement, nil
}

// A measurer is one measurement in the making.
type measurer struct {
	*Simulation
	survey
	watched []*policy.Rule
	found   []*confine.ProtectedError

	mu sync.Mutex // guards the measurement while the disk is being walked
	measurement
}

// judgeProtected refuses a directory that holds protected entries, or leaves it to a person.
func (w *measurer) judgeProtected(dir string) error {
	more := ""
	if len(w.found) > 1 {
		more = ", and " + words.Count(len(w.found)-1, "more protected path")
	}
	hit := w.found[max(0, slices.IndexFunc(w.found, func(hit *confine.ProtectedError) bool { return !hit.Liftable }))]
	if !hit.Liftable || !w.policy.Terms.AskContainsProtected || w.forCopy {
		e := failure.From(fmt.Errorf("%w; it lies in %q%s", hit, dir, more))
		if w.forCopy {
			e.Hint = `protected files are never copied; to copy the rest, select it with "match": {"under": DIR} and end "to" with {dir}/`
		} else if hit.Liftable {
			e.Hint += `, or the operator can set contains_protected = "ask" to leave such a directory to a person`
		}
		return e
	}
	for _, hit := range w.found {
		w.protected = Digest(w.protected + hit.Path)
	}
	w.warn(effects.WarnContainsProtected, "%q holds %q, which rule %q protects%s", dir, hit.Path, hit.Rule, more)
	w.ask()
	return nil
}

// add measures what n has on the disk, and then what the plan has put inside it.
func (w *measurer) add(n *node, places []string) error {
	gone, arrivals := n.Differences()
	seal := "new"
	switch {
	case n.Data.written != nil:
		w.files++
		w.bytes += n.Size
		seal = n.Data.written.content.Sum
	case n.Origin != "":
		if err := w.addFromDisk(n, places, gone); err != nil {
			return err
		}
		seal = stateOf(n).Seal
		if w.policy.Terms.IgnoreFinder {
			seal = cmp.Or(stateOf(n).SteadySeal, seal)
		}
	}
	seal = fsys.TypeName(n.Mode) + " " + seal
	if w.seal != "" {
		seal = Digest(w.seal + places[0] + seal)
	}
	w.seal = seal

	for _, arrival := range arrivals {
		w.see(places, arrival.Rel)
		below := make([]string, len(places))
		for i, place := range places {
			below[i] = paths.Join(place, arrival.Rel)
			if _, err := w.gate.Admit(below[i], arrival.Node.Entry); err != nil {
				return err
			}
		}
		if err := w.add(arrival.Node, below); err != nil {
			return err
		}
	}
	return nil
}

func (w *measurer) addFromDisk(n *node, places []string, gone map[string]bool) error {
	origin, err := w.gate.Admit(n.Origin, n.Entry)
	if err != nil {
		return err
	}
	opts := confine.InspectOptions{As: places, Skip: gone, Progress: w.progress.Add}
	ruledAt := places
	if n.Origin != places[0] && !isCopy(n) { // a plan sheds no rule by moving something first
		ruledAt = append([]string{n.Origin}, places...)
		w.watch(&w.inside, n.Origin)
	}
	if w.occupancy || len(w.watched) > 0 {
		opts.Each = func(rel string) { w.see(ruledAt, rel) }
	}
	state, found, err := w.gate.Inspect(w.ctx, origin, opts)
	if fsys.IsAbsent(err) {
		return failure.New(model.CodeMissing, hintChanging, "%q changed while it was being read: %v", places[0], err)
	} else if err != nil {
		return err
	}
	if !state.Mode.IsDir() {
		w.progress.Add(1, 0)
	}
	n.Data.state = &state
	w.measured = append(w.measured, n)
	w.found = append(w.found, found...)
	w.files += state.Files
	w.bytes += state.Bytes
	if w.newest == "" && state.Newest != "" {
		w.newest = paths.Join(places[0], state.Newest)
	}
	return nil
}

// see notes one entry below the measured directory, from any goroutine.
func (w *measurer) see(places []string, rel string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.occupied = w.occupied || rel != fsys.FinderFile || !w.policy.Terms.IgnoreFinder
	if len(w.watched) == 0 {
		return
	}
	for _, place := range places {
		w.watch(&w.inside, paths.Join(place, rel))
	}
	if w.forCopy {
		w.watch(&w.insideLast, paths.Join(places[len(places)-1], rel))
	}
}

// watch adds the rules that hold at path to set.
func (w *measurer) watch(set *ruleSet, path string) {
	for _, r := range w.watched {
		if !(*set)[r] && r.Covers(path) {
			if *set == nil {
				*set = ruleSet{}
			}
			(*set)[r] = true
		}
	}
}

const hintChanging = "try again once nothing else is changing it"

func errChangedWhileRead(path string) error {
	return failure.Invalid(hintChanging, "%q changed while it was being read", path)
}
