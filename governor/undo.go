package governor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/filegov/filegov/internal/text/escape"
	"github.com/filegov/filegov/internal/text/words"
	"github.com/filegov/filegov/pending"
	"github.com/filegov/filegov/trash"
)

// UndoOptions adjust Undo.
type UndoOptions struct {
	// Force sends later work that is in the way to the trash, from where the
	// undo's own token brings it back.
	Force bool
	// Only lists absolute paths to bring back, which may lie inside a deleted
	// tree. The same token undoes the rest later. A path that the request did not
	// change is ErrMissing.
	Only []string
}

// An Undo is the result of taking a request back.
type Undo struct {
	Undone Token `json:"undone"`
	// UndoToken undoes this undo.
	UndoToken Token    `json:"undo_token"`
	Ops       []Effect `json:"ops"`
	// ID and Status are the request's. It stays executed while any of it stands.
	ID       ID        `json:"id"`
	Status   Status    `json:"status"`
	Warnings []Warning `json:"warnings,omitempty"`
	// Repeated says that this call changed nothing, because it had been made before.
	Repeated bool `json:"repeated,omitempty"`
}

// Undo takes back what token did, with every byte and all metadata, whole or
// not at all. Given the token of an undo, it redoes. If later work is in the
// way it fails with ErrConflict, lists all of it, and the token stays good.
func (r *Reviewer) Undo(ctx context.Context, token Token, opts UndoOptions) (Undo, error) {
	return r.undo(ctx, token, opts, false)
}

// undo with dryRun makes every check, and changes nothing.
func (r *Reviewer) undo(ctx context.Context, token Token, opts UndoOptions, dryRun bool) (Undo, error) {
	unlock, err := r.g.lockWork(ctx)
	if err != nil {
		return Undo{}, err
	}
	defer unlock()

	found, damaged, err := r.findUndoable(ctx, token)
	req, err := found.result(err)
	if err != nil {
		return Undo{}, r.refused(ctx, req.ID, err)
	} else if req.RunByHost && len(req.Ops) == 0 {
		return Undo{}, newError(CodeConflict, "nothing was changed; `files show "+string(req.ID)+"` shows the command", "request %s saved no files: what its command did is beyond undo", req.ID)
	}
	only, err := req.entries(opts.Only)
	if err != nil {
		return Undo{}, err
	}
	rec := found.Record
	plan, err := r.g.state.trash.PlanUndo(ctx, token, trash.UndoOptions{History: rec.Tokens, Only: only, Force: opts.Force})
	if err == nil && !opts.Force {
		err = r.g.checkSuspects(ctx, rec, plan.Suspects)
	}
	if err != nil {
		return Undo{}, explainUndo(token, only, err)
	}
	undo := Undo{Undone: token, UndoToken: plan.Token, Ops: effectsOf(plan.Entries), ID: rec.ID, Status: rec.Status, Repeated: plan.Repeated}
	if plan.Repeated || dryRun {
		return undo, nil
	}
	if err := checkUndamaged(damaged, undo.Ops); err != nil {
		return Undo{}, err
	}
	undo.UndoToken = pending.NewToken()
	err = r.g.record(ctx, &rec, func(tx *pending.Tx, rec *pending.Record) error {
		rec.Working = undo.UndoToken
		return tx.Put(rec.Status, *rec, pending.Event{})
	})
	if err == nil {
		event := pending.Event{Actor: r.name, Type: undoEvent(plan, only), Detail: "undoes " + string(token), Paths: only}
		err = r.g.runJob(ctx, &rec, TaskUndoing, plan.InEffect, event, func(job trash.Job) error { return r.g.state.trash.Undo(ctx, job, plan) })
	}
	if err != nil {
		return Undo{}, explainUndo(token, only, err)
	}
	undo.Status, undo.Warnings = rec.Status, undoWarnings(req, plan)
	return undo, nil
}

func undoWarnings(req Request, plan *trash.Undo) []Warning {
	w := warnings{list: slices.DeleteFunc(req.Warnings, func(w Warning) bool { return w.Code != warnBeyondUndo })}
	if plan.Snapshot {
		w.add("snapshot", "these are copies from before a command ran; the versions that were there now are in the trash, and files that it created stay")
	}
	if n := len(plan.Suspects); n > 0 {
		w.add("other_file", "%s that moved back may have been replaced or saved anew since the move, such as what was at %q", words.Count(n, "path"), plan.Suspects[0])
	}
	for _, path := range plan.Gone {
		w.add("gone", "what was moved to %q is no longer there, so it did not move back", path)
	}
	return w.list
}

