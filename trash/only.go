package trash

import (
	"slices"
	"strings"

	"github.com/filegov/filegov/internal/disk/paths"
)

// A choice is what is left of a selection once it is limited to some paths.
type choice struct {
	steps   []int
	parts   []treePart
	partial bool
}

func (c choice) isEmpty() bool { return c.partial && len(c.steps)+len(c.parts) == 0 }

// A treePart brings back one path from inside a tree that a step deleted or moved.
type treePart struct {
	tree int    // that step
	rel  string // the path within it
	to   string
	// from is where it is now, if the tree was moved.
	from  string
	node  *node
	trail trail // if later work has taken it, node is nil
}

// A narrowing indexes a layer's standing steps, and collects those that are chosen.
type narrowing struct {
	*planner
	selection
	byFrom, byTo map[string]int
	below        map[string][]int // the steps that put something below a directory
	copies       map[int]int      // between a copy on another mount and its original, both ways

	chosen map[int]bool
	queue  []int
	parts  []treePart
}

// narrow limits a selection to its paths, and to the steps that they cannot be
// undone without. It notes in found each path that it has something to do for.
func (p *planner) narrow(sel selection) (choice, error) {
	if len(sel.only) == 0 {
		return choice{steps: sel.steps}, nil
	}
	w := newNarrowing(p, sel)
	wanted := withSideFiles(sel.only)
	slices.Sort(wanted)
	var named paths.Set
	named.Add(wanted...)
	matched := map[string]bool{}
	for _, i := range sel.steps {
		c := sel.Steps[i]
		for _, path := range append(named.Covering(string(c.From)), named.Covering(string(c.To))...) {
			w.choose(i)
			matched[path] = matched[path] || !c.incidental()
		}
	}
	for _, path := range slices.Compact(wanted) {
		found, err := w.addPart(path)
		if was := w.nameBeforeMove(path); err == nil && !found && !matched[path] && was != "" {
			found, err = w.addPart(was)
		}
		if err != nil {
			return choice{}, err
		}
		if found || matched[path] {
			p.found[path] = true
		}
	}
	if err := w.chooseEmptiedTrees(); err != nil {
		return choice{}, err
	}
	w.addDependents()
	return w.result(), nil
}

func newNarrowing(p *planner, sel selection) *narrowing {
	w := &narrowing{planner: p, selection: sel, byFrom: map[string]int{}, byTo: map[string]int{}, below: map[string][]int{}, copies: map[int]int{}, chosen: map[int]bool{}}
	standing := map[int]bool{}
	for _, i := range sel.steps {
		standing[i] = true
	}
	for _, i := range sel.steps {
		c := sel.Steps[i]
		if c.Chmod != nil {
			continue
		}
		if c.From != "" {
			w.byFrom[string(c.From)] = i
		}
		if c.To != "" {
			w.byTo[string(c.To)] = i
		}
		for dir := range paths.Ancestors(string(c.To)) {
			w.below[dir] = append(w.below[dir], i)
		}
		if c.CopyOf != nil && standing[*c.CopyOf] {
			w.copies[i] = *c.CopyOf
			w.copies[*c.CopyOf] = i
		}
	}
	return w
}

func (w *narrowing) choose(i int) {
	if !w.chosen[i] {
		w.chosen[i] = true
		w.queue = append(w.queue, i)
	}
}

// addDependents chooses the steps without which the chosen ones and the parts cannot be undone.
func (w *narrowing) addDependents() {
	for _, part := range w.parts {
		w.goesBack(part.from, part.to)
	}
	for len(w.queue) > 0 {
		i := w.queue[0]
		w.queue = w.queue[1:]
		if c := w.Steps[i]; c.Chmod == nil {
			w.goesBack(string(c.To), string(c.From))
		}
		if other, ok := w.copies[i]; ok {
			w.choose(other)
		}
	}
}

// goesBack chooses what it takes for an entry to go from one path to another. Either may be "", for the trash.
func (w *narrowing) goesBack(from, to string) {
	if i, ok := w.byTo[to]; ok { // it is in the way
		w.choose(i)
	}
	for dir := range paths.Ancestors(to) {
		if i, ok := w.byTo[dir]; ok && !w.Steps[i].incidental() { // it has the name of a directory on the way
			w.choose(i)
		}
	}
	if i, ok := w.byFrom[from]; ok && w.Steps[i].To == "" { // what leaves had replaced it
		w.choose(i)
	}
	for _, i := range w.below[from] { // it lies in the tree that leaves
		w.choose(i)
	}
}

// movedTo returns where a step's entry went, also if that was as a copy to another mount.
func (w *narrowing) movedTo(i int) string {
	if other, ok := w.copies[i]; ok && w.Steps[i].To == "" {
		i = other
	}
	return string(w.Steps[i].To)
}

