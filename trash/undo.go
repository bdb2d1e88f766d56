package trash

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/filegov/filegov/internal/fsys"
)

// UndoOptions adjust PlanUndo.
type UndoOptions struct {
	// History lists the jobs of the token's origin, oldest first.
	History []Token
	// Only limits the undo to these real paths, which may lie inside a deleted
	// or moved tree, and to the changes that they cannot be undone without.
	Only []string
	// Force sends later work that is in the way to the trash.
	Force bool
}

// An Undo is a checked plan to take a job back.
type Undo struct {
	// Slot describes it. Its Token is set only if Repeated.
	Slot
	// Repeated says that an earlier undo, the one in Slot, has done it already.
	Repeated bool
	// Snapshot says that it restores copies made by Save over whatever is there now.
	Snapshot bool

	m, earlier *manifest
}

// A ConflictError lists the later work that stands in the way of an undo.
type ConflictError struct{ Conflicts []Conflict }

// A Conflict is one path that is not as a job left it.
type Conflict struct{ Path, Reason string }

func (e *ConflictError) Error() string {
	var b strings.Builder
	for i, c := range e.Conflicts {
		if i > 0 {
			b.WriteString("; ")
		}
		fmt.Fprintf(&b, "%q %s", c.Path, c.Reason)
	}
	return b.String()
}

// PlanUndo works out how to take back what stands of the job token, which may
// itself be an undo, and checks every path. It changes nothing. If later work
// is in the way, the error is a *ConflictError.
func (t *Trash) PlanUndo(ctx context.Context, token Token, opts UndoOptions) (*Undo, error) {
	s, err := t.begin()
	if err != nil {
		return nil, err
	}
	defer s.end()
	if !slices.Contains(opts.History, token) {
		opts.History = append(slices.Clip(opts.History), token)
	}
	jobs, err := s.loadAll(opts.History)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(jobs, func(m *manifest) bool { return m.phase == purging }) {
		return nil, fmt.Errorf("%s was %w", token, ErrPurged)
	}
	u := &undoPlan{
		session: s, ctx: ctx, family: jobs, force: opts.Force, layout: s.layoutOf(nil), replaces: map[string]bool{},
		m: &manifest{Origin: jobs[0].Origin, Undoes: token, Roots: jobs[0].Roots, Reverses: map[Token][]int{}},
	}
	return u.plan(opts.Only)
}

// Undo carries out a plan as a new job, whose own token redoes what it undid.
func (t *Trash) Undo(ctx context.Context, job Job, plan *Undo) error {
	if plan.Repeated {
		return nil
	}
	return t.run(ctx, job, plan.m, plan.earlier)
}

type undoPlan struct {
	*session
	ctx    context.Context
	family family
	force  bool

	m         *manifest
	layout    layout
	replaces  map[string]bool // paths whose current entry gives way without Force
	spare     []ref           // parents to remove if they become empty, and else to leave standing
	conflicts []Conflict
}

func (u *undoPlan) plan(only []string) (*Undo, error) {
	token := u.m.Undoes
	refs := u.family.standing(token)
	if len(only) > 0 && len(refs) > 0 {
		chosen, err := u.narrow(refs, only)
		if err != nil {
			return nil, err
		}
		if len(chosen)+len(u.m.Changes) == 0 {
			return u.repeat(u.family.lastUndo(token, only[0]))
		}
		if u.m.Partial = countFiles(chosen) < countFiles(refs); u.m.Partial {
			refs = chosen
		} else {
			u.spare = nil
		}
	}
	if len(refs)+len(u.m.Changes) == 0 {
		return u.repeat(u.family.lastUndo(token, ""))
	}
	if err := u.reverseAll(refs); err != nil {
		return nil, err
	}
	if err := u.clearTheWay(); err != nil {
		return nil, err
	}
	if len(u.conflicts) > 0 {
		return nil, &ConflictError{u.conflicts}
	}

	u.m.Token = "next" // until the job has one
	u.m.InEffect = len(append(u.family, u.m).standing(u.m.Origin)) > 0
	u.m.Token = ""
	undo := &Undo{Slot: *u.describe(u.m), m: u.m}
	undo.Dir = ""
	for _, saved := range u.replaces {
		undo.Snapshot = undo.Snapshot || saved
	}
	if !u.m.Partial && len(u.m.Reverses) == 1 {
		undo.earlier = refs[0].job
	}
	return undo, nil
}

func (u *undoPlan) repeat(m *manifest) (*Undo, error) {
	if m == nil {
		return nil, fmt.Errorf("nothing is left to undo there: it was %w", ErrUntouched)
	}
	return &Undo{Slot: *u.describe(m), Repeated: true}, nil
}

// countFiles counts the refs that are more than bookkeeping.
func countFiles(refs []ref) (n int) {
	for _, r := range refs {
		if r.index != wholeJob && !r.change().incidental() {
			n++
		}
	}
	return n
}

func (u *undoPlan) add(c *change) {
	u.m.Changes = append(u.m.Changes, c)
	u.layout.add(u.abs(c.source()), string(c.To))
}

func (u *undoPlan) reverses(job *manifest, indexes ...int) {
	u.m.Reverses[job.Token] = append(u.m.Reverses[job.Token], indexes...)
}

// conflict records later work at path, unless Force overrides it.
func (u *undoPlan) conflict(path, reason string) {
	if !u.force {
		u.conflicts = append(u.conflicts, Conflict{path, reason})
	}
}

