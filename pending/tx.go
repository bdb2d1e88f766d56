package pending

import (
	"cmp"
	"encoding/binary"
	"errors"
	"os"
	"slices"
	"time"
)

const maxPending = 10_000

// A Tx is a transaction. It and its iterators are for one goroutine, and only
// until the function that was given it returns. What they return stays valid.
type Tx struct {
	store *Store
	table *table

	latest  *row       // the row read last, whose parts are often wanted next
	added   []*Content // content whose file a commit hands to the store
	dropped []string   // content files that lost an owner
}

func (tx *Tx) damaged(format string, args ...any) error {
	return damaged(tx.store.path, format, args...)
}

// Add stores a new request, in any status, with its audit record. Empty Scope,
// Request, Fingerprint and Type in e are taken from r. An id that is taken is
// ErrConflict, and a scope's 10,001st pending request is ErrFull.
func (tx *Tx) Add(r Record, p Parts, e Event) error {
	if err := r.validate(); err != nil {
		return err
	}
	if taken, err := tx.has(string(r.ID)); err != nil || taken {
		return cmp.Or(err, errorf(ErrConflict, "request %s exists already", r.ID))
	}
	if r.Status.live() && p.Content != nil {
		if err := p.Content.readyFor(tx.store); err != nil {
			return err
		}
	}
	if r.Status == Pending {
		if n, err := tx.pendingCount(r.Scope); err != nil || n >= maxPending {
			return cmp.Or(err, errorf(ErrFull, "this scope has %d pending requests; decide or cancel some first", n))
		}
	}
	return tx.whole(func() error {
		e = describe(e, &r)
		seq, err := tx.appendEvent(e)
		if err != nil {
			return err
		}
		r.Updated = e.Time
		added := &row{Record: r, Seq: seq, Entered: seq, HasContent: p.Content != nil}
		added.numberJobs(&row{}, seq)
		if err := tx.putParts(added, p); err != nil {
			return err
		}
		return tx.putRow(nil, added)
	})
}

// Put replaces a request's record if its status is still from, and audits e,
// filled in as by Add. Otherwise, or if the step is not one of these, it is
// ErrConflict:
//
//	pending   running, granted, denied, cancelled, expired, stale
//	granted   running, cancelled, expired, stale
//	running   executed, stale, denied, failed, damaged
//	executed  undone, damaged
//	undone    executed, damaged
//	damaged   executed, undone, failed
//
// When r.Status is from, Put changes the other fields and audits e only if
// e.Type is set. With neither a Type nor a Time, Updated stays as it was.
func (tx *Tx) Put(from Status, r Record, e Event) error {
	if err := r.validate(); err != nil {
		return err
	}
	old, err := tx.find(r.ID)
	switch {
	case err != nil:
		return err
	case old.Status != from:
		return errorf(ErrConflict, "request %s is %s, not %s", r.ID, old.Status, from)
	case !from.leadsTo(r.Status):
		return errorf(ErrConflict, "request %s is %s and cannot become %s", r.ID, from, r.Status)
	case old.Scope != r.Scope || old.Fingerprint != r.Fingerprint:
		return errorf(ErrConflict, "the scope and fingerprint of request %s cannot change", r.ID)
	}
	return tx.whole(func() error {
		next := *old
		next.Record = r
		if from != r.Status || e.Type != "" {
			e = describe(e, &r)
			seq, err := tx.appendEvent(e)
			if err != nil {
				return err
			}
			if from != r.Status {
				next.Entered = seq
			}
		}
		seq, err := tx.LastSeq()
		if err != nil {
			return err
		}
		next.numberJobs(old, seq)
		next.Updated = e.Time
		if e.Time.IsZero() {
			next.Updated = old.Updated
		}
		if from.live() && !r.Status.live() {
			if err := tx.dropParts(old); err != nil {
				return err
			}
		}
		return tx.putRow(old, &next)
	})
}

// whole runs writes that belong together. If they fail midway the transaction
// cannot commit, even should the caller ignore the error.
func (tx *Tx) whole(writes func() error) error {
	tx.latest = nil
	err := writes()
	tx.table.err = cmp.Or(tx.table.err, err)
	return err
}

// describe fills in what an event about r leaves empty.
func describe(e Event, r *Record) Event {
	if e.Time.IsZero() {
		e.Time = time.Now()
	}
	e.Type = cmp.Or(e.Type, string(r.Status))
	e.Scope = cmp.Or(e.Scope, r.Scope)
	e.Request = cmp.Or(e.Request, r.ID)
	e.Fingerprint = cmp.Or(e.Fingerprint, r.Fingerprint)
	return e
}

// putRow writes a row over old, if any, and brings the indexes and the count
// of pending requests into line.
func (tx *Tx) putRow(old, next *row) error {
	var before []string
	var change int
	if old != nil {
		if err := tx.deleteSealed(recordKey(old.Seq)); err != nil {
			return err
		}
		before = old.indexKeys(tx.store.keys)
		if old.Status == Pending {
			change--
		}
	}
	if next.Status == Pending {
		change++
	}
	if err := tx.putSealed(recordKey(next.Seq), nil, next.encode()); err != nil {
		return err
	}
	if err := tx.reindex(before, next.indexKeys(tx.store.keys)); err != nil || change == 0 {
		return err
	}
	return tx.changePendingCount(next.Scope, change)
}

func (tx *Tx) reindex(before, after []string) error {
	for _, key := range before {
		if !slices.Contains(after, key) {
			if err := tx.table.delete(key); err != nil {
				return err
			}
		}
	}
	for _, key := range after {
		if !slices.Contains(before, key) {
			if err := tx.table.put(key, nil); err != nil {
				return err
			}
		}
	}
	return nil
}

func (tx *Tx) pendingCount(scope Scope) (n uint64, err error) {
	key := tx.store.keys.countKey(scope)
	if found, err := tx.has(key); !found {
		return 0, err
	}
	plain, err := tx.getSealed(key, nil, label{what: "a count of pending requests"})
	n, _ = binary.Uvarint(plain)
	return n, err
}

func (tx *Tx) changePendingCount(scope Scope, change int) error {
	n, err := tx.pendingCount(scope)
	if err != nil {
		return err
	}
	if n == 0 && change < 0 {
		return tx.damaged("a count of pending requests is missing")
	}
	key := tx.store.keys.countKey(scope)
	n += uint64(change)
	if n == 0 {
		return tx.deleteSealed(key)
	}
	return tx.putSealed(key, nil, binary.AppendUvarint(nil, n))
}

func (tx *Tx) commit() error {
	var orphans []string
	for _, name := range tx.dropped {
		owned, err := tx.has(ownerIndex + name)
		if err != nil {
			return err
		}
		if !owned {
			orphans = append(orphans, name)
		}
	}
	if tx.table.err != nil {
		return tx.table.err
	}
	for _, c := range tx.added {
		if !c.stored && c.err != nil {
			return errors.New("content was closed before its transaction ended; close it after Update")
		}
	}
	// A commit that reports failure may still have reached the disk, so from
	// here on only Sweep may judge these files.
	for _, c := range tx.added {
		c.stored = true
	}
	if err := tx.table.commit(); err != nil {
		return err
	}
	for _, name := range orphans {
		_ = os.Remove(tx.store.contentPath(name)) // the commit stands; Sweep tries again
	}
	return nil
}
