package review

import (
	"context"

	"github.com/filegov/filegov/governor/internal/effects"
	"github.com/filegov/filegov/governor/internal/ledger"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/pending"
)

const maxOverlaps = 10

// addOverlaps points to the other pending requests, of those that the reviewer may see, on the same paths.
func (v *Reviews) addOverlaps(ctx context.Context, review *model.Review) error {
	var touches func(path string) bool // made only if there is another request
	return v.ledger.View(ctx, func(tx *pending.Tx) error {
		return v.who.Each(tx, model.StatusPending, func(rec pending.Record) (bool, error) {
			if rec.ID == review.ID || ledger.IsDue(rec) {
				return true, nil
			}
			other, err := ledger.Load(tx, rec)
			if err != nil {
				return false, err
			}
			if touches == nil {
				touches = effects.NewPathSet(review.Ops).Overlaps
			}
			if path := firstPath(other.Preview.Ops, touches); path != "" {
				review.Overlaps = append(review.Overlaps, rec.ID)
				warn(review, effects.NewWarning("overlap", "the pending request %.10s also involves %q; approving one may make the other stale", rec.ID, path))
			}
			return len(review.Overlaps) < maxOverlaps, nil
		})
	})
}

func firstPath(ops []model.Effect, wanted func(path string) bool) string {
	for _, e := range ops {
		for _, path := range []string{e.Path, e.To} {
			if path != "" && wanted(path) {
				return path
			}
		}
	}
	return ""
}
