package upkeep

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/pending"
)

const problemLost = "its slot has been removed from the trash, so it cannot be undone"

// lost returns the requests that the store takes for undoable, though one of their slots is gone.
func (k *Keeper) lost(ctx context.Context, all []kept) (lost []kept, err error) {
	dir := k.ledger.Settings.Home.TrashDir()
	if _, err := os.Stat(dir); err != nil && !isAbsent(dir) {
		return nil, nil // a link to a disk that is not plugged in
	}
	listed := map[model.Token]bool{}
	for _, t := range all {
		for _, token := range t.tokens() {
			listed[token] = true
		}
	}
	// A job may have finished since the listing, so the disk has the last word.
	isGone := func(token model.Token) bool { return !listed[token] && isAbsent(filepath.Join(dir, string(token))) }
	err = k.ledger.Store().View(ctx, func(tx *pending.Tx) error {
		for _, status := range []model.Status{model.StatusExecuted, model.StatusUndone} {
			err := k.who.Each(tx, status, func(rec pending.Record) (bool, error) {
				if !rec.Purged && rec.Working == "" && slices.ContainsFunc(rec.Tokens, isGone) {
					lost = append(lost, kept{record: rec, Trashed: model.Trashed{
						UndoToken: rec.Tokens[0], ID: rec.ID, Scope: rec.Scope, TrashedAt: rec.Updated,
						Items: []model.TrashedItem{}, Problem: problemLost,
					}})
				}
				return true, nil
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
	return lost, err
}

func isAbsent(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist)
}

// writeOff records that a lost request cannot be undone, so that undo passes
// over it. Any other slots of its stay until they are purged.
func (k *Keeper) writeOff(ctx context.Context, t kept) error {
	return k.recordPurge(ctx, t, "its slot had been removed by hand")
}