// checkSuspects refuses to move back a file that a later request put in the
// place of the moved one. The disk cannot tell that from an edit, but the store can.
func (g *Governor) checkSuspects(ctx context.Context, undone pending.Record, suspects []string) error {
	if len(suspects) == 0 {
		return nil
	}
	var conflicts []trash.Conflict
	err := g.state.store.View(ctx, func(tx *pending.Tx) error {
		for rec, err := range tx.Records(StatusExecuted) {
			if err != nil || rec.ID == undone.ID || rec.Updated.Before(undone.Created) {
				return err
			}
			found, err := load(tx, rec)
			later, err := found.result(err)
			if err != nil {
				return err
			}
			cleared := newPathSet(slices.DeleteFunc(later.Ops, func(e Effect) bool { return e.Op == OpOverwrite }))
			for _, path := range suspects {
				if cleared.covers(path) {
					conflicts = append(conflicts, trash.Conflict{Path: path, Reason: fmt.Sprintf("was replaced by the later request %.10s; undo that one first", rec.ID)})
				}
			}
		}
		return nil
	})
	if err == nil && len(conflicts) > 0 {
		return &trash.ConflictError{Conflicts: conflicts}
	}
	return err
}

func (r *Reviewer) findUndoable(ctx context.Context, token Token) (req *stored, damaged []*stored, err error) {
	err = r.g.transact(ctx, (*pending.Store).View, true, func(tx *pending.Tx) error {
		rec, err := ownerOf(tx, token)
		if err != nil {
			return err
		} else if rec.ID == "" {
			return newError(CodeNotFound, hintList, "no request has the token %q", token)
		}
		if req, err = load(tx, rec); err == nil {
			damaged, err = loadDamaged(tx)
		}
		return err
	})
	switch {
	case err != nil:
		return nil, nil, err
	case r.sees(req.Record) != nil:
		err = r.sees(req.Record)
	case req.Purged:
		err = fmt.Errorf("%s was %w", token, trash.ErrPurged)
	case req.Status == StatusDamaged:
		err = errEnded(req.Record)
	}
	return req, damaged, err
}

func undoEvent(plan *trash.Undo, only []string) string {
	switch {
	case !plan.InEffect:
		return "undone"
	case len(only) > 0:
		return "partly_undone"
	}
	return "redone"
}

func explainUndo(token Token, only []string, err error) error {
	if errors.Is(err, trash.ErrChanged) {
		return newError(CodeConflict, "nothing was changed; try again", "%v", err)
	}
	conflict, ok := errors.AsType[*trash.ConflictError](err)
	if !ok {
		return explain(err)
	}
	problems := make([]Problem, len(conflict.Conflicts))
	for i, c := range conflict.Conflicts {
		problems[i] = Problem{Path: c.Path, Code: CodeConflict, Message: escape.Line(fmt.Sprintf("%q %s", c.Path, c.Reason))}.withRawPath()
	}
	blocked := laterWork(problems)
	blocked.Hint = hintForce("nothing was changed", []string{string(token)}, only)
	return blocked
}

var errLaterWork = errors.New("later work is in the way")

// laterWork is the error of an undo that is blocked, as yet without a hint.
func laterWork(problems []Problem) *Error {
	e := problemsError(CodeConflict, "", errLaterWork.Error(), problems)
	e.cause = errLaterWork
	return e
}

// hintForce offers to repeat the undo that args and only select.
func hintForce(state string, args, only []string) string {
	forced := append([]string{"files undo --force"}, args...)
	for _, path := range only {
		forced = append(forced, "--only", escape.Shell(path))
	}
	return state + "; put that right (`files log PATH` shows whether a request did it) and try again, or run `" + strings.Join(forced, " ") + "`, which sends what is in the way to the trash"
}

// effectsOf describes an undo. What returns to a path and what it displaces there are one effect.
func effectsOf(entries []trash.Entry) []Effect {
	arriving, copied := map[string]bool{}, map[string]bool{}
	displaced := map[string]trash.Entry{}
	for _, e := range entries {
		if e.To == "" {
			displaced[e.From] = e
		} else {
			arriving[e.To], copied[e.From] = true, true
		}
	}
	effects := []Effect{}
	for _, e := range entries {
		effect := Effect{Op: OpMove, Path: e.From, To: e.To, Type: e.Type, Files: e.Files, Bytes: e.Bytes}
		switch {
		case e.To == "" && (arriving[e.From] || copied[e.From]):
			continue
		case e.To == "":
			effect.Op = OpDelete
		case e.From == "":
			effect.Op, effect.Path, effect.To = OpRestore, e.To, ""
		}
		if old, ok := displaced[e.To]; ok {
			effect.Replaces, effect.ReplacedBytes = true, old.Bytes
		}
		effects = append(effects, effect.withRawPaths())
	}
	return effects
}
