package upkeep

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"syscall"

	"github.com/filegov/filegov/governor/internal/ledger"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/text/words"
	"github.com/filegov/filegov/pending"
	"github.com/filegov/filegov/trash"
)

// A locker locks roots, without recovering what died there: on a full disk
// that would fail, and purging is what lets it succeed.
type locker func(ctx context.Context, roots []string) (unlock func(), err error)

// Purge removes what opts selects from the trash, and returns it.
func (k *Keeper) Purge(ctx context.Context, opts model.PurgeOptions) ([]model.Trashed, error) {
	if err := k.ledger.View(ctx, func(*pending.Tx) error { return nil }); err != nil { // recovers, if it can
		return nil, failure.Explain(err)
	}
	purged, err := k.purge(ctx, opts)
	if err == nil && !opts.DryRun {
		err = cmp.Or(k.sweep(ctx), k.freeVersions(ctx, opts))
	}
	return summaries(purged), failure.Explain(err)
}

func (k *Keeper) purge(ctx context.Context, opts model.PurgeOptions) (purged []kept, err error) {
	lock, unlock, err := k.lockForPurge(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	chosen, err := k.choose(ctx, opts)
	if err != nil || opts.DryRun {
		return chosen, err
	}
	progress := k.ledger.Listeners.NewMeter(model.TaskPurging)
	defer progress.Finish()
	purger := k.ledger.Trash().NewPurger()
	for _, t := range chosen {
		// One slot that cannot be removed must not keep the others from freeing space.
		switch purgeErr := k.purgeOne(ctx, purger, t, lock, progress.Add); {
		case purgeErr == nil:
			purged = append(purged, t)
		case ctx.Err() != nil:
			return purged, purgeErr
		default:
			err = cmp.Or(err, purgeErr)
		}
	}
	return purged, err
}

func (k *Keeper) lockForPurge(ctx context.Context) (lock locker, unlock func(), err error) {
	store := k.ledger.Store()
	unlock, err = store.LockDirs(ctx, []string{ledger.PurgeLock})
	if !errors.Is(err, syscall.ENOSPC) {
		return store.LockDirs, unlock, err
	}
	// There is no room even for a lock file, so take the one lock that covers everything.
	unlock, err = store.LockWork(ctx)
	return func(context.Context, []string) (func(), error) { return func() {}, nil }, unlock, err
}

func (k *Keeper) choose(ctx context.Context, opts model.PurgeOptions) ([]kept, error) {
	all, err := k.trashed(ctx)
	if err != nil {
		return nil, err
	}
	if err := k.checkAgainstStore(ctx, all); err != nil {
		return nil, err
	}
	var lost []kept
	if !opts.Unattended {
		lost, err = k.lost(ctx, all)
		if err != nil {
			return nil, err
		}
	}
	named, err := findNamed(slices.Concat(lost, all), opts.Tokens)
	if err != nil {
		return nil, err
	}
	sweeping := opts.All || len(named) == 0
	retention := k.retention(k.ledger.Timeouts.Keep)
	var chosen []kept
	for _, t := range all {
		switch {
		case named[t.UndoToken]:
			chosen = append(chosen, t)
		case !sweeping || t.condition >= unreachable:
		case opts.All && (t.takesSpace() || t.condition != sound || t.record.Purged):
			chosen = append(chosen, t)
		default:
			if part, ok := t.due(retention); ok {
				chosen = append(chosen, part)
			}
		}
	}
	for _, t := range lost {
		isChosen := slices.ContainsFunc(chosen, func(c kept) bool { return c.UndoToken == t.UndoToken })
		if !isChosen && (sweeping || named[t.UndoToken]) {
			chosen = append(chosen, t)
		}
	}
	return chosen, nil
}

// findNamed returns the UndoToken of each request that one of tokens belongs
// to. The token of a run's undo belongs to all the requests that it undid.
func findNamed(all []kept, tokens []model.Token) (map[model.Token]bool, error) {
	owners := map[model.Token][]*kept{}
	for i, t := range all {
		for _, token := range slices.Concat(t.record.Tokens, t.tokens()) {
			owners[token] = append(owners[token], &all[i])
		}
	}
	named := map[model.Token]bool{}
	for _, token := range tokens {
		if len(owners[token]) == 0 {
			return nil, failure.New(model.CodeNotFound, "`files trash` lists what is kept", "the trash keeps nothing for %q", token)
		}
		for _, t := range owners[token] {
			if t.condition >= unknownToStore {
				return nil, failure.New(model.CodeDamaged, "nothing was purged; run `files doctor`", "%s cannot be purged: %s", token, t.Problem)
			}
			named[t.UndoToken] = true
		}
	}
	return named, nil
}

func (k *Keeper) purgeOne(ctx context.Context, purger *trash.Purger, t kept, lock locker, progress func(int, int64)) error {
	if len(t.slots) == 0 {
		return k.writeOff(ctx, t)
	}
	job := trash.Job{
		Progress: progress,
		Commit:   func() error { return k.recordPurge(ctx, t, words.Count(t.Files, "file")+", "+words.Size(t.Bytes)) },
	}
	return purger.Purge(ctx, job, t.tokens(), func() (func(), error) {
		unlock, err := lock(ctx, ledger.RootsOf(t.record))
		if err != nil {
			return nil, err
		}
		if err := k.checkUnchanged(ctx, t.record); err != nil {
			unlock()
			return nil, err
		}
		return unlock, nil
	})
}

// checkUnchanged refuses to purge a request that was undone or redone after it was chosen.
func (k *Keeper) checkUnchanged(ctx context.Context, chosen pending.Record) error {
	return k.ledger.Store().View(ctx, func(tx *pending.Tx) error {
		now, err := tx.Get(chosen.ID)
		if err == nil && (now.Working != "" || !slices.Equal(now.Tokens, chosen.Tokens)) {
			return failure.New(model.CodeConflict, "`files trash` lists what it keeps now", "request %s was not purged, because an undo of it began meanwhile", chosen.ID)
		}
		return err
	})
}

func (k *Keeper) recordPurge(ctx context.Context, t kept, detail string) error {
	return k.ledger.Store().Update(context.WithoutCancel(ctx), func(tx *pending.Tx) error {
		rec, err := tx.Get(t.record.ID)
		if err != nil || rec.Purged {
			return err
		}
		rec.Purged = true
		return ledger.SetStatus(tx, &rec, rec.Status, pending.Event{Type: "purged", Actor: k.who.Name, Token: t.UndoToken, Detail: detail})
	})
}

// sweep removes what crashes left behind. What a live job is staging looks just
// the same, so the trash is left for next time unless no job is running.
func (k *Keeper) sweep(ctx context.Context) error {
	store := k.ledger.Store()
	if err := store.Sweep(ctx); err != nil {
		return err
	}
	unlock, err := store.TryLockWork()
	if errors.Is(err, pending.ErrBusy) {
		return nil
	}
	if err != nil {
		return err
	}
	defer unlock()
	return k.ledger.Trash().Sweep()
}
