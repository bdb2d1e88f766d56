package ledger

import (
	"context"
	"time"

	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/pending"
)

// A backlog is the Backlog of every org in one generation of the store.
type backlog struct {
	generation uint64
	orgs       map[string]orgBacklog
}

type orgBacklog struct {
	model.Backlog
	since time.Time // of Latest
}

// Backlog counts what waits for who. It reads no request while the store is unchanged.
func (l *Ledger) Backlog(ctx context.Context, who Authority) (sum model.Backlog, err error) {
	all := l.backlog.Load()
	err = l.View(ctx, func(tx *pending.Tx) error {
		if all != nil && all.generation == tx.Generation() {
			return nil
		}
		all = &backlog{generation: tx.Generation(), orgs: map[string]orgBacklog{}}
		for rec, err := range tx.Records(model.StatusPending) {
			if err != nil {
				return err
			}
			org := all.orgs[rec.Scope.Org]
			org.Pending++
			if org.Latest == "" {
				org.Latest = rec.ID
				org.since = rec.Created
			}
			all.orgs[rec.Scope.Org] = org
		}
		l.backlog.Store(all)
		return nil
	})
	if err != nil {
		return model.Backlog{}, failure.Explain(err)
	}
	var latest time.Time
	for name, org := range all.orgs {
		if !who.MayReview(name) {
			continue
		}
		sum.Pending += org.Pending
		if org.since.After(latest) {
			sum.Latest = org.Latest
			latest = org.since
		}
	}
	return sum, nil
}
