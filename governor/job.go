package governor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/filegov/filegov/pending"
	"github.com/filegov/filegov/trash"
)

// A job is one run of the trash for a request: its execution, an undo, or the
// saving of a command's files. The record's Working token claims it in the
// store before it starts, and complete or abandon clears the claim. The work
// lock is held throughout, so a claim found while it is free is a dead process's.

// A note is what a manifest says of its request, so that the record can be rebuilt.
type note struct {
	ID          ID        `json:"id"`
	Scope       Scope     `json:"scope"`
	Fingerprint string    `json:"fingerprint"`
	Created     time.Time `json:"created_at"`
	DecidedBy   string    `json:"decided_by,omitempty"`
}

// lockWork waits for the lock under which a user's files change.
func (g *Governor) lockWork(ctx context.Context) (unlock func(), err error) {
	st, err := g.open()
	if err != nil {
		return nil, err
	}
	unlock, err = st.store.LockWork(ctx)
	return unlock, explain(err)
}

// claim is update for the holder of the work lock.
func (g *Governor) claim(ctx context.Context, fn func(*pending.Tx) error) error {
	return g.transact(ctx, (*pending.Store).Update, true, fn)
}

// runJob runs the job that rec has claimed, and records how it ended.
func (g *Governor) runJob(ctx context.Context, rec *pending.Record, task Task, inEffect bool, event pending.Event, run func(trash.Job) error) error {
	progress := g.meter(task)
	about, err := json.Marshal(note{rec.ID, rec.Scope, rec.Fingerprint, rec.Created.UTC(), rec.Decider})
	if err == nil {
		err = run(trash.Job{
			Token: rec.Working, Note: about, Progress: progress.add,
			Commit: func() error { return g.commit(ctx, rec, inEffect, event) },
		})
	}
	progress.finish()
	if err != nil {
		_ = g.abandon(ctx, rec, event.Actor, err) // if that fails too, the claim stays for recovery
	}
	return err
}

// commit is complete for a job that can still be rolled back. A commit that
// reports failure may have happened all the same, so it looks.
func (g *Governor) commit(ctx context.Context, rec *pending.Record, inEffect bool, event pending.Event) error {
	err := g.complete(ctx, rec, inEffect, event)
	if err == nil {
		return nil
	}
	var now pending.Record
	readErr := g.state.store.View(context.WithoutCancel(ctx), func(tx *pending.Tx) (err error) {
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

// record writes a change to rec, which keeps its old value if that fails. The
// disk has changed or not by now, so cancelling ctx does not stop it.
func (g *Governor) record(ctx context.Context, rec *pending.Record, change func(*pending.Tx, *pending.Record) error) error {
	next := *rec
	err := g.state.store.Update(context.WithoutCancel(ctx), func(tx *pending.Tx) error { return change(tx, &next) })
	if err == nil {
		*rec = next
	}
	return err
}

func statusOf(inEffect bool) Status {
	if inEffect {
		return StatusExecuted
	}
	return StatusUndone
}

// complete records that the claimed job has finished.
func (g *Governor) complete(ctx context.Context, rec *pending.Record, inEffect bool, event pending.Event) error {
	token, isUndo := rec.Working, len(rec.Tokens) > 0
	event.Token = token
	if isUndo && event.Type == "" {
		event.Type = "undone"
	}
	err := g.record(ctx, rec, func(tx *pending.Tx, rec *pending.Record) error {
		if rec.Status == StatusGranted { // a grant is spent only once its files are safe
			if err := move(tx, rec, StatusRunning, pending.Event{Actor: event.Actor}); err != nil {
				return err
			}
		}
		rec.Tokens, rec.Working, rec.Note = append(slices.Clip(rec.Tokens), token), "", ""
		return move(tx, rec, statusOf(inEffect), event)
	})
	switch {
	case err != nil:
	case isUndo:
		g.emit(Event{Type: EventOperationUndone, UndoToken: token, Actor: event.Actor}, *rec)
	default:
		g.emit(Event{Type: EventOperationExecuted, UndoToken: token, Actor: event.Actor}, *rec)
	}
	return err
}

// abandon records that the claimed job did not happen, because of cause.
func (g *Governor) abandon(ctx context.Context, rec *pending.Record, actor string, cause error) error {
	e := asError(cause)
	event := pending.Event{Actor: actor, Detail: e.Message}
	err := g.record(ctx, rec, func(tx *pending.Tx, rec *pending.Record) error {
		to := StatusFailed
		switch {
		case rec.Status == StatusGranted: // saving moves nothing, and the grant stays good
			to, event.Type = rec.Status, "save_failed"
		case errors.Is(cause, trash.ErrUnfinished):
			rec.Note = e.Message
			return move(tx, rec, StatusDamaged, event)
		case len(rec.Tokens) > 0:
			to, event.Type = rec.Status, "undo_failed"
		case e.Code == CodeStale:
			to = StatusStale
		case e.Code.byPolicy():
			to, rec.Decider = StatusDenied, "gate"
		}
		if rec.Working = ""; to != rec.Status {
			rec.Note = e.Message
		}
		return move(tx, rec, to, event)
	})
	if err == nil {
		g.emit(Event{Type: EventOperationFailed, Actor: actor, Message: e.Message}, *rec)
	}
	return err
}
