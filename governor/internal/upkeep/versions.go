package upkeep

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/filegov/filegov/governor/internal/checkpoint"
	"github.com/filegov/filegov/governor/internal/ledger"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/config"
	"github.com/filegov/filegov/pending"
	"github.com/filegov/filegov/trash"
)

// versionGrace is how long an overwritten version is kept, whatever its size. It
// is a variable so that a test need not wait.
var versionGrace = 24 * time.Hour

type hashSet = map[checkpoint.Hash]bool

// freeVersions frees the checkpoints' content that nothing names any longer,
// and the oldest overwritten versions if they take too much.
func (k *Keeper) freeVersions(ctx context.Context, opts model.PurgeOptions) error {
	store := k.observer.Store()
	if roots, err := store.Roots(); err != nil || len(roots) == 0 {
		return err
	}
	unusedFor := k.ledger.Timeouts.Keep
	if opts.All && k.who.AllOrgs {
		unusedFor = 0
	}
	if unusedFor != config.Forever {
		if err := k.observer.ForgetUnused(ctx, unusedFor); err != nil {
			return err
		}
	}

	var known uint64 // the history that the manifests were read at
	err := k.ledger.Store().View(ctx, func(tx *pending.Tx) (err error) {
		known, err = tx.LastSeq()
		return err
	})
	if err != nil {
		return err
	}
	contents, err := k.ledger.Trash().Contents(ctx)
	if err != nil {
		return err
	}
	surplus, err := k.surplus(ctx, opts.All)
	if err != nil {
		return err
	}
	named := hashSet{}
	for digest := range contents {
		named[digest] = !surplus[digest]
	}
	return store.Sweep(ctx, func() (hashSet, error) { return named, k.addNamedSince(ctx, known, named) })
}

// addNamedSince adds the content of the records that were made after a place in history.
func (k *Keeper) addNamedSince(ctx context.Context, seq uint64, named hashSet) error {
	var tokens []model.Token
	err := k.ledger.Store().View(ctx, func(tx *pending.Tx) error {
		working, err := tx.Working()
		if err != nil {
			return err
		}
		for _, rec := range working { // an undo may be reading what its request names
			if rec.Observed && len(rec.Tokens) > 0 && !rec.Purged {
				tokens = append(tokens, rec.Tokens[0])
			}
		}
		for job, err := range tx.Jobs() {
			if err != nil || job.Seq <= seq {
				return err
			}
			if job.Record.Observed && !job.Record.Purged {
				tokens = append(tokens, job.Record.Tokens[0])
			}
		}
		return nil
	})
	for i := 0; i < len(tokens) && err == nil; i++ {
		var seen []trash.Observation
		seen, err = k.ledger.Trash().Observations(tokens[i])
		for _, o := range seen {
			for _, v := range []*trash.Version{o.Before, o.After} {
				if v != nil {
					named[v.SHA256] = true
				}
			}
		}
	}
	return err
}

// A versionUse says which records want one content.
type versionUse struct {
	restores bool // the undo of one of them needs it; else only diffs do
	last     int  // the place, in order of age, of the newest of them
	deleted  bool // one of them can bring it back from a delete
	young    bool // one of them is within versionGrace
}

// isDispensable reports whether keep_size may drop the content.
func (u versionUse) isDispensable() bool { return !u.deleted && !u.young }

// versionUses reads every observed record. isOld says whether one is past versionGrace.
func versionUses(ctx context.Context, l *ledger.Ledger, isOld func(trash.Slot) bool) (map[checkpoint.Hash]versionUse, error) {
	slots, err := l.Trash().List(ctx)
	if err != nil {
		return nil, err
	}
	uses := map[checkpoint.Hash]versionUse{}
	for i, slot := range slots {
		if slot.Origin != slot.Token || slot.Err != nil {
			continue
		}
		seen, err := l.Trash().Observations(slot.Token)
		if err != nil {
			return nil, err
		}
		young := !isOld(slot)
		note := func(v *trash.Version, restores, deleted bool) {
			if v == nil || v.SHA256 == (trash.Digest{}) {
				return
			}
			u := uses[v.SHA256]
			u.last = i
			u.restores = u.restores || restores
			u.deleted = u.deleted || deleted
			u.young = u.young || young
			uses[v.SHA256] = u
		}
		for _, o := range seen {
			isOverwrite := o.After != nil && o.After.Mode.IsRegular()
			note(o.Before, o.From == "", o.From == "" && !isOverwrite)
			note(o.After, false, false)
		}
	}
	return uses, nil
}

// surplus returns the oldest overwritten versions, as many as must go for the
// rest to fit in keep_size. With all, it adds those that only a diff could want.
func (k *Keeper) surplus(ctx context.Context, all bool) (hashSet, error) {
	store := k.observer.Store()
	sizes, err := store.Objects()
	if err != nil || !all && sum(sizes) <= k.observer.KeepSize() {
		return nil, err
	}
	present, err := store.Indexed()
	if err != nil {
		return nil, err
	}
	grace := k.retention(versionGrace)
	uses, err := versionUses(ctx, k.ledger, grace.isOver)
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(sizes, func(h checkpoint.Hash, _ int64) bool {
		u, named := uses[h]
		return !named || present[h] || u.deleted
	})
	excess := sum(sizes) - k.observer.KeepSize()
	surplus := hashSet{}
	for _, h := range slices.SortedFunc(maps.Keys(sizes), func(a, b checkpoint.Hash) int { return uses[a].last - uses[b].last }) {
		if excess > 0 && uses[h].isDispensable() || all && !uses[h].restores {
			surplus[h] = true
			excess -= sizes[h]
		}
	}
	return surplus, nil
}

func sum(sizes map[checkpoint.Hash]int64) (total int64) {
	for _, size := range sizes {
		total += size
	}
	return total
}
