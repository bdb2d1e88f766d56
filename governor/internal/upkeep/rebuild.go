package upkeep

import (
	"cmp"
	"errors"
	"slices"

	"github.com/filegov/filegov/governor/internal/effects"
	"github.com/filegov/filegov/governor/internal/history"
	"github.com/filegov/filegov/governor/internal/ledger"
	"github.com/filegov/filegov/governor/internal/policy"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/codec"
	"github.com/filegov/filegov/internal/text/words"
	"github.com/filegov/filegov/pending"
	"github.com/filegov/filegov/trash"
)

// rebuild gives each slot that the store does not know a record, so that its token undoes again.
func (e *examination) rebuild() error {
	operator := e.operator()
	all, err := operator.trashed(e.ctx)
	if err != nil {
		return err
	}
	if err := e.rollBackUnclaimed(all); err != nil {
		return err
	}
	all, err = operator.trashed(e.ctx)
	if err != nil {
		return err
	}
	if err := operator.checkAgainstStore(e.ctx, all); err != nil {
		return err
	}
	all = slices.DeleteFunc(all, func(t kept) bool { return t.condition != unknownToStore })
	err = e.ledger.Store().Update(e.ctx, func(tx *pending.Tx) error { return adoptAll(tx, all) })
	if err == nil && len(all) > 0 {
		e.mended("trash", "rebuilt the undo records of %s from their manifests", words.Count(len(all), "request"))
	}
	return cmp.Or(err, e.ledger.Trash().Sweep())
}

// rollBackUnclaimed rolls back the unfinished jobs that no record claims any more.
func (e *examination) rollBackUnclaimed(all []kept) error {
	var claimed []pending.Record
	err := e.ledger.Store().View(e.ctx, func(tx *pending.Tx) (err error) {
		claimed, err = tx.Working()
		return err
	})
	if err != nil {
		return err
	}
	for _, t := range all {
		for _, slot := range t.slots {
			if !errors.Is(slot.Err, trash.ErrUnfinished) || slices.ContainsFunc(claimed, func(rec pending.Record) bool { return rec.Working == slot.Token }) {
				continue
			}
			if _, err := e.ledger.Trash().Recover(slot.Token, trash.RecoverOptions{Force: true}); err != nil {
				e.fail("trash", err)
			} else {
				e.mended("trash", "rolled back %s, which was interrupted", slot.Token)
			}
		}
	}
	return nil
}

// adoptAll records the jobs of all in the order in which they ran. Undo goes by
// the order of their audit records, and one request's undo may have come
// between the jobs of others.
func adoptAll(tx *pending.Tx, all []kept) error {
	type job struct {
		origin model.Token
		slot   trash.Slot
	}
	var jobs []job
	for _, t := range all {
		for _, slot := range t.slots {
			jobs = append(jobs, job{t.UndoToken, slot})
		}
	}
	slices.SortStableFunc(jobs, func(a, b job) int { return a.slot.Created.Compare(b.slot.Created) })
	for _, j := range jobs {
		if err := adopt(tx, j.origin, j.slot); err != nil {
			return err
		}
	}
	return nil
}

// adopt adds the job in slot to the request that origin carried out, and makes its record if there is none.
func adopt(tx *pending.Tx, origin model.Token, slot trash.Slot) error {
	rec, err := ledger.OwnerOf(tx, origin)
	if err != nil || slices.Contains(rec.Tokens, slot.Token) {
		return err
	}
	status := ledger.StatusOf(slot.InEffect)
	event := pending.Event{Type: "repaired", Actor: model.ActorRecovery, Detail: "rebuilt from " + slot.Dir}
	if rec.ID != "" {
		rec.Tokens = append(rec.Tokens, slot.Token)
		return ledger.SetStatus(tx, &rec, status, event)
	}

	n := ledger.NoteOf(slot)
	if _, err := tx.Get(n.ID); n.ID == "" || err == nil {
		n.ID = pending.NewID() // a store from a backup has the request as it was before it ran
	}
	if !n.Observed { // an observed change with no scope is a person's own
		n.Scope = ledger.WithDefaults(n.Scope)
	}
	ops := history.EffectsOfRequest(slot.Entries)
	shown := ledger.Preview{Ops: ops, Warnings: []model.Warning{effects.NewWarning("rebuilt", "this record was rebuilt from the trash, and shows the request's net effect")}}
	return tx.Add(pending.Record{
		ID: n.ID, Scope: n.Scope, Status: status, Fingerprint: n.Fingerprint, Observed: n.Observed,
		Roots: slot.Roots, Created: n.Created, Expires: n.Created, Decider: n.DecidedBy, Tokens: policy.Union([]model.Token{origin}, []model.Token{slot.Token}),
	}, pending.Parts{Preview: codec.Encode(shown)}, event)
}
