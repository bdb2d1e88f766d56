package trash

import (
	"cmp"
	"slices"

	"github.com/filegov/filegov/internal/disk/paths"
)

// An inversion is the undoing of one layer. Like a job, it first takes out all
// that leaves its place, and then puts all that has a new one.
type inversion struct {
	*planner
	selection
	share *Share
	out   *layer
	done  []int // the steps that it has reversed
	// firstOverride is where its own conflicts start among those of the plan.
	firstOverride int

	takes []*take
	puts  []*put
	modes []*take
	// replaced finds the step that sent the entry at a path to the trash.
	replaced map[paths.Text]int
	// skipped are steps whose items are not to be restored.
	skipped map[int]bool
	// redirected gives the path at which an item is restored, if its file has moved on.
	redirected map[int]string
	standIns   map[string]bool // see standsIn
	leavers    *laterWork      // the layer's own steps; see modelFor
}

// A take is an entry that leaves its place.
type take struct {
	node  *node
	path  string // where it is before the inversion
	step  *change
	index int    // of the step, or -1 for part of one
	back  string // where it goes, or "" for the trash
	echo  bool
}

// reverse plays the inverse of the selected steps.
func (p *planner) reverse(sel selection) error {
	if err := cmp.Or(p.ctx.Err(), p.checkRoots(sel)); err != nil {
		return err
	}
	choice, err := p.narrow(sel)
	if err != nil || choice.isEmpty() {
		return err
	}
	sel.steps = choice.steps
	v := &inversion{
		planner: p, selection: sel, share: p.shareOf(sel.Origin), firstOverride: len(p.overridden),
		out:      &layer{Origin: sel.Origin, Partial: choice.partial, Echo: sel.Echo || !sel.inEffect, Steps: []*change{}},
		replaced: map[paths.Text]int{}, skipped: map[int]bool{}, redirected: map[int]string{},
	}
	stages := []func() error{v.findAll, v.findModes, func() error { return v.addParts(choice.parts) }, v.takeAll, v.fetchItems, v.putAll, v.resetModes, v.resetDirTimes}
	for _, stage := range stages {
		if err := stage(); err != nil {
			return err
		}
	}
	v.record()
	return nil
}

// record adds the new layer to the job, unless it did nothing.
func (v *inversion) record() {
	progress := slices.ContainsFunc(v.done, func(i int) bool { return !v.Steps[i].incidental() })
	if len(v.out.Steps) == 0 && !progress && (v.out.Partial || !v.inEffect) {
		return
	}
	if !v.out.Partial {
		v.done = append(v.done, wholeLayer)
	}
	v.out.Reverses = []reversal{{v.id(), v.done}}
	v.m.Layers = append(v.m.Layers, v.out)
}

func (v *inversion) isEcho(i int) bool { return v.echoes[i] || v.Steps[i].Echo }

// findAll finds the entry that each step put in place, before any of them moves.
func (v *inversion) findAll() error {
	trees := map[string]bool{}
	for _, i := range v.steps {
		c := v.Steps[i]
		if c.To == "" {
			v.replaced[c.From] = i
		} else if c.isDir() && !c.incidental() && c.Chmod == nil {
			trees[string(c.To)] = true
		}
	}
	v.skipLost()
	for _, i := range v.steps {
		c := v.Steps[i]
		if c.To == "" || c.Chmod != nil || v.skipped[i] {
			continue
		}
		n, err := v.tree.Find(string(c.To))
		if err != nil {
			return err
		}
		t := &take{node: n, path: string(c.To), step: c, index: i, back: string(c.From), echo: v.isEcho(i)}
		switch {
		case c.incidental() && (n == nil || n.Mode.IsDir() != c.isDir()):
			v.done = append(v.done, i)
			v.out.Absent = append(v.out.Absent, c.To)
		case c.Aside && depthAmong(trees, t.path) == 0: // it only stepped aside, and no tree is about to carry it off
			v.done = append(v.done, i)
		case c.incidental():
			v.takes = append(v.takes, t)
		case c.From != "":
			err = v.findMoved(t)
		default:
			err = v.findAdded(t)
		}
		if err != nil {
			return err
		}
	}
	return v.addSideFiles()
}

// findMoved returns whatever is where a move left its entry, edited or not,
// unless a later job is known to have taken that entry away.
func (v *inversion) findMoved(t *take) error {
	if t.node != nil {
		if same, err := v.isSame(t.node, t.step.fileVersion); same || err != nil {
			v.takes = append(v.takes, t)
			return err
		}
	}
	trail, err := v.follow(t.path, v.layer)
	if err != nil {
		return err
	}
	if trail.taken() && !t.echo {
		v.leave(t, trail.reason(), trail.by)
		return nil
	}
	if trail.carried() {
		t.path = trail.path
		if t.node, err = v.tree.Find(t.path); err != nil {
			return err
		}
	}
	switch {
	case t.node == nil:
		v.leave(t, "is no longer there, so it cannot move back", "")
	case t.path == t.back: // its directory has taken it back already
		v.done = append(v.done, t.index)
	case t.node.Mode.IsDir() != t.step.isDir():
		v.leave(t, "is no longer the "+t.step.Type+" that was moved there", "")
	default:
		v.takes = append(v.takes, t)
		same, err := v.isSame(t.node, t.step.fileVersion)
		if !same && !t.echo {
			v.share.Suspects = append(v.share.Suspects, t.path)
		}
		return err
	}
	return nil
}

