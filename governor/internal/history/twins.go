package history

import (
	"context"
	"os"
	"slices"

	"github.com/filegov/filegov/governor/internal/effects"
	"github.com/filegov/filegov/governor/internal/ledger"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/text/words"
	"github.com/filegov/filegov/pending"
	"github.com/filegov/filegov/trash"
)

// warnOfLastCopies is for a plan that has not run yet. A delete with same_as was
// approved because another copy stays. Undoing what made that copy, or redoing
// the delete once the copy has gone, leaves both in the trash, which is purged in time.
func (h *History) warnOfLastCopies(ctx context.Context, a *attempt, plan *trash.Undo) []model.Warning {
	var trashed, arriving paths.Set
	for _, e := range plan.Entries {
		if e.To == "" {
			trashed.Add(e.From)
		} else if e.To != e.From {
			arriving.Add(e.To)
		}
	}
	if trashed.IsEmpty() {
		return nil
	}
	willBeAbsent := func(path string) bool {
		_, err := os.Lstat(path)
		return !arriving.Covers(path) && (err != nil || trashed.Covers(path))
	}
	var lost []model.Effect
	for _, e := range h.deletesOfCopies(ctx, a) {
		losesTwin := trashed.Covers(e.SameAs) || trashed.Covers(e.Path) && willBeAbsent(e.SameAs)
		if losesTwin && willBeAbsent(e.Path) {
			lost = append(lost, e)
		}
	}
	if len(lost) == 0 {
		return nil
	}
	return []model.Warning{effects.NewWarning("last_copy", "this may leave no copy of %s outside the trash: %q was deleted because %q stayed",
		words.Count(len(lost), "deleted duplicate"), lost[0].Path, lost[0].SameAs)}
}

// deletesOfCopies returns the deletes with same_as of the attempt's requests, and of those in effect that ran later.
// The delete of what the same request has copied counts as one.
func (h *History) deletesOfCopies(ctx context.Context, a *attempt) (deletes []model.Effect) {
	add := func(req *ledger.Stored) {
		copies := map[string]string{} // by their sources
		for _, e := range req.Preview.Ops {
			if e.Op == model.OpCopy {
				copies[e.Path] = e.To
			} else if e.Op == model.OpDelete && e.SameAs == "" {
				e.SameAs = copies[e.Path]
			}
			if e.SameAs != "" {
				deletes = append(deletes, e)
			}
		}
	}
	own := map[model.ID]bool{}
	for _, req := range a.requests {
		own[req.ID] = true
		add(req)
	}
	first := slices.MinFunc(a.requests, func(x, y *ledger.Stored) int { return x.Created.Compare(y.Created) })
	// This only informs, so a store that cannot be read does not stop the undo here.
	_ = h.ledger.Store().View(ctx, func(tx *pending.Tx) error {
		return h.who.Each(tx, model.StatusExecuted, func(rec pending.Record) (bool, error) {
			if rec.Updated.Before(first.Created) {
				return false, nil
			}
			if rec.Observed || own[rec.ID] {
				return true, nil
			}
			req, err := ledger.Load(tx, rec)
			if err == nil {
				add(req)
			}
			return true, err
		})
	})
	return deletes
}
