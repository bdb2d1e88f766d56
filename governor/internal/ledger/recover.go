package ledger

import (
	"context"
	"errors"
	"slices"

	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/pending"
	"github.com/filegov/filegov/trash"
)

// recoverIn recovers the dead jobs in roots, which the caller has locked. If
// one reaches further, it stops and returns that job's roots, to be locked too.
func (l *Ledger) recoverIn(ctx context.Context, roots []string) (more []string, err error) {
	overlaps := func(theirs string) bool {
		return slices.ContainsFunc(roots, func(ours string) bool { return ours == theirs || paths.Overlap(ours, theirs) })
	}
	unlocked := func(theirs string) bool {
		return !slices.ContainsFunc(roots, func(ours string) bool { return ours == theirs || paths.Within(ours, theirs) })
	}
	claims, err := l.claims(ctx)
	if err != nil {
		return nil, err
	}
	for _, c := range claims {
		theirs := RootsOf(c.records...)
		if !slices.ContainsFunc(theirs, overlaps) {
			continue
		}
		if slices.ContainsFunc(theirs, unlocked) {
			return theirs, nil
		}
		if err := l.recover(ctx, c, trash.RecoverOptions{}); err != nil {
			return nil, err
		}
	}
	return nil, nil
}

// A claim is a job that has started and not ended, with the records that it is for.
type claim struct {
	token   model.Token
	records []pending.Record
}

// loadClaims leaves out damaged requests, which wait for a person.
func loadClaims(tx *pending.Tx) ([]claim, error) {
	working, err := tx.Working()
	return claimsOf(slices.DeleteFunc(working, func(rec pending.Record) bool { return rec.Status == model.StatusDamaged })), err
}

func claimsOf(working []pending.Record) (claims []claim) {
	for _, rec := range working {
		i := slices.IndexFunc(claims, func(c claim) bool { return c.token == rec.Working })
		if i < 0 {
			i = len(claims)
			claims = append(claims, claim{token: rec.Working})
		}
		claims[i].records = append(claims[i].records, rec)
	}
	return claims
}

func (l *Ledger) claims(ctx context.Context) (claims []claim, err error) {
	err = l.store.View(ctx, func(tx *pending.Tx) error {
		claims, err = loadClaims(tx)
		return err
	})
	return claims, err
}

// recoverIfDead recovers a job unless its roots are locked. Then either it is
// alive, or the holder of the lock recovers it.
func (l *Ledger) recoverIfDead(ctx context.Context, c claim) error {
	roots := RootsOf(c.records...)
	unlock, err := l.store.TryLockDirs(roots)
	if err != nil {
		return err
	}
	defer unlock()
	_, err = l.recoverIn(ctx, roots) // which reads the claim again, as it may have ended since
	return err
}

// RecoverAll settles the jobs of dead processes. The caller holds [pending.Store.LockWork].
func (l *Ledger) RecoverAll(ctx context.Context) error {
	claims, err := l.claims(ctx)
	for i := 0; i < len(claims) && err == nil; i++ {
		err = l.recover(ctx, claims[i], trash.RecoverOptions{})
	}
	return err
}

// Repair forces the recovery of damaged requests, and returns their records as
// they are then. The caller holds [pending.Store.LockWork].
func (l *Ledger) Repair(ctx context.Context, damaged []pending.Record) (records []pending.Record, err error) {
	for _, c := range claimsOf(damaged) {
		err = errors.Join(err, l.recover(ctx, c, trash.RecoverOptions{Force: true}))
		records = append(records, c.records...)
	}
	return records, err
}

// recover has the trash finish a job or roll it back, and records which.
func (l *Ledger) recover(ctx context.Context, c claim, opts trash.RecoverOptions) error {
	shares := make([]Share, len(c.records))
	for i := range shares {
		shares[i] = Share{Record: &c.records[i], Event: pending.Event{Actor: model.ActorRecovery}}
	}
	slot, err := l.trash.Recover(c.token, opts)
	switch first := c.records[0]; {
	case err != nil:
		return l.abandon(ctx, shares, err)
	case slot != nil:
		note := NoteOf(*slot)
		for i, s := range shares {
			shares[i].InEffect, shares[i].Event.Type = note.outcomeFor(*s.Record, *slot)
		}
		return l.complete(ctx, shares)
	case first.Status == model.StatusDamaged && len(first.Tokens) > 0:
		return l.dropFailedUndo(ctx, shares)
	}
	return l.abandon(ctx, shares, errors.New("it was interrupted, and has been rolled back"))
}

// dropFailedUndo gives damaged requests the status that their last finished job left them in.
func (l *Ledger) dropFailedUndo(ctx context.Context, shares []Share) error {
	for i, s := range shares {
		last, err := l.trash.Recover(s.Record.Tokens[len(s.Record.Tokens)-1], trash.RecoverOptions{})
		if err != nil {
			return err
		}
		shares[i].InEffect = true
		if last != nil {
			shares[i].InEffect, _ = NoteOf(*last).outcomeFor(*s.Record, *last)
		}
	}
	return l.rewriteAll(ctx, shares, func(tx *pending.Tx, s Share) error {
		s.Record.Working = ""
		s.Record.Note = ""
		return SetStatus(tx, s.Record, StatusOf(s.InEffect), pending.Event{Type: "repaired", Actor: model.ActorRecovery})
	})
}
