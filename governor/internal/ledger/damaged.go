package ledger

import (
	"context"
	"fmt"

	"github.com/filegov/filegov/governor/internal/effects"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/pending"
)

// Settled brings the store up to date, and returns the requests that are damaged.
func (l *Ledger) Settled(ctx context.Context) (damaged []*Stored, err error) {
	if err := l.Open(); err != nil {
		return nil, err
	}
	if quiet := l.quietAt.Load(); quiet != 0 {
		if now, err := l.store.Generation(); err == nil && now == quiet {
			return nil, nil
		}
	}
	err = l.View(ctx, func(tx *pending.Tx) (err error) {
		damaged, err = LoadDamaged(tx)
		return err
	})
	return damaged, err
}

// LoadDamaged returns the requests that could not be rolled back.
func LoadDamaged(tx *pending.Tx) (damaged []*Stored, err error) {
	for rec, err := range tx.Records(model.StatusDamaged) {
		var req *Stored
		if err == nil {
			req, err = Load(tx, rec)
		}
		if err != nil {
			return nil, err
		}
		damaged = append(damaged, req)
	}
	return damaged, nil
}

// CheckUndamaged refuses ops on paths that a damaged request may have half changed.
func CheckUndamaged(damaged []*Stored, ops []model.Effect) error {
	for _, req := range damaged {
		theirs := effects.NewPathSet(req.Preview.Ops)
		for _, e := range ops {
			for _, path := range []string{e.Path, e.To} {
				if theirs.Overlaps(path) {
					return &model.Error{Code: model.CodeDamaged, Hint: failure.HintRepair, Message: fmt.Sprintf("%q is caught up in request %s, which could not be rolled back", path, req.ID)}
				}
			}
		}
	}
	return nil
}
