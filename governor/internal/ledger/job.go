package ledger

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/pending"
	"github.com/filegov/filegov/trash"
)

// A job is one run of the trash for a request: its execution, an undo, or the
// saving of a command's files. The record's Working token claims it in the
// store before it starts, and complete or abandon clears the claim. The work
// lock is held throughout, so a claim found while it is free is a dead process's.

// A Note is what a manifest says of its request, so that the record can be rebuilt.
type Note struct {
	ID          model.ID    `json:"id"`
	Scope       model.Scope `json:"scope"`
	Fingerprint string      `json:"fingerprint"`
	Created     time.Time   `json:"created_at"`
	DecidedBy   string      `json:"decided_by,omitempty"`
}

// LockWork waits for the lock under which a user's files change.
func (l *Ledger) LockWork(ctx context.Context) (unlock func(), err error) {
	st, err := l.Open()
	if err != nil {
		return nil, err
	}
	unlock, err = st.Store.LockWork(ctx)
	return unlock, failure.Explain(err)
}

// UpdateWhileWorking is update for the holder of the work lock.
func (l *Ledger) UpdateWhileWorking(ctx context.Context, fn func(*pending.Tx) error) error {
	return l.Transact(ctx, (*pending.Store).Update, true, fn)
}

// RunJob runs the job that rec has claimed, and records how it ended.
func (l *Ledger) RunJob(ctx context.Context, rec *pending.Record, task model.Task, inEffect bool, event pending.Event, run func(trash.Job) error) error {
	progress := l.Listeners.NewMeter(task)
	about, err := json.Marshal(Note{rec.ID, rec.Scope, rec.Fingerprint, rec.Created.UTC(), rec.Decider})
	if err == nil {
		err = run(trash.Job{
			Token: rec.Working, Note: about, Progress: progress.Add,
			Commit: func() error { return l.commit(ctx, rec, inEffect, event) },
		})
	}
	progress.Finish()
	if err != nil {
		_ = l.abandon(ctx, rec, event.Actor, err) // if that fails too, the claim stays for recovery
	}
	return err
}

// commit is complete for a job that can still be rolled back. A commit that
// reports failure may have happened all the same, so it looks.
func (l *Ledger) commit(ctx context.Context, rec *pending.Record, inEffect bool, event pending.Event) error {
	err := l.complete(ctx, rec, inEffect, event)
	if err == nil {
		return nil
	}
	var now pending.Record
	readErr := l.Opened.Store.View(context.WithoutCancel(ctx), func(tx *pending.Tx) (err error) {
		now, err = tx.Get(rec.ID)
		return err
	})
	switch {
	case readErr != nil:
		return fmt.Errorf("the change is made but its record was %w: %w", trash.ErrUnfinished, err)
	case slices.Contains(now.Tokens, rec.Working):
		*rec = now
		return nil
	}
	return err
}

// Rewrite writes a change to rec, which keeps its old value if that fails. The
// disk has changed or not by now, so cancelling ctx does not stop it.
func (l *Ledger) Rewrite(ctx context.Context, rec *pending.Record, change func(*pending.Tx, *pending.Record) error) error {
	next := *rec
	err := l.Opened.Store.Update(context.WithoutCancel(ctx), func(tx *pending.Tx) error { return change(tx, &next) })
	if err == nil {
		*rec = next
	}
	return err
}

func StatusOf(inEffect bool) model.Status {
	if inEffect {
		return model.StatusExecuted
	}
	return model.StatusUndone
}

// complete records that the claimed job has finished.
func (l *Ledger) complete(ctx context.Context, rec *pending.Record, inEffect bool, event pending.Event) error {
	token, isUndo := rec.Working, len(rec.Tokens) > 0
	event.Token = token
	if isUndo && event.Type == "" {
		event.Type = "undone"
	}
	err := l.Rewrite(ctx, rec, func(tx *pending.Tx, rec *pending.Record) error {
		if rec.Status == model.StatusGranted { // a grant is spent only once its files are safe
			if err := SetStatus(tx, rec, model.StatusRunning, pending.Event{Actor: event.Actor}); err != nil {
				return err
			}
		}
		rec.Tokens, rec.Working, rec.Note = append(slices.Clip(rec.Tokens), token), "", ""
		return SetStatus(tx, rec, StatusOf(inEffect), event)
	})
	switch {
	case err != nil:
	case isUndo:
		l.Listeners.Emit(model.Event{Type: model.EventOperationUndone, UndoToken: token, Actor: event.Actor}, *rec)
	default:
		l.Listeners.Emit(model.Event{Type: model.EventOperationExecuted, UndoToken: token, Actor: event.Actor}, *rec)
	}
	return err
}

// abandon records that the claimed job did not happen, because of cause.
func (l *Ledger) abandon(ctx context.Context, rec *pending.Record, actor string, cause error) error {
	e := failure.From(cause)
	event := pending.Event{Actor: actor, Detail: e.Message}
	err := l.Rewrite(ctx, rec, func(tx *pending.Tx, rec *pending.Record) error {
		to := model.StatusFailed
		switch {
		case rec.Status == model.StatusGranted: // saving moves nothing, and the grant stays good
			to, event.Type = rec.Status, "save_failed"
		case errors.Is(cause, trash.ErrUnfinished):
			rec.Note = e.Message
			return SetStatus(tx, rec, model.StatusDamaged, event)
		case len(rec.Tokens) > 0:
			to, event.Type = rec.Status, "undo_failed"
		case e.Code == model.CodeStale:
			to = model.StatusStale
		case failure.ByPolicy(e.Code):
			to, rec.Decider = model.StatusDenied, "gate"
		}
		if rec.Working = ""; to != rec.Status {
			rec.Note = e.Message
		}
		return SetStatus(tx, rec, to, event)
	})
	if err == nil {
		l.Listeners.Emit(model.Event{Type: model.EventOperationFailed, Actor: actor, Message: e.Message}, *rec)
	}
	return err
}
