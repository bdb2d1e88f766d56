package ledger

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/pending"
	"github.com/filegov/filegov/trash"
)

// No daemon looks after the store. Instead each call first expires what is due,
// and recovers what a dead process left running.

var errUnsettled = errors.New("the store has unfinished business")

type transaction func(*pending.Store, context.Context, func(*pending.Tx) error) error

func (l *Ledger) View(ctx context.Context, fn func(*pending.Tx) error) error {
	return l.Transact(ctx, (*pending.Store).View, false, fn)
}

func (l *Ledger) update(ctx context.Context, fn func(*pending.Tx) error) error {
	return l.Transact(ctx, (*pending.Store).Update, false, fn)
}

// Transact runs fn on a settled store. Most of the time that takes one transaction.
func (l *Ledger) Transact(ctx context.Context, run transaction, holdsWork bool, fn func(*pending.Tx) error) error {
	st, err := l.Open()
	if err != nil {
		return err
	}
	var due, working []pending.Record
	err = run(st.Store, ctx, func(tx *pending.Tx) (err error) {
		if due, working, err = unfinished(tx); err != nil {
			return err
		} else if len(due)+len(working) > 0 {
			return errUnsettled
		}
		return fn(tx)
	})
	if !errors.Is(err, errUnsettled) {
		return err
	}
	if len(due) > 0 {
		_ = l.expire(ctx) // on a full disk, reading must go on; nothing trusts a due request
	}
	if holdsWork {
		if err := l.RecoverAll(ctx); err != nil {
			return err
		}
	} else if len(working) > 0 {
		// If the lock is taken, the work is in hand.
		if unlock, err := st.Store.TryLockWork(); err == nil {
			_ = l.RecoverAll(ctx) // as above; the next call tries again
			unlock()
		}
	}
	return run(st.Store, ctx, fn)
}

func unfinished(tx *pending.Tx) (due, working []pending.Record, err error) {
	if due, err = tx.Due(time.Now()); err != nil {
		return nil, nil, err
	}
	working, err = tx.Working()
	// What is being saved for a grant is its hook's to finish; what is damaged waits for a person.
	due = slices.DeleteFunc(due, func(rec pending.Record) bool { return rec.Working != "" })
	return due, slices.DeleteFunc(working, func(rec pending.Record) bool { return rec.Status == model.StatusDamaged }), err
}

func IsDue(rec pending.Record) bool {
	return (rec.Status == model.StatusPending || rec.Status == model.StatusGranted) && !time.Now().Before(rec.Expires)
}

func (l *Ledger) expire(ctx context.Context) error {
	var due []pending.Record
	err := l.Opened.Store.Update(ctx, func(tx *pending.Tx) (err error) {
		due, _, err = unfinished(tx)
		for i := 0; i < len(due) && err == nil; i++ {
			err = SetStatus(tx, &due[i], model.StatusExpired, pending.Event{Actor: "clock"})
		}
		return err
	})
	for i := 0; i < len(due) && err == nil; i++ {
		l.Listeners.Emit(model.Event{Type: model.EventApprovalResolved}, due[i])
	}
	return err
}

// SetStatus changes a record's status, if nobody else has.
func SetStatus(tx *pending.Tx, rec *pending.Record, to model.Status, event pending.Event) error {
	from := rec.Status
	event.Time = time.Now()
	rec.Status, rec.Updated = to, event.Time
	return tx.Put(from, *rec, event)
}

// RecoverAll settles the jobs of dead processes. The caller holds the work lock.
func (l *Ledger) RecoverAll(ctx context.Context) error {
	var working []pending.Record
	err := l.Opened.Store.View(ctx, func(tx *pending.Tx) (err error) {
		_, working, err = unfinished(tx)
		return err
	})
	for i := 0; i < len(working) && err == nil; i++ {
		err = l.Recover(ctx, &working[i], trash.RecoverOptions{})
	}
	return err
}

func (l *Ledger) Recover(ctx context.Context, rec *pending.Record, opts trash.RecoverOptions) error {
	const actor = model.ActorRecovery
	slot, err := l.Opened.Trash.Recover(rec.Working, opts)
	switch {
	case err != nil:
		return l.abandon(ctx, rec, actor, err)
	case slot != nil:
		return l.complete(ctx, rec, slot.InEffect, pending.Event{Actor: actor})
	}
	if rec.Status == model.StatusDamaged && len(rec.Tokens) > 0 { // an undo: back to what the last job left
		last, err := l.Opened.Trash.Recover(rec.Tokens[len(rec.Tokens)-1], trash.RecoverOptions{})
		if err != nil {
			return err
		}
		rec.Working, rec.Note = "", ""
		return l.Rewrite(ctx, rec, func(tx *pending.Tx, rec *pending.Record) error {
			return SetStatus(tx, rec, StatusOf(last == nil || last.InEffect), pending.Event{Type: "repaired", Actor: actor})
		})
	}
	return l.abandon(ctx, rec, actor, errors.New("it was interrupted, and has been rolled back"))
}
