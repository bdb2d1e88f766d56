package governor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/filegov/filegov/internal/text/words"
	"github.com/filegov/filegov/pending"
	"github.com/filegov/filegov/trash"
)

// PurgeOptions say what Purge removes. The zero value means what is older than Options.Keep.
type PurgeOptions struct {
	All    bool
	Tokens []Token
	// DryRun only returns what would go.
	DryRun bool
}

// Purge frees the space that the trash takes, for good, and returns what it
// removed. Undo then says ErrExpired. It leaves alone a slot that is
// unfinished, unreadable or unknown to the store, and fails if one is named.
// One whose disk is out of reach is purged only if it is named.
func (r *Reviewer) Purge(ctx context.Context, opts PurgeOptions) ([]Trashed, error) {
	unlock, err := r.g.lockWork(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	_ = r.g.recoverAll(ctx) // on a full disk, purging is what lets it succeed

	chosen, err := r.choosePurge(ctx, opts)
	if err != nil || opts.DryRun {
		return chosen, explain(err)
	}
	progress := r.g.meter(TaskPurging)
	defer progress.finish()
	purged := []Trashed{}
	for _, t := range chosen {
		job := trash.Job{Progress: progress.add, Commit: func() error { return r.recordPurge(ctx, t) }}
		// One slot that resists must not keep the others from freeing space.
		if purgeErr := r.g.state.trash.Purge(ctx, job, t.tokens()); purgeErr == nil {
			purged = append(purged, t)
		} else if err == nil {
			err = purgeErr
		}
	}
	return purged, explain(cmp.Or(err, r.g.state.trash.Sweep(), r.g.state.store.Sweep(ctx)))
}

func (r *Reviewer) choosePurge(ctx context.Context, opts PurgeOptions) ([]Trashed, error) {
	all, err := r.trashed(ctx)
	if err != nil {
		return nil, err
	}
	if err := r.g.checkAgainstStore(ctx, all); err != nil {
		return nil, err
	}
	named := map[Token]bool{}
	for _, token := range opts.Tokens {
		i := slices.IndexFunc(all, func(t Trashed) bool { return slices.Contains(t.tokens(), token) })
		switch {
		case i < 0:
			return nil, newError(CodeNotFound, "`files trash` lists what is kept", "the trash keeps nothing for %q", token)
		case all[i].fault >= faultUnknown:
			return nil, newError(CodeDamaged, "nothing was purged; run `files doctor`", "%s cannot be purged: %s", token, all[i].Problem)
		}
		named[all[i].UndoToken] = true
	}
	keep := r.g.opts.Keep
	return slices.DeleteFunc(all, func(t Trashed) bool {
		due := len(named) == 0 && (t.fault == faultPurgeBegun || keep != KeepForever && time.Since(t.TrashedAt) >= keep)
		return !named[t.UndoToken] && (t.fault >= faultUnreachable || !opts.All && !due)
	}), nil
}

func (r *Reviewer) recordPurge(ctx context.Context, t Trashed) error {
	return r.g.state.store.Update(context.WithoutCancel(ctx), func(tx *pending.Tx) error {
		rec, err := ownerOf(tx, t.UndoToken)
		if err != nil || rec.Purged {
			return err
		}
		rec.Purged = true
		detail := fmt.Sprintf("%s, %s", words.Count(t.Files, "file"), words.Size(t.Bytes))
		return move(tx, &rec, rec.Status, pending.Event{Type: "purged", Actor: r.name, Token: t.UndoToken, Detail: detail})
	})
}
