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
	if err := e.rollBackStrays(all); err != nil {
		return err
	}
	if all, err = operator.trashed(e.ctx); err != nil {
		return err
	}
	if err := e.operator().checkAgainstStore(e.ctx, all); err != nil {
		return err
	}
	all = slices.DeleteFunc(all, func(t kept) bool { return t.condition != unknownToStore })
	err = e.ledger.Store().Update(e.ctx, func(tx *pending.Tx) (err error) {
		for i := 0; i < len(all) && err == nil; i++ {
			err = adopt(tx, all[i])
		}
		return err
	})
	if err == nil && len(all) > 0 {
		e.mended("trash", "rebuilt the undo records of %s from their manifests", words.Count(len(all), "request"))
	}
	return cmp.Or(err, e.ledger.Trash().Sweep())
}

// rollBackStrays rolls back the unfinished jobs that no record claims any more.
func (e *examination) rollBackStrays(all []kept) error {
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

func adopt(tx *pending.Tx, t kept) error {
	first, last := t.slots[0], t.slots[len(t.slots)-1]
	tokens := t.tokens()
	event := pending.Event{Type: "repaired", Actor: model.ActorRecovery, Detail: "rebuilt from " + first.Dir}
	rec, err := ledger.OwnerOf(tx, t.UndoToken)
	if err != nil {
		return err
	}
	if rec.ID != "" { // the store has only lost its latest undos
		rec.Tokens = policy.Union(rec.Tokens, tokens)
		return ledger.SetStatus(tx, &rec, ledger.StatusOf(last.InEffect), event)
	}

	n := ledger.NoteOf(first)
	if _, err := tx.Get(n.ID); n.ID == "" || err == nil {
		n.ID = pending.NewID() // a store from a backup has the request as it was before it ran
	}
	ops := history.EffectsOfRequest(first.Entries)
	shown := ledger.Preview{Ops: ops, Warnings: []model.Warning{effects.NewWarning("rebuilt", "this record was rebuilt from the trash, and shows the request's net effect")}}
	return tx.Add(pending.Record{
		ID: n.ID, Scope: ledger.WithDefaults(n.Scope), Status: ledger.StatusOf(last.InEffect), Fingerprint: n.Fingerprint,
		Roots: first.Roots, Created: n.Created, Expires: n.Created, Decider: n.DecidedBy, Tokens: policy.Union([]model.Token{t.UndoToken}, tokens),
	}, pending.Parts{Preview: codec.Encode(shown)}, event)
}
