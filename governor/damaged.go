package governor

import (
	"context"
	"fmt"

	"github.com/filegov/filegov/pending"
)

// settled brings the store up to date, and returns the requests that are damaged.
func (g *Governor) settled(ctx context.Context) (damaged []*stored, err error) {
	st, err := g.open()
	if err != nil {
		return nil, err
	}
	if quiet := g.quietAt.Load(); quiet != 0 {
		if now, err := st.store.Generation(); err == nil && now == quiet {
			return nil, nil
		}
	}
	err = g.view(ctx, func(tx *pending.Tx) (err error) {
		damaged, err = loadDamaged(tx)
		return err
	})
	return damaged, err
}

func loadDamaged(tx *pending.Tx) (damaged []*stored, err error) {
	for rec, err := range tx.Records(StatusDamaged) {
		var req *stored
		if err == nil {
			req, err = load(tx, rec)
		}
		if err != nil {
			return nil, err
		}
		damaged = append(damaged, req)
	}
	return damaged, nil
}

// checkUndamaged refuses effects on paths that a damaged request may have half changed.
func checkUndamaged(damaged []*stored, effects []Effect) error {
	for _, req := range damaged {
		p, err := req.preview()
		if err != nil {
			return err
		}
		theirs := newPathSet(p.Ops)
		for _, e := range effects {
			for _, path := range []string{e.Path, e.To} {
				if theirs.overlaps(path) {
					return &Error{Code: CodeDamaged, Hint: hintRepair, Message: fmt.Sprintf("%q is caught up in request %s, which could not be rolled back", path, req.ID)}
				}
			}
		}
	}
	return nil
}
