package governor

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/filegov/filegov/pending"
	"github.com/filegov/filegov/trash"
)

// No daemon looks after the store. Instead each call first expires what is due,
// and recovers what a dead process left running.

var errUnsettled = errors.New("the store has unfinished business")

type transaction func(*pending.Store, context.Context, func(*pending.Tx) error) error

func (g *Governor) view(ctx context.Context, fn func(*pending.Tx) error) error {
	return g.transact(ctx, (*pending.Store).View, false, fn)
}

func (g *Governor) update(ctx context.Context, fn func(*pending.Tx) error) error {
	return g.transact(ctx, (*pending.Store).Update, false, fn)
}

// transact runs fn on a settled store. Most of the time that takes one transaction.
func (g *Governor) transact(ctx context.Context, run transaction, holdsWork bool, fn func(*pending.Tx) error) error {
	st, err := g.open()
	if err != nil {
		return err
	}
	var due, working []pending.Record
	err = run(st.store, ctx, func(tx *pending.Tx) (err error) {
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
		_ = g.expire(ctx) // on a full disk, reading must go on; nothing trusts a due request
	}
	if holdsWork {
		if err := g.recoverAll(ctx); err != nil {
			return err
		}
	} else if len(working) > 0 {
		// If the lock is taken, the work is in hand.
		if unlock, err := st.store.TryLockWork(); err == nil {
			_ = g.recoverAll(ctx) // as above; the next call tries again
			unlock()
		}
	}
	return run(st.store, ctx, fn)
}

func unfinished(tx *pending.Tx) (due, working []pending.Record, err error) {
	if due, err = tx.Due(time.Now()); err != nil {
		return nil, nil, err
	}
	working, err = tx.Working()
	// What is being saved for a grant is its hook's to finish; what is damaged waits for a person.
	due = slices.DeleteFunc(due, func(rec pending.Record) bool { return rec.Working != "" })
	return due, slices.DeleteFunc(working, func(rec pending.Record) bool { return rec.Status == StatusDamaged }), err
}

func isDue(rec pending.Record) bool {
	return (rec.Status == StatusPending || rec.Status == StatusGranted) && !time.Now().Before(rec.Expires)
}

func (g *Governor) expire(ctx context.Context) error {
	var due []pending.Record
	err := g.state.store.Update(ctx, func(tx *pending.Tx) (err error) {
		due, _, err = unfinished(tx)
		for i := 0; i < len(due) && err == nil; i++ {
			err = move(tx, &due[i], StatusExpired, pending.Event{Actor: "clock"})
		}
		return err
	})
	for i := 0; i < len(due) && err == nil; i++ {
		g.emit(Event{Type: EventApprovalResolved}, due[i])
	}
	return err
}

// move changes a record's status, if nobody else has.
func move(tx *pending.Tx, rec *pending.Record, to Status, event pending.Event) error {
	from := rec.Status
	event.Time = time.Now()
	rec.Status, rec.Updated = to, event.Time
	return tx.Put(from, *rec, event)
}

// recoverAll settles the jobs of dead processes. The caller holds the work lock.
func (g *Governor) recoverAll(ctx context.Context) error {
	var working []pending.Record
	err := g.state.store.View(ctx, func(tx *pending.Tx) (err error) {
		_, working, err = unfinished(tx)
		return err
	})
	for i := 0; i < len(working) && err == nil; i++ {
		err = g.recover(ctx, &working[i], trash.RecoverOptions{})
	}
	return err
}

func (g *Governor) recover(ctx context.Context, rec *pending.Record, opts trash.RecoverOptions) error {
	const actor = ActorRecovery
	slot, err := g.state.trash.Recover(rec.Working, opts)
	switch {
	case err != nil:
		return g.abandon(ctx, rec, actor, err)
	case slot != nil:
		return g.complete(ctx, rec, slot.InEffect, pending.Event{Actor: actor})
	}
	if rec.Status == StatusDamaged && len(rec.Tokens) > 0 { // an undo: back to what the last job left
		last, err := g.state.trash.Recover(rec.Tokens[len(rec.Tokens)-1], trash.RecoverOptions{})
		if err != nil {
			return err
		}
		rec.Working, rec.Note = "", ""
		return g.record(ctx, rec, func(tx *pending.Tx, rec *pending.Record) error {
			return move(tx, rec, statusOf(last == nil || last.InEffect), pending.Event{Type: "repaired", Actor: actor})
		})
	}
	return g.abandon(ctx, rec, actor, errors.New("it was interrupted, and has been rolled back"))
}