// reverseAll plans the opposite of each change.
func (u *undoPlan) reverseAll(refs []ref) error {
	placed := layout{taken: map[string]bool{}}
	trees := map[string]bool{}
	var parents []ref
	for _, r := range refs {
		u.reverses(r.job, r.index)
		if r.index == wholeJob || r.change().To == "" {
			continue
		}
		c := r.change()
		placed.taken[string(c.To)] = true
		if c.isDir() && !c.incidental() {
			trees[string(c.To)] = true
		}
	}
	below := placed.takenBelow()

	movedBack := map[*change]bool{} // originals that an edited copy stands in for
	for _, r := range refs {
		u.dirs.Trim()
		var err error
		switch {
		case r.index == wholeJob || r.change().To == "":
		case r.change().Parent:
			parents = append(parents, r)
		case r.change().Aside && depthAmong(trees, string(r.change().To)) == 0:
			// It only stepped aside, and no tree is about to carry it off.
		case r.change().From != "":
			err = u.moveBack(r.change(), r.change().From)
		default:
			err = u.withdraw(r, below[string(r.change().To)], movedBack)
		}
		if err != nil {
			return err
		}
	}
	if err := u.removeParents(parents); err != nil {
		return err
	}
	for _, r := range refs {
		if r.index != wholeJob && r.change().To == "" && !movedBack[r.change()] {
			if err := u.restore(r.change()); err != nil {
				return err
			}
		}
	}
	return nil
}

// moveBack returns whatever is now at c.To, edited or not, to where it came from.
func (u *undoPlan) moveBack(c *change, origin fsys.Text) error {
	path := string(c.To)
	st, found, err := u.exists(path)
	switch {
	case err != nil || u.layout.taken[path]:
	case !found && c.Aside:
	case !found:
		u.conflict(path, "is no longer there, so it cannot move back")
	case st.Mode.IsDir() != c.isDir():
		u.conflict(path, "is no longer the "+c.Type+" that was moved there")
	default:
		now := likenessOf(fsys.StateOf(st))
		if c.isDir() {
			now.Files, now.Bytes = c.Files, c.Bytes // for show; a walk would cost what a rename saves
		}
		u.add(&change{From: c.To, To: origin, Aside: c.Aside, likeness: now})
	}
	return err
}

// withdraw sends what a job created or restored to the trash.
func (u *undoPlan) withdraw(r ref, skip map[string]bool, movedBack map[*change]bool) error {
	c := r.change()
	path := string(c.To)
	if _, found, err := u.exists(path); !found || u.layout.taken[path] {
		return err
	}
	now, err := u.inspectAs(u.ctx, c.likeness, path, skip)
	switch {
	case err != nil:
		return err
	case c.equals(now):
	case c.CopyOf != nil:
		original := r.job.Changes[*c.CopyOf]
		movedBack[original] = true
		return u.moveBack(c, original.From)
	default:
		u.conflict(path, "has been changed since")
	}
	u.add(&change{From: c.To, likeness: now})
	return nil
}

// removeParents removes the directories that a job made and the undo leaves empty.
func (u *undoPlan) removeParents(parents []ref) error {
	parents = append(parents, u.spare...)
	slices.SortFunc(parents, func(a, b ref) int { return len(b.change().To) - len(a.change().To) })
	for _, r := range parents {
		u.dirs.Trim()
		path := string(r.change().To)
		d, err := u.dirs.Open(path)
		if fsys.IsAbsent(err) || u.layout.taken[path] {
			continue
		} else if err != nil {
			return err
		}
		names, err := d.Names()
		if err != nil {
			return err
		}
		if slices.ContainsFunc(names, func(name string) bool { return !u.layout.taken[fsys.Join(path, name)] }) {
			continue
		}
		if err := u.removeParent(path, names); err != nil {
			return err
		}
		if slices.Contains(u.spare, r) {
			u.reverses(r.job, r.index)
		}
	}
	return nil
}

// removeParent plans the removal of a directory all of whose entries are taken.
func (u *undoPlan) removeParent(path string, entries []string) error {
	skip := make(map[string]bool, len(entries))
	for _, name := range entries {
		skip[name] = true
	}
	empty, err := u.inspect(u.ctx, path, skip)
	u.add(&change{From: fsys.Text(path), Parent: true, likeness: empty})
	return err
}

// restore brings back what a job left in the trash.
func (u *undoPlan) restore(c *change) error {
	u.dirs.Trim()
	item := u.abs(c.Item)
	st, found, err := u.exists(item)
	if err != nil || !found && c.Parent {
		return err
	} else if !found {
		return fmt.Errorf("%w: the copy of %q is missing from %s", ErrUnreadable, c.From, fsys.Parent(item))
	}
	// What was recorded saves a walk, unless the item may have changed in the trash.
	now := c.likeness
	if !now.resembles(st) || now.isDir() && u.family.hasParts() {
		if now, err = u.inspect(u.ctx, item, nil); err != nil {
			return err
		}
	}
	now.Inode = st.Inode
	u.replaces[string(c.From)] = c.Saved
	if _, taken := u.layout.put[string(c.From)]; !taken || !c.Parent {
		u.add(&change{Restores: c.Item, To: c.From, Parent: c.Parent, likeness: now})
	}
	return nil
}
