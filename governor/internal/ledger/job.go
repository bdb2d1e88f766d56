package ledger

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/pending"
	"github.com/filegov/filegov/trash"
)

// A Share is one request's part in a job. Most jobs have one; the undo of a run has many.
type Share struct {
	// Record is kept up to date as the job goes on.
	Record *pending.Record
	// InEffect says whether any of the request's changes stands once the job is done.
	InEffect bool
	// Event is audited then.
	Event pending.Event
}

// Claim marks records, which have run before, as having one new job in
// progress, and returns its token. The caller has locked their roots.
func (l *Ledger) Claim(ctx context.Context, recs ...*pending.Record) (model.Token, error) {
	token := pending.NewToken()
	shares := make([]Share, len(recs))
	for i, rec := range recs {
		shares[i].Record = rec
	}
	return token, l.rewriteAll(ctx, shares, func(tx *pending.Tx, s Share) error {
		s.Record.Working = token
		return tx.Put(s.Record.Status, *s.Record, pending.Event{})
	})
}

// RunJob runs the job that shares have claimed, and records how it ended for all of them at once.
func (l *Ledger) RunJob(ctx context.Context, task model.Task, shares []Share, run func(trash.Job) error) error {
	progress := l.Listeners.NewMeter(task)
	token := shares[0].Record.Working
	afterJob := func() {}
	defer func() { afterJob() }()
	note, err := json.Marshal(noteFor(shares))
	if err == nil {
		err = run(trash.Job{
			Token: token,
			Before: func(touched []string) error {
				after, err := l.Watcher.BeforeJob(ctx, token, touched)
				if err == nil {
					afterJob = after
				}
				return err
			},
			Note:     note,
			Progress: progress.Add,
			Commit:   func() error { return l.commit(ctx, shares) },
		})
	}
	progress.Finish()
	if err != nil {
		_ = l.abandon(ctx, shares, err) // if that fails too, the claim stays for recovery
	}
	return err
}

// commit is complete for a job that can still be rolled back. A commit that
// reports failure may have happened all the same, so it looks.
func (l *Ledger) commit(ctx context.Context, shares []Share) error {
	token := shares[0].Record.Working
	err := l.complete(ctx, shares)
	if err == nil {
		return nil
	}
	now := make([]pending.Record, len(shares))
	readErr := l.store.View(context.WithoutCancel(ctx), func(tx *pending.Tx) (err error) {
		for i := 0; i < len(shares) && err == nil; i++ {
			now[i], err = tx.Get(shares[i].Record.ID)
		}
		return err
	})
	if readErr != nil {
		return fmt.Errorf("the change is made but its record was %w: %w", trash.ErrUnfinished, err)
	}
	if !slices.Contains(now[0].Tokens, token) {
		return err
	}
	for i, s := range shares {
		*s.Record = now[i]
	}
	return nil
}

// Rewrite writes a change to rec, which keeps its old value if that fails. The
// disk has changed or not by now, so cancelling ctx does not stop it.
func (l *Ledger) Rewrite(ctx context.Context, rec *pending.Record, change func(*pending.Tx, *pending.Record) error) error {
	return l.rewriteAll(ctx, []Share{{Record: rec}}, func(tx *pending.Tx, s Share) error { return change(tx, s.Record) })
}

// rewriteAll is Rewrite for several records, in one transaction.
func (l *Ledger) rewriteAll(ctx context.Context, shares []Share, change func(*pending.Tx, Share) error) error {
	next := make([]pending.Record, len(shares))
	err := l.store.Update(context.WithoutCancel(ctx), func(tx *pending.Tx) error {
		for i, s := range shares {
			stored, err := tx.Get(s.Record.ID)
			if err != nil {
				return err
			}
			next[i] = *s.Record
			// A hook sets the link without locking the request's roots.
			next[i].LinkedRun = cmp.Or(next[i].LinkedRun, stored.LinkedRun)
			s.Record = &next[i]
			if err := change(tx, s); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	for i, s := range shares {
		*s.Record = next[i]
	}
	return nil
}

// StatusOf returns the status of a request that has run.
func StatusOf(inEffect bool) model.Status {
	if inEffect {
		return model.StatusExecuted
	}
	return model.StatusUndone
}

// complete records that the claimed job has finished.
func (l *Ledger) complete(ctx context.Context, shares []Share) error {
	token := shares[0].Record.Working
	isUndo := len(shares[0].Record.Tokens) > 0
	err := l.rewriteAll(ctx, shares, func(tx *pending.Tx, s Share) error {
		rec := s.Record
		event := s.Event
		if rec.Status == model.StatusGranted { // a grant is spent only once its files are safe
			if err := SetStatus(tx, rec, model.StatusRunning, pending.Event{Actor: event.Actor}); err != nil {
				return err
			}
		}
		event.Token = token
		if isUndo {
			event.Type = cmp.Or(event.Type, "undone")
		}
		rec.Tokens = append(slices.Clip(rec.Tokens), token)
		rec.Working = ""
		rec.Note = ""
		return SetStatus(tx, rec, StatusOf(s.InEffect), event)
	})
	if err != nil {
		return err
	}
	kind := model.EventOperationExecuted
	if isUndo {
		kind = model.EventOperationUndone
	}
	for _, s := range shares {
		l.Listeners.Emit(model.Event{Type: kind, UndoToken: token, Actor: s.Event.Actor}, *s.Record)
	}
	return nil
}

// abandon records that the claimed job did not happen, because of cause.
func (l *Ledger) abandon(ctx context.Context, shares []Share, cause error) error {
	e := failure.From(cause)
	err := l.rewriteAll(ctx, shares, func(tx *pending.Tx, s Share) error {
		rec := s.Record
		event := pending.Event{Actor: s.Event.Actor, Detail: e.Message}
		to := rec.Status
		switch {
		case rec.Status == model.StatusGranted: // saving moves nothing, and the grant stays good
			event.Type = "save_failed"
		case errors.Is(cause, trash.ErrUnfinished): // the claim stays, for a repair
			rec.Note = e.Message
			return SetStatus(tx, rec, model.StatusDamaged, event)
		case len(rec.Tokens) > 0:
			event.Type = "undo_failed"
		case e.Code == model.CodeStale:
			to = model.StatusStale
		case failure.ByPolicy(e.Code):
			to = model.StatusDenied
			rec.Decider = "gate"
		default:
			to = model.StatusFailed
		}
		rec.Working = ""
		if to != rec.Status {
			rec.Note = e.Message
		}
		return SetStatus(tx, rec, to, event)
	})
	if err != nil {
		return err
	}
	for _, s := range shares {
		l.Listeners.Emit(model.Event{Type: model.EventOperationFailed, Actor: s.Event.Actor, Message: e.Message}, *s.Record)
	}
	return nil
}
