package governor

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/filegov/filegov/internal/escape"
	"github.com/filegov/filegov/internal/fsys"
	"github.com/filegov/filegov/pending"
	"github.com/filegov/filegov/trash"
)

// UndoOptions adjust Undo.
type UndoOptions struct {
	// Force sends later work that is in the way to the trash, from where the
	// undo's own token brings it back.
	Force bool
	// Only lists absolute paths to bring back, which may lie inside a deleted
	// tree. The same token undoes the rest later.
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
	only, err := realEntries(opts.Only)
	if err != nil {
		return Undo{}, err
	}
	unlock, err := r.g.lockWork(ctx)
	if err != nil {
		return Undo{}, err
	}
	defer unlock()

	rec, damaged, err := r.findUndoable(ctx, token)
	if err != nil {
		return Undo{}, explain(r.refused(ctx, rec.ID, err))
	}
	plan, err := r.g.state.trash.PlanUndo(ctx, trash.Token(token), trash.UndoOptions{History: fsys.Retype[trash.Token](rec.Tokens), Only: only, Force: opts.Force})
	if err != nil {
		return Undo{}, explainUndo(token, err)
	}
	undo := Undo{Undone: token, UndoToken: Token(plan.Token), Ops: effectsOf(plan.Entries), ID: rec.ID, Status: rec.Status, Repeated: plan.Repeated}
	if plan.Repeated {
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
		err = r.g.runJob(ctx, &rec, TaskUndo, plan.InEffect, event, func(job trash.Job) error { return r.g.state.trash.Undo(ctx, job, plan) })
	}
	if err != nil {
		return Undo{}, explainUndo(token, err)
	}
	if undo.Status = rec.Status; plan.Snapshot {
		undo.Warnings = []Warning{newWarning("snapshot", "these are copies from before a command ran; the versions that were there now are in the trash, and files that it created stay")}
	}
	return undo, nil
}

func (r *Reviewer) findUndoable(ctx context.Context, token Token) (rec pending.Record, damaged []*stored, err error) {
	err = r.g.transact(ctx, (*pending.Store).View, true, func(tx *pending.Tx) (err error) {
		if rec, err = ownerOf(tx, token); err != nil {
			return err
		}
		damaged, err = loadDamaged(tx)
		return err
	})
	switch {
	case err != nil:
	case rec.ID == "":
		err = newError(CodeNotFound, "`files approvals --all` lists the requests", "no request has the token %q", token)
	case r.sees(rec) != nil:
		err = r.sees(rec)
	case rec.Purged:
		err = fmt.Errorf("%s was %w", token, trash.ErrPurged)
	case rec.Status == StatusDamaged:
		err = errEnded(rec)
	}
	return rec, damaged, err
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

func explainUndo(token Token, err error) error {
	hint := "nothing was changed; move that away, or send it to the trash with `files undo --force " + string(token) + "`"
	if errors.Is(err, trash.ErrChanged) {
		return newError(CodeConflict, "nothing was changed; try again", "%v", err)
	}
	conflict, ok := errors.AsType[*trash.ConflictError](err)
	if !ok {
		return explain(err)
	}
	problems := make([]Problem, len(conflict.Conflicts))
	for i, c := range conflict.Conflicts {
		problems[i] = Problem{Path: c.Path, Code: CodeConflict, Message: escape.Line(fmt.Sprintf("%q %s", c.Path, c.Reason))}
	}
	return problemsError(CodeConflict, hint, "later work is in the way", problems)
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

// InEffectOptions adjust InEffect.
type InEffectOptions struct {
	// Run selects the requests of one run of an agent.
	Run string
	// Dir selects those in the root that holds this absolute path, if one does.
	Dir string
	// Path selects those that changed this absolute path, or something above or below it.
	Path  string
	Limit int
}

// InEffect returns the requests that can be undone, in the order to undo them: latest first.
func (r *Reviewer) InEffect(ctx context.Context, opts InEffectOptions) (requests []Request, err error) {
	var paths []string
	if opts.Path != "" {
		paths = append(paths, realEntry(opts.Path))
	}
	if root := r.g.rootOf(opts.Dir); root != "" {
		paths = append(paths, root)
	}
	err = r.g.view(ctx, func(tx *pending.Tx) error {
		return r.each(tx, StatusExecuted, func(rec pending.Record) (bool, error) {
			if rec.Purged || opts.Run != "" && rec.Scope.Run != opts.Run {
				return true, nil
			}
			found, err := load(tx, rec)
			req, err := found.result(err)
			// A command that had no files at risk left nothing to undo.
			if len(req.Ops) > 0 && !slices.ContainsFunc(paths, func(path string) bool { return !req.touches(path) }) {
				requests = append(requests, req)
			}
			return opts.Limit == 0 || len(requests) < opts.Limit, err
		})
	})
	return requests, explain(err)
}

func (req Request) touches(path string) bool {
	return slices.ContainsFunc(req.Ops, func(e Effect) bool { return e.touches(path) })
}

// rootOf returns the innermost root, named or saved, that holds dir, or "".
func (g *Governor) rootOf(dir string) (innermost string) {
	if dir == "" {
		return ""
	}
	dir = realPath(dir)
	for _, root := range realPaths(union(g.opts.Roots, g.opts.SavedRoots)) {
		if fsys.Within(root, dir) && len(root) > len(innermost) {
			innermost = root
		}
	}
	return innermost
}
