package ledger

import (
	"context"
	"slices"
	"time"

	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/pending"
)

// View is [pending.Store.View], after expiring what is due and recovering what
// a dead process left running.
func (l *Ledger) View(ctx context.Context, fn func(*pending.Tx) error) error {
	return l.transact(ctx, (*pending.Store).View, fn)
}

// Update is to [pending.Store.Update] as View is to its View.
func (l *Ledger) Update(ctx context.Context, fn func(*pending.Tx) error) error {
	return l.transact(ctx, (*pending.Store).Update, fn)
}

type transaction func(*pending.Store, context.Context, func(*pending.Tx) error) error

// transact runs fn on a settled store. Most of the time that takes one transaction.
func (l *Ledger) transact(ctx context.Context, run transaction, fn func(*pending.Tx) error) error {
	if err := l.Open(); err != nil {
		return err
	}
	var due []pending.Record
	var claims []claim
	err := run(l.store, ctx, func(tx *pending.Tx) (err error) {
		if due, err = dueRecords(tx); err != nil {
			return err
		}
		claims, err = loadClaims(tx)
		if err != nil || len(due)+len(claims) > 0 {
			return err
		}
		return fn(tx)
	})
	if err != nil || len(due)+len(claims) == 0 {
		return err
	}
	// On a full disk these fail, and reading must go on. The next call tries
	// again, and meanwhile nothing trusts a request that is due.
	if len(due) > 0 {
		_ = l.expire(ctx)
	}
	for _, c := range claims {
		_ = l.recoverIfDead(ctx, c)
	}
	return run(l.store, ctx, fn)
}

// dueRecords leaves out a grant whose files are being saved: its hook finishes it.
func dueRecords(tx *pending.Tx) ([]pending.Record, error) {
	due, err := tx.Due(time.Now())
	return slices.DeleteFunc(due, func(rec pending.Record) bool { return rec.Working != "" }), err
}

// IsDue reports whether a request has waited too long, even if it is not yet recorded as expired.
func IsDue(rec pending.Record) bool {
	return (rec.Status == model.StatusPending || rec.Status == model.StatusGranted) && !time.Now().Before(rec.Expires)
}

func (l *Ledger) expire(ctx context.Context) error {
	var due []pending.Record
	err := l.store.Update(ctx, func(tx *pending.Tx) (err error) {
		due, err = dueRecords(tx)
		for i := 0; i < len(due) && err == nil; i++ {
			err = SetStatus(tx, &due[i], model.StatusExpired, pending.Event{Actor: "clock"})
		}
		return err
	})
	if err != nil {
		return err
	}
	for _, rec := range due {
		l.Listeners.Emit(model.Event{Type: model.EventApprovalResolved}, rec)
	}
	return nil
}

// SetStatus changes a record's status, if nobody else has.
func SetStatus(tx *pending.Tx, rec *pending.Record, to model.Status, event pending.Event) error {
	from := rec.Status
	event.Time = time.Now()
	rec.Status = to
	rec.Updated = event.Time
	return tx.Put(from, *rec, event)
}
