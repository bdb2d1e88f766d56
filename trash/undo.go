package trash

// How an undo is planned
//
// History is a list of layers, in the order in which they ran. A layer is what
// one job did for one request, and its steps all happened at once. Planning has
// four stages, and only reads:
//
//  1. Find the steps that still stand: those that no later layer has reversed
//     (standing.go, rewind.go).
//  2. If the undo is limited to paths, keep the steps at those paths and the
//     ones that they cannot be undone without (only.go).
//  3. Play each layer's inverse, newest first, on a virtual tree, and write down
//     what that took as a new layer (reverse.go, place.go). Whatever is not as
//     the layer left it is a conflict.
//  4. Compare the virtual tree with the disk, and hand the difference to the
//     journal as one job (difference.go).
//
// For example, a run made three requests:
//
//	1  overwrite a      a is v1, and slot 1 keeps v0
//	2  move a to b
//	3  overwrite b      b is v2, and slot 3 keeps v1
//
// Their inverses, newest first, are the layers of the new job:
//
//	3' v2 goes from b to the trash, and v1 from slot 3 to b
//	2' v1 goes from b to a
//	1' v1 goes from a to the trash, and v0 from slot 1 to a
//
// The journal is given only the net change: v2 and v1 move into the new slot,
// and v0 moves to a. The layers are kept in the manifest, so redoing is the same
// four stages again, and each request keeps a history and items of its own.

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// UndoOptions adjust PlanUndo and PlanRewind.
type UndoOptions struct {
	// History lists the jobs of every origin concerned, oldest first.
	History []Token
	// Since lists the jobs of any origin that finished after the given one,
	// oldest first. If it is nil, the times in their manifests decide.
	Since func(Token) ([]Token, error)
	// Only limits PlanUndo to these real paths, which may lie inside a deleted
	// or moved tree, and to the changes that they cannot be undone without.
	Only []string
	// Along adds paths to Only. One that the job did not change is passed over.
	Along []string
	// Force sends later work that is in the way to the trash, and leaves in
	// effect the steps that cannot be reversed.
	Force bool
}

// An Undo is a checked plan to take jobs back.
type Undo struct {
	// Slot describes it. Its Token is set only if Repeated.
	Slot
	// Repeated says that an earlier undo, the one in Slot, has done it already.
	Repeated bool
	// Partial says that some of what the token did still stands afterwards. Only PlanUndo sets it.
	Partial bool
	// Snapshot says that it restores copies made by Save over whatever is there now.
	Snapshot bool
	// Suspects are moved entries that will move back, though each may be
	// another file than was moved: an editor's new version, or a stranger.
	Suspects []string
	// Gone are moved entries that Force passes over, since they are no longer there.
	Gone []string
	// Shares divides the plan by origin, latest first. If it is Repeated, a
	// share has only its Origin and Entries.
	Shares []*Share
	// Found holds each path of Only that this undo or an earlier one takes back.
	Found map[string]bool

	m *manifest
}

// A Share is what an undo does for one origin.
type Share struct {
	Origin Token
	// InEffect says whether any of the origin's changes stands afterwards.
	InEffect bool
	// Redoes says that the undo puts the origin's changes back in effect.
	Redoes bool
	// Recorded says that the job becomes part of the origin's history.
	Recorded bool
	// Entries is nil if the undo has nothing to report for this origin.
	Entries []Entry
	// Stays is what is in effect afterwards.
	Stays []Entry
	// Conflicts lists what Force overrides.
	Conflicts []Conflict
	// Snapshot and Suspects are as in Undo.
	Snapshot bool
	Suspects []string
	// Altered are paths that come back different from how they went to the trash.
	Altered []string
	// Unsteady are paths whose saved version was changing while it was copied.
	Unsteady []string
	// Lost are paths that do not come back, since no copy of them is kept.
	Lost []string
}

// A ConflictError lists the later work that stands in the way of an undo.
type ConflictError struct {
	Conflicts []Conflict
	// Final says that Force would not help.
	Final bool
}

// A Conflict is one path that is not as a job left it.
type Conflict struct {
	Path, Reason string
	// By is the origin of the later job that caused it, if one did.
	By Token
	// Stays says that the step cannot be reversed, so Force leaves it in effect.
	// Otherwise Force sends what is at Path to the trash.
	Stays bool
	// Seal changes when what is at Path does.
	Seal string
}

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

// A RootError says that a root is no longer where a job found it. It matches ErrUnreachable.
type RootError struct{ Root string }

func (e *RootError) Error() string { return fmt.Sprintf("root %q is out of reach", e.Root) }

// Unwrap returns ErrUnreachable.
func (e *RootError) Unwrap() error { return ErrUnreachable }

