package review

import (
	"context"

	"github.com/filegov/filegov/governor/internal/effects"
	"github.com/filegov/filegov/governor/internal/ledger"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/pending"
)

const maxOverlaps = 10

// addOverlaps points to the other pending requests, of those that the reviewer may see, on the same paths.
func (v *Reviews) addOverlaps(ctx context.Context, review *model.Review) error {
	var ours *footprint // made only if there is another request
	return v.ledger.View(ctx, func(tx *pending.Tx) error {
		return v.who.Each(tx, model.StatusPending, func(rec pending.Record) (bool, error) {
			if rec.ID == review.ID || ledger.IsDue(rec) {
				return true, nil
			}
			other, err := ledger.Load(tx, rec)
			if err != nil {
				return false, err
			}
			if ours == nil {
				ours = footprintOf(review.Ops)
			}
			if path := ours.firstShared(other.Preview.Ops); path != "" {
				review.Overlaps = append(review.Overlaps, rec.ID)
				warn(review, effects.NewWarning("overlap", "the pending request %.10s also involves %q; approving one may make the other stale", rec.ID, path))
			}
			return len(review.Overlaps) < maxOverlaps, nil
		})
	})
}

// A footprint is what a plan changes, and what it needs to stay as it is.
type footprint struct {
	changes, reads *paths.Set
}

func footprintOf(ops []model.Effect) *footprint {
	f := &footprint{changes: effects.NewPathSet(ops), reads: &paths.Set{}}
	for _, e := range ops {
		switch {
		case e.SameAs != "":
			f.reads.Add(e.SameAs)
		case e.Op == model.OpCopy:
			f.reads.Add(e.Path)
		}
	}
	return f
}

// firstShared returns a path of ops that both plans involve and at least one changes, or "".
func (f *footprint) firstShared(ops []model.Effect) string {
	for _, e := range ops {
		for _, path := range []string{e.Path, e.To, e.SameAs} {
			if path != "" && f.changes.Overlaps(path) {
				return path
			}
		}
		for _, path := range effects.ChangedPaths(e) {
			if f.reads.Overlaps(path) {
				return path
			}
		}
	}
	return ""
}
