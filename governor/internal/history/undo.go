package history

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/filegov/filegov/governor/internal/effects"
	"github.com/filegov/filegov/governor/internal/ledger"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/text/escape"
	"github.com/filegov/filegov/internal/text/words"
	"github.com/filegov/filegov/pending"
	"github.com/filegov/filegov/trash"
)

// Undo takes back what token did.
func (h *History) Undo(ctx context.Context, token model.Token, opts model.UndoOptions) (model.Undo, error) {
	return h.undo(ctx, token, opts, false)
}

// undo with dryRun makes every check, and changes nothing.
func (h *History) undo(ctx context.Context, token model.Token, opts model.UndoOptions, dryRun bool) (model.Undo, error) {
	var owner pending.Record
	err := h.Ledger.View(ctx, func(tx *pending.Tx) (err error) {
		owner, err = ledger.OwnerOf(tx, token)
		return err
	})
	if err != nil {
		return model.Undo{}, failure.Explain(err)
	}
	if err := ledger.CheckRootsExist(owner); err != nil && !owner.Purged && h.Who.Authorize(owner) == nil {
		return model.Undo{}, err
	}
	unlock, err := h.Ledger.LockRoots(ctx, ledger.RootsOf(owner))
	if err != nil {
		return model.Undo{}, err
	}
	defer unlock()

	found, damaged, err := h.findUndoable(ctx, token)
	req, err := found.Result(err)
	if err != nil {
		return model.Undo{}, h.Ledger.Refused(ctx, h.Who, req.ID, err)
	} else if req.RunByHost && len(req.Ops) == 0 {
		return model.Undo{}, failure.New(model.CodeConflict, "nothing was changed; `files show "+string(req.ID)+"` shows the command", "request %s saved no files: what its command did is beyond undo", req.ID)
	}
	only, err := effects.EntriesBefore(req, opts.Only)
	if err != nil {
		return model.Undo{}, err
	}
	rec := found.Record
	plan, err := h.Ledger.Trash().PlanUndo(ctx, token, trash.UndoOptions{History: rec.Tokens, Only: only, Force: opts.Force})
	if err == nil && !opts.Force {
		err = h.checkSuspects(ctx, rec, plan.Suspects)
	}
	if err != nil {
		return model.Undo{}, explainUndo(token, only, err)
	}
	undo := model.Undo{Undone: token, UndoToken: plan.Token, Ops: EffectsOf(plan.Entries), ID: rec.ID, Status: rec.Status, Repeated: plan.Repeated}
	if plan.Repeated || dryRun {
		return undo, nil
	}
	if err := ledger.CheckUndamaged(damaged, undo.Ops); err != nil {
		return model.Undo{}, err
	}
	undo.UndoToken, err = h.Ledger.Claim(ctx, &rec)
	if err == nil {
		event := pending.Event{Actor: h.Who.Name, Type: undoEvent(plan, only), Detail: "undoes " + string(token), Paths: only}
		err = h.Ledger.RunJob(ctx, model.TaskUndoing, []ledger.Share{{Record: &rec, InEffect: plan.InEffect, Event: event}}, func(job trash.Job) error { return h.Ledger.Trash().Undo(ctx, job, plan) })
	}
	if err != nil {
		return model.Undo{}, explainUndo(token, only, err)
	}
	undo.Status, undo.Warnings = rec.Status, undoWarnings(req, plan)
	return undo, nil
}

func undoWarnings(req model.Request, plan *trash.Undo) []model.Warning {
	warnings := slices.DeleteFunc(req.Warnings, func(w model.Warning) bool { return w.Code != effects.WarnBeyondUndo })
	if plan.Snapshot {
		warnings = append(warnings, effects.NewWarning("snapshot", "these are copies from before a command ran; the versions that were there now are in the trash, and files that it created stay"))
	}
	if n := len(plan.Suspects); n > 0 {
		warnings = append(warnings, effects.NewWarning("other_file", "%s that moved back may have been replaced or saved anew since the move, such as what was at %q", words.Count(n, "path"), plan.Suspects[0]))
	}
	for _, path := range plan.Gone {
		warnings = append(warnings, effects.NewWarning("gone", "what was moved to %q is no longer there, so it did not move back", path))
	}
	return warnings
}

