package governor

import (
	"context"

	"github.com/filegov/filegov/governor/internal/upkeep"
)

// Trash lists what is kept for the reviewer's orgs, oldest first. It reads the
// manifests, so it works even if the store is damaged.
func (r *Reviewer) Trash(ctx context.Context) ([]Trashed, error) {
	return r.keeper().Trash(ctx)
}

// Purge frees the space that the trash takes, for good, and returns what it
// removed. Undo then says ErrExpired. It leaves alone a slot that is
// unfinished, unreadable or unknown to the store, and fails if one is named.
// One whose disk is out of reach is purged only if it is named.
//
// Requests run meanwhile. The date alone never makes a slot old enough: the
// machine's uptime must agree or, after a restart, a purge of a day before.
func (r *Reviewer) Purge(ctx context.Context, opts PurgeOptions) ([]Trashed, error) {
	return r.keeper().Purge(ctx, opts)
}

// Doctor checks the roots, key, store, audit chain, trash and file permissions.
// It acts for the operator, across all orgs.
func (g *Governor) Doctor(ctx context.Context, opts DoctorOptions) []Finding {
	return upkeep.Doctor(ctx, g.ledger, g.observer, opts)
}

// MoveRoot carries the history and the waiting requests of a root that has been
// moved or renamed to its new path, and returns how many requests that was. It
// moves no file, and refuses while the old directory still holds any. If it is
// interrupted, call it again. It acts for the operator, across all orgs.
//
// Audit records keep the paths that they were written with, and Options are the caller's to change.
func (g *Governor) MoveRoot(ctx context.Context, from, to string) (requests int, err error) {
	return upkeep.MoveRoot(ctx, g.ledger, g.observer, from, to)
}

func (r *Reviewer) keeper() *upkeep.Keeper { return upkeep.NewKeeper(r.g.ledger, r.g.observer, r.who) }
