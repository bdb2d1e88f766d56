package ledger

import (
	"context"
	"slices"

	"github.com/filegov/filegov/governor/internal/policy"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/pending"
)

// rootless is the lock of requests that name no file, such as a granted `git push --force`.
const rootless = "no root"

// PurgeLock is locked like a root. It keeps purges apart from each other and
// from the move of a root, but not from jobs.
const PurgeLock = "the trash"

// RootsOf returns what a job on these requests must lock.
func RootsOf(recs ...pending.Record) (roots []string) {
	for _, rec := range recs {
		if len(rec.Roots) == 0 {
			roots = append(roots, rootless)
		}
		roots = append(roots, rec.Roots...)
	}
	slices.Sort(roots)
	return slices.Compact(roots)
}

// LockRoots waits until no other job runs in roots, or above or below them, and
// recovers any that died there. No roots means all. It is not reentrant.
func (l *Ledger) LockRoots(ctx context.Context, roots []string) (unlock func(), err error) {
	if err := l.Open(); err != nil {
		return nil, err
	}
	if len(roots) == 0 {
		roots = []string{"/", rootless}
	}
	for {
		unlock, err := l.store.LockDirs(ctx, roots)
		if err != nil {
			return nil, failure.Explain(err)
		}
		more, err := l.recoverIn(ctx, roots)
		if err == nil && len(more) == 0 {
			return unlock, nil
		}
		unlock()
		if err != nil {
			return nil, failure.Explain(err)
		}
		roots = policy.Union(roots, more)
	}
}
