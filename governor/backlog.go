package governor

import (
	"context"
	"time"

	"github.com/filegov/filegov/pending"
)

// A Backlog sums up what waits for a reviewer. It changes whenever the set of pending requests does.
type Backlog struct {
	Pending int
	Latest  ID
}

// A backlog is the Backlog of every org in one generation of the store.
type backlog struct {
	generation uint64
	orgs       map[string]orgBacklog
}

type orgBacklog struct {
	Backlog
	since time.Time // of Latest
}

// Backlog is a cheap way to poll for changes: while there are none it reads no request.
func (r *Reviewer) Backlog(ctx context.Context) (sum Backlog, err error) {
	all := r.g.backlog.Load()
	err = r.g.view(ctx, func(tx *pending.Tx) error {
		if all != nil && all.generation == tx.Generation() {
			return nil
		}
		all = &backlog{generation: tx.Generation(), orgs: map[string]orgBacklog{}}
		for rec, err := range tx.Records(StatusPending) {
			if err != nil {
				return err
			}
			org := all.orgs[rec.Scope.Org]
			if org.Pending++; org.Latest == "" {
				org.Latest, org.since = rec.ID, rec.Created
			}
			all.orgs[rec.Scope.Org] = org
		}
		r.g.backlog.Store(all)
		return nil
	})
	if err != nil {
		return Backlog{}, explain(err)
	}
	var latest time.Time
	for name, org := range all.orgs {
		if !r.reviews(name) {
			continue
		}
		if sum.Pending += org.Pending; org.since.After(latest) {
			sum.Latest, latest = org.Latest, org.since
		}
	}
	return sum, nil
}
