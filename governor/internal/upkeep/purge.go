package upkeep

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/filegov/filegov/governor/internal/ledger"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/config"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/text/words"
	"github.com/filegov/filegov/pending"
	"github.com/filegov/filegov/trash"
)

// Purge removes what opts selects from the trash, and returns it.
func (k *Keeper) Purge(ctx context.Context, opts model.PurgeOptions) ([]model.Trashed, error) {
	if err := k.Ledger.Open(); err != nil {
		return nil, err
	}
	unlock, err := k.Ledger.Store().LockWork(ctx)
	if err != nil {
		return nil, failure.Explain(err)
	}
	defer unlock()
	_ = k.Ledger.RecoverAll(ctx) // on a full disk, purging is what lets it succeed

	chosen, err := k.choosePurge(ctx, opts)
	if err != nil || opts.DryRun {
		return summaries(chosen), failure.Explain(err)
	}
	progress := k.Ledger.Listeners.NewMeter(model.TaskPurging)
	defer progress.Finish()
	purged := []model.Trashed{}
	for _, t := range chosen {
		job := trash.Job{Progress: progress.Add, Commit: func() error { return k.recordPurge(ctx, t) }}
		// One slot that resists must not keep the others from freeing space.
		if purgeErr := k.Ledger.Trash().Purge(ctx, job, t.tokens()); purgeErr == nil {
			purged = append(purged, t.Trashed)
		} else if err == nil {
			err = purgeErr
		}
	}
	return purged, failure.Explain(cmp.Or(err, k.Ledger.Trash().Sweep(), k.Ledger.Store().Sweep(ctx)))
}

func (k *Keeper) choosePurge(ctx context.Context, opts model.PurgeOptions) ([]kept, error) {
	all, err := k.trashed(ctx)
	if err != nil {
		return nil, err
	}
	if err := k.checkAgainstStore(ctx, all); err != nil {
		return nil, err
	}
	named := map[model.Token]bool{}
	for _, token := range opts.Tokens {
		i := slices.IndexFunc(all, func(t kept) bool { return slices.Contains(t.tokens(), token) })
		switch {
		case i < 0:
			return nil, failure.New(model.CodeNotFound, "`files trash` lists what is kept", "the trash keeps nothing for %q", token)
		case all[i].condition >= unknownToStore:
			return nil, failure.New(model.CodeDamaged, "nothing was purged; run `files doctor`", "%s cannot be purged: %s", token, all[i].Problem)
		}
		named[all[i].UndoToken] = true
	}
	keep := k.Ledger.Timeouts.Keep
	return slices.DeleteFunc(all, func(t kept) bool {
		due := len(named) == 0 && (t.condition == purgeBegun || keep != config.Forever && time.Since(t.TrashedAt) >= keep)
		return !named[t.UndoToken] && (t.condition >= unreachable || !opts.All && !due)
	}), nil
}

func (k *Keeper) recordPurge(ctx context.Context, t kept) error {
	return k.Ledger.Store().Update(context.WithoutCancel(ctx), func(tx *pending.Tx) error {
		rec, err := ledger.OwnerOf(tx, t.UndoToken)
		if err != nil || rec.Purged {
			return err
		}
		rec.Purged = true
		detail := fmt.Sprintf("%s, %s", words.Count(t.Files, "file"), words.Size(t.Bytes))
		return ledger.SetStatus(tx, &rec, rec.Status, pending.Event{Type: "purged", Actor: k.Who.Name, Token: t.UndoToken, Detail: detail})
	})
}