// checkSuspects refuses to move back a file that a later request put in the
// place of the moved one. The disk cannot tell that from an edit, but the store can.
func (h *History) checkSuspects(ctx context.Context, undone pending.Record, suspects []string) error {
	if len(suspects) == 0 {
		return nil
	}
	var conflicts []trash.Conflict
	err := h.Ledger.Store().View(ctx, func(tx *pending.Tx) error {
		for rec, err := range tx.Records(model.StatusExecuted) {
			if err != nil || rec.ID == undone.ID || rec.Updated.Before(undone.Created) {
				return err
			}
			found, err := ledger.Load(tx, rec)
			later, err := found.Result(err)
			if err != nil {
				return err
			}
			cleared := effects.NewPathSet(slices.DeleteFunc(later.Ops, func(e model.Effect) bool { return e.Op == model.OpOverwrite }))
			for _, path := range suspects {
				if cleared.Covers(path) {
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

func (h *History) findUndoable(ctx context.Context, token model.Token) (req *ledger.Stored, damaged []*ledger.Stored, err error) {
	err = h.Ledger.View(ctx, func(tx *pending.Tx) error {
		rec, err := ledger.OwnerOf(tx, token)
		if err != nil {
			return err
		} else if rec.ID == "" {
			return failure.New(model.CodeNotFound, failure.HintList, "no request has the token %q", token)
		}
		if req, err = ledger.Load(tx, rec); err == nil {
			damaged, err = ledger.LoadDamaged(tx)
		}
		return err
	})
	switch {
	case err != nil:
		return nil, nil, err
	case h.Who.Authorize(req.Record) != nil:
		err = h.Who.Authorize(req.Record)
	case req.Purged:
		err = fmt.Errorf("%s was %w", token, trash.ErrPurged)
	case req.Status == model.StatusDamaged:
		err = ledger.ErrEnded(req.Record)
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

func explainUndo(token model.Token, only []string, err error) error {
	if errors.Is(err, trash.ErrChanged) {
		return failure.New(model.CodeConflict, "nothing was changed; try again", "%v", err)
	}
	conflict, ok := errors.AsType[*trash.ConflictError](err)
	if !ok {
		return failure.Explain(err)
	}
	problems := make([]model.Problem, len(conflict.Conflicts))
	for i, c := range conflict.Conflicts {
		if c.By != "" {
			c.Reason += " (a later request did that; undo that one first)"
		}
		problems[i] = failure.WithRawPath(model.Problem{Path: c.Path, Code: model.CodeConflict, Message: escape.Line(fmt.Sprintf("%q %s", c.Path, c.Reason))})
	}
	blocked := laterWork(problems)
	blocked.Hint = hintForce("nothing was changed", []string{string(token)}, only)
	return blocked
}

var errLaterWork = errors.New("later work is in the way")

// laterWork is the error of an undo that is blocked, as yet without a hint.
func laterWork(problems []model.Problem) *model.Error {
	e := failure.OfProblems(model.CodeConflict, "", errLaterWork.Error(), problems)
	e.Cause = errLaterWork
	e.Reason = model.ReasonLaterWork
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

// EffectsOf describes an undo. What returns to a path and what it displaces there are one effect.
func EffectsOf(entries []trash.Entry) []model.Effect {
	arriving, copied := map[string]bool{}, map[string]bool{}
	displaced := map[string]trash.Entry{}
	for _, e := range entries {
		if e.To == "" {
			displaced[e.From] = e
		} else {
			arriving[e.To], copied[e.From] = true, true
		}
	}
	list := []model.Effect{}
	for _, e := range entries {
		effect := model.Effect{Op: model.OpMove, Path: e.From, To: e.To, Type: e.Type, Files: e.Files, Bytes: e.Bytes}
		switch {
		case e.To == "" && (arriving[e.From] || copied[e.From]):
			continue
		case e.To == "":
			effect.Op = model.OpDelete
		case e.From == "":
			effect.Op, effect.Path, effect.To = model.OpRestore, e.To, ""
		}
		if old, ok := displaced[e.To]; ok {
			effect.Replaces, effect.ReplacedBytes = true, old.Bytes
		}
		list = append(list, effects.WithRawPaths(effect))
	}
	return list
}

// A History is the requests that have run, as one reviewer may see and undo them.
type History struct {
	Ledger *ledger.Ledger
	Who    ledger.Authority
}
