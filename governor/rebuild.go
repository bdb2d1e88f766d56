package governor

import (
	"cmp"
	"errors"
	"slices"

	"github.com/filegov/filegov/internal/codec"
	"github.com/filegov/filegov/internal/text/words"
	"github.com/filegov/filegov/pending"
	"github.com/filegov/filegov/trash"
)

// rebuild gives each slot that the store does not know a record, so that its token undoes again.
func (e *examination) rebuild() error {
	operator := e.g.Reviewer(Principal{AllOrgs: true})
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
	if err := e.g.checkAgainstStore(e.ctx, all); err != nil {
		return err
	}
	all = slices.DeleteFunc(all, func(t Trashed) bool { return t.fault != faultUnknown })
	err = e.g.state.store.Update(e.ctx, func(tx *pending.Tx) (err error) {
		for i := 0; i < len(all) && err == nil; i++ {
			err = adopt(tx, all[i])
		}
		return err
	})
	if err == nil && len(all) > 0 {
		e.mended("trash", "rebuilt the undo records of %s from their manifests", words.Count(len(all), "request"))
	}
	return cmp.Or(err, e.g.state.trash.Sweep())
}

// rollBackStrays rolls back the unfinished jobs that no record claims any more.
func (e *examination) rollBackStrays(all []Trashed) error {
	var claimed []pending.Record
	err := e.g.state.store.View(e.ctx, func(tx *pending.Tx) (err error) {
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
			if _, err := e.g.state.trash.Recover(slot.Token, trash.RecoverOptions{Force: true}); err != nil {
				e.fail("trash", err)
			} else {
				e.mended("trash", "rolled back %s, which was interrupted", slot.Token)
			}
		}
	}
	return nil
}

func adopt(tx *pending.Tx, t Trashed) error {
	first, last := t.slots[0], t.slots[len(t.slots)-1]
	tokens := t.tokens()
	event := pending.Event{Type: "repaired", Actor: ActorRecovery, Detail: "rebuilt from " + first.Dir}
	rec, err := ownerOf(tx, t.UndoToken)
	if err != nil {
		return err
	}
	if rec.ID != "" { // the store has only lost its latest undos
		rec.Tokens = union(rec.Tokens, tokens)
		return move(tx, &rec, statusOf(last.InEffect), event)
	}

	n := noteOf(first)
	if _, err := tx.Get(n.ID); n.ID == "" || err == nil {
		n.ID = pending.NewID() // a store from a backup has the request as it was before it ran
	}
	effects := effectsOf(first.Entries)
	for i := range effects {
		if effects[i].Op == OpRestore { // no undo, so it is what the request wrote
			effects[i].Op = OpOverwrite
		}
	}
	shown := preview{Ops: effects, Warnings: []Warning{newWarning("rebuilt", "this record was rebuilt from the trash, and shows the request's net effect")}}
	return tx.Add(pending.Record{
		ID: n.ID, Scope: completed(n.Scope), Status: statusOf(last.InEffect), Fingerprint: n.Fingerprint,
		Created: n.Created, Expires: n.Created, Decider: n.DecidedBy, Tokens: union([]Token{t.UndoToken}, tokens),
	}, pending.Parts{Preview: codec.Encode(shown.fields)}, event)
}
