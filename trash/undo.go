package trash

import (
	"context"
	"fmt"
	"slices"
	"strings"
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
	// Suspects are moved entries that will move back, though each may be
	// another file than was moved: an editor's new version, or a stranger.
	Suspects []string
	// Gone are moved entries that Force passes over, since they are no longer there.
	Gone []string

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
	s := t.begin()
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
		m: &manifest{Origin: jobs[0].Origin, Undoes: token, Roots: jobs[0].Roots, Local: jobs[0].Local, Reverses: map[Token][]int{}},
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

	m              *manifest
	layout         layout
	replaces       map[string]bool // paths whose current entry gives way without Force
	parts          []treePart
	since          []*manifest     // see jobsSince
	standIns       map[string]bool // see isStandIn
	spare          []ref           // parents to remove if they become empty, and else to leave standing
	conflicts      []Conflict
	suspects, gone []string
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
	undo := &Undo{Slot: *u.describe(u.m), Suspects: u.suspects, Gone: u.gone, m: u.m}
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