// PlanUndo works out how to take back what stands of the job token, which may
// itself be an undo, and checks every path. It changes nothing. If later work
// is in the way, the error is a *ConflictError.
//
// Of a job with several origins, it takes those whose first job is in History.
func (t *Trash) PlanUndo(ctx context.Context, token Token, opts UndoOptions) (*Undo, error) {
	s := t.begin()
	defer s.end()
	h, err := s.loadHistory(withToken(opts.History, token), opts.Since)
	if err != nil {
		return nil, err
	}
	chosen := h.standing(token)
	for i := range chosen {
		chosen[i].only = slices.Concat(opts.Only, opts.Along)
	}
	undo, err := h.plan(ctx, chosen, opts.Force)
	if err != nil {
		return nil, err
	}
	for _, path := range opts.Only {
		if !undo.Found[path] && h.lastUndo(token, path) == nil {
			return nil, fmt.Errorf("%q was %w", path, ErrUntouched)
		}
	}
	if undo.Repeated {
		return h.repeat(token, opts.Only)
	}
	undo.m.Undoes = token
	undo.Partial = h.standsInPart(token) // h has the plan's layers by now
	return undo, nil
}

func (h *history) standsInPart(token Token) bool {
	return slices.ContainsFunc(h.standing(token), selection.hasChanges)
}

func withToken(history []Token, token Token) []Token {
	if slices.Contains(history, token) {
		return history
	}
	return append(slices.Clip(history), token)
}

// repeat describes the undo that has already taken token back.
func (h *history) repeat(token Token, only []string) (*Undo, error) {
	path := ""
	if len(only) > 0 {
		path = only[0]
	}
	last := h.lastUndo(token, path)
	if last == nil {
		return nil, fmt.Errorf("nothing is left to undo there: it was %w", ErrUntouched)
	}
	undo := &Undo{Slot: *h.describeShare(last.job, last.Origin), Repeated: true, Partial: h.standsInPart(token)}
	shares := map[Token]*Share{}
	echoes := last.job.onlyEchoes()
	_, against := h.sides(token)
	for _, l := range against {
		if l.job != last.job {
			continue
		}
		if shares[l.Origin] == nil {
			shares[l.Origin] = &Share{Origin: l.Origin, Redoes: h.redoes(l)}
			undo.Shares = append(undo.Shares, shares[l.Origin])
		}
		for _, c := range l.reported(echoes) {
			shares[l.Origin].Entries = append(shares[l.Origin].Entries, l.entry(c))
		}
	}
	return undo, nil
}

// A Target is one origin to rewind.
type Target struct {
	Origin Token
	// Only is as in UndoOptions, but a path that the origin did not change is passed over.
	Only []string
}

// PlanRewind is PlanUndo for several origins at once, as one net change. What
// one of them did is never in the way of another. If nothing is left to undo,
// the plan is Repeated and has no Slot.
func (t *Trash) PlanRewind(ctx context.Context, targets []Target, opts UndoOptions) (*Undo, error) {
	s := t.begin()
	defer s.end()
	h, err := s.loadHistory(opts.History, opts.Since)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(targets, func(t Target) bool { return len(t.Only) > 0 }) {
		return h.rewind(ctx, targets, opts.Force)
	}
	var chosen []selection
	for _, target := range targets {
		for _, sel := range h.standing(target.Origin) {
			sel.only = target.Only
			chosen = append(chosen, sel)
		}
	}
	undo, err := h.plan(ctx, chosen, opts.Force)
	if err != nil {
		return nil, err
	}
	for _, target := range targets {
		maps.Copy(undo.Found, h.undoneAmong(target))
	}
	return undo, nil
}

// Find sorts the paths of target into those at which its changes stand, and
// those at which they have been undone. It leaves out those that it never changed.
func (t *Trash) Find(ctx context.Context, target Target, opts UndoOptions) (standing, undone map[string]bool, err error) {
	s := t.begin()
	defer s.end()
	h, err := s.loadHistory(opts.History, opts.Since)
	if err != nil {
		return nil, nil, err
	}
	chosen := h.standing(target.Origin)
	p := newPlanner(ctx, h, chosen, nil)
	for _, sel := range chosen {
		sel.only = target.Only
		if err := p.checkRoots(sel); err != nil {
			return nil, nil, err
		}
		if _, err := p.narrow(sel); err != nil {
			return nil, nil, err
		}
	}
	undone = h.undoneAmong(target)
	maps.DeleteFunc(undone, func(path string, _ bool) bool { return p.found[path] })
	return p.found, undone, nil
}

// Undo carries out a plan as a new job, whose own token redoes what it undid.
func (t *Trash) Undo(ctx context.Context, job Job, plan *Undo) error {
	if plan.Repeated {
		return nil
	}
	return t.run(ctx, job, plan.m)
}