// findAdded finds what a step created or restored. If later jobs have moved it,
// an overwrite is undone where the file is now.
func (v *inversion) findAdded(t *take) error {
	if t.node != nil {
		if same, err := v.isSame(t.node, t.step.fileVersion); same || err != nil {
			v.takes = append(v.takes, t)
			return err
		}
	}
	trail, err := v.follow(t.path, v.layer)
	if err != nil {
		return err
	}
	old, overwrote := v.replaced[t.step.To]
	if trail.moved && !trail.trashed && !t.echo && (!overwrote || t.step.CopyOf != nil) {
		if t.step.CopyOf != nil {
			v.skipped[*t.step.CopyOf] = true
		}
		v.leave(t, trail.reason(), trail.by)
		return nil
	}
	if !trail.trashed && trail.path != t.path {
		t.path = trail.path
		if t.node, err = v.tree.Find(t.path); err != nil {
			return err
		}
		if overwrote {
			v.redirected[old] = t.path
		}
	}
	if t.node == nil { // there is nothing left to remove
		v.out.Absent = append(v.out.Absent, t.step.To)
		v.done = append(v.done, t.index)
	} else {
		v.takes = append(v.takes, t)
	}
	return nil
}

// leave notes that a step cannot be reversed, and so stays in effect.
func (v *inversion) leave(t *take, reason string, by Token) {
	if t.echo {
		return
	}
	v.out.Partial = true
	v.overridden = append(v.overridden, override{Conflict{Path: t.path, Reason: reason, By: by, Stays: true}, v.share, nil})
}

// takeAll detaches the entries, innermost first, so that each directory is
// judged without what leaves it.
func (v *inversion) takeAll() error {
	slices.SortStableFunc(v.takes, func(a, b *take) int { return len(b.path) - len(a.path) })
	for _, t := range v.takes {
		if t.node.Parent() == nil { // two steps led to one entry
			continue
		}
		taken := true
		var err error
		switch {
		case t.back != "":
			v.moveBack(t)
		case t.step.Parent:
			taken, err = v.removeIfEmpty(t)
		default:
			err = v.withdraw(t)
		}
		if err != nil {
			return err
		}
		if taken && t.index >= 0 {
			v.done = append(v.done, t.index)
		}
	}
	return nil
}

func (v *inversion) moveBack(t *take) {
	now := v.glance(t.node)
	if now.isDir() { // for show; a walk would cost what a rename saves
		now.Files = t.step.Files
		now.Bytes = t.step.Bytes
	} else if now.Bytes == t.step.Bytes && now.ModTime == t.step.ModTime {
		now.Content = t.step.Content
		now.Deep = t.step.Deep
	}
	step := &change{From: paths.Text(t.path), To: paths.Text(t.back), Aside: t.step.Aside, Part: t.index < 0 && t.step.Part, Echo: t.echo, fileVersion: now}
	v.detach(t.node, step)
	v.puts = append(v.puts, &put{t.node, step})
}

// removeIfEmpty removes a directory that was made only to hold something. If it
// holds something else by now, its step stands, for a later rewind to clear.
func (v *inversion) removeIfEmpty(t *take) (removed bool, err error) {
	entries, err := v.children(t.node)
	if err != nil || len(entries) > 0 {
		return false, err
	}
	step := &change{From: paths.Text(t.path), Parent: true, StandIn: v.isStandIn(t.step), Echo: t.echo, fileVersion: v.glance(t.node)}
	v.discard(t.node, step, t.step.Restores)
	return true, nil
}

// withdraw sends what a step created or restored to the trash.
func (v *inversion) withdraw(t *take) error {
	now, err := v.measure(t.node, t.step.Deep)
	if err != nil {
		return err
	}
	if !v.matches(now, t.step.fileVersion, v.job) {
		if original := t.step.CopyOf; original != nil { // the edited copy moves back, in place of the original
			v.skipped[*original] = true
			v.done = append(v.done, *original)
			t.back = string(v.Steps[*original].From)
			v.moveBack(t)
			return nil
		}
		if err := v.override(t.node, t.path, "has been changed since", now.seal, t.echo); err != nil {
			return err
		}
	}
	v.discard(t.node, &change{From: paths.Text(t.path), Echo: t.echo, fileVersion: now.fileVersion}, t.step.Restores)
	return nil
}

// override notes that later work at path goes to the trash, which takes Force.
func (v *inversion) override(n *node, path, reason, seal string, echo bool) error {
	if echo && v.comesFromTrash(n) { // it only returns there
		return nil
	}
	by, err := v.lastToPut(path, v.layer)
	v.out.Forced = true
	v.overridden = append(v.overridden, override{Conflict{Path: path, Reason: reason, By: by, Seal: seal}, v.share, n})
	return err
}

// detach takes n out of the tree by a new step.
func (v *inversion) detach(n *node, step *change) {
	if n.Parent() != nil {
		v.tree.Detach(n)
	}
	if n.Data.step != step {
		v.out.Steps = append(v.out.Steps, step)
	}
	n.Data.step = step
	n.Data.layer = v.out
}