// nameBeforeMove returns the path that an entry inside a moved tree had before, or "".
func (w *narrowing) nameBeforeMove(path string) string {
	for dir := range paths.Ancestors(path) {
		i, ok := w.byTo[dir]
		if other, copied := w.copies[i]; copied {
			i = other
		}
		if ok && w.Steps[i].From != "" && w.Steps[i].isDir() && !w.Steps[i].incidental() {
			return string(w.Steps[i].From) + path[len(dir):]
		}
	}
	return ""
}

// addPart plans the return of path from inside the innermost tree that held it, if one did.
func (w *narrowing) addPart(path string) (found bool, err error) {
	if i, ok := w.byFrom[path]; ok && !w.Steps[i].incidental() {
		return false, nil
	}
	for dir := range paths.Ancestors(path) {
		i, ok := w.byFrom[dir]
		if !ok || w.Steps[i].incidental() || !w.Steps[i].isDir() {
			continue
		}
		part := treePart{tree: i, rel: path[len(dir)+1:], to: path}
		if w.movedTo(i) == "" {
			err = w.findInItem(&part)
		} else {
			err = w.findInMoved(&part)
		}
		if err != nil || part.node == nil && !part.trail.taken() {
			return false, err
		}
		w.parts = append(w.parts, part)
		return true, nil
	}
	return false, nil
}

func (w *narrowing) findInItem(part *treePart) error {
	n, err := w.item(w.layer, w.Steps[part.tree])
	for name := range strings.SplitSeq(part.rel, "/") {
		if n != nil && err == nil {
			n, err = w.tree.Child(n, name)
		}
	}
	part.node = n
	return err
}

func (w *narrowing) findInMoved(part *treePart) (err error) {
	top := w.movedTo(part.tree)
	part.from = paths.Join(top, part.rel)
	for at := part.from; at != top; at = paths.Parent(at) {
		if i, ok := w.byTo[at]; ok && !w.Steps[i].Aside { // another step put it there
			return nil
		}
	}
	part.node, err = w.tree.Find(part.from)
	if part.node != nil || err != nil {
		return err
	}
	trail, err := w.follow(part.from, w.layer)
	switch {
	case err != nil:
	case trail.moved && !trail.trashed:
		part.trail = trail
	case trail.carried():
		part.from = trail.path
		part.node, err = w.tree.Find(part.from)
	}
	return err
}

func (w *narrowing) result() choice {
	c := choice{}
	// One entry can be named twice: as it was before a move, and as it is now.
	slices.SortFunc(w.parts, func(a, b treePart) int { return strings.Compare(a.to, b.to) })
	planned := map[int]*paths.Set{}
	var leaving paths.Set
	for _, part := range w.parts {
		if _, ok := planned[part.tree]; !ok {
			planned[part.tree] = &paths.Set{}
		}
		if !w.chosen[part.tree] && !planned[part.tree].Covers(part.to) { // else it comes back with the whole
			planned[part.tree].Add(part.to)
			leaving.Add(part.from)
			c.parts = append(c.parts, part)
		}
	}
	for i := range w.chosen {
		leaving.Add(string(w.Steps[i].To))
	}
	some := len(c.parts) > 0
	for _, i := range w.steps {
		step := w.Steps[i]
		c.partial = c.partial || !w.chosen[i] && !step.incidental()
		some = some || w.chosen[i] && !step.incidental()
		// The directories that were made for what leaves go too, if that empties them.
		if w.chosen[i] || step.Parent && step.To != "" && leaving.HasBelow(string(step.To)) {
			c.steps = append(c.steps, i)
		}
	}
	switch {
	case !some:
		return choice{partial: true}
	case !c.partial:
		c.steps = w.steps
	}
	return c
}

// addParts queues the return of parts of trees.
func (v *inversion) addParts(parts []treePart) error {
	for _, part := range parts {
		if part.node == nil {
			v.leave(&take{path: part.from}, part.trail.reason(), part.trail.by)
			continue
		}
		now, err := v.measure(part.node, false)
		if err != nil {
			return err
		}
		step := &change{Part: true, fileVersion: now.fileVersion}
		if part.from != "" {
			v.takes = append(v.takes, &take{node: part.node, path: part.from, step: step, index: -1, back: part.to})
			continue
		}
		whole := v.Steps[part.tree]
		step.Restores = whole.Item + "/" + paths.Text(part.rel)
		step.To = paths.Text(part.to)
		step.replacesAny = whole.Saved
		v.share.Snapshot = v.share.Snapshot || whole.Saved
		if v.lost[part.node.Data.saved] {
			v.share.Lost = append(v.share.Lost, part.to)
			continue
		}
		v.restore(part.node, step)
		v.noteSaved(part.node, part.to)
	}
	return nil
}
