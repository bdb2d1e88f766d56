package review

import (
	"context"
	"slices"
	"time"

	"github.com/filegov/filegov/governor/internal/effects"
	"github.com/filegov/filegov/governor/internal/ledger"
	"github.com/filegov/filegov/governor/internal/simulate"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/text/view"
	"github.com/filegov/filegov/internal/text/words"
)

const (
	// listTime bounds the checks for one list, which only inform.
	listTime = 3 * time.Second
	// A plan with more operations than this gets a quick look first.
	largePlan = 10_000

	maxStaleWarnings = 5
)

// WarnIfStale adds warnings to those of requests that are pending and could not
// be approved as they stand. The caller has been allowed to see them.
func WarnIfStale(ctx context.Context, l *ledger.Ledger, requests []model.Request) {
	ctx, stop := context.WithTimeout(ctx, listTime)
	defer stop()
	for i := range requests {
		if requests[i].Status != model.StatusPending || ctx.Err() != nil {
			continue
		}
		req, err := load(ctx, l, ledger.Authority{AllOrgs: true}, requests[i].ID)
		if err == nil && req.Status == model.StatusPending {
			_, _ = recheck(ctx, l, req, &requests[i]) // a list wants only the warnings
		}
		req.Close()
	}
}

// recheck makes an approval's check, and puts what it finds first among the
// warnings of shown. It returns the places of the operations that no longer hold:
// those whose files have changed, and those that depend on them.
func recheck(ctx context.Context, l *ledger.Ledger, req *ledger.Stored, shown *model.Request) (stale []int, err error) {
	if len(shown.Ops) > largePlan && looksUntouched(ctx, shown.Ops, shown.CreatedAt) {
		return nil, nil
	}
	err = l.Recheck(ctx, req)
	if err == nil || ctx.Err() != nil {
		return nil, nil
	}
	e := failure.From(err)
	if e.Code == model.CodeProtected || e.Code == model.CodeDenied {
		refused := effects.NewWarning("cannot_approve", "the rules have changed, so approving would fail: %s", e.Message)
		shown.Warnings = slices.Concat([]model.Warning{refused}, shown.Warnings)
	}
	if e.Code != model.CodeStale { // such as a root on a disk that is not plugged in, which says nothing of the files
		return nil, nil
	}
	dependents, err := dependentsOf(ctx, l, req, e.Problems)
	var warnings []model.Warning
	for i, problem := range slices.Concat(e.Problems, dependents) {
		stale = append(stale, problem.Op)
		if i < maxStaleWarnings {
			warnings = append(warnings, effects.NewWarning(view.WarnStale, "the request is stale: %s", problem.Message))
		}
	}
	warnings = slices.Compact(warnings) // one change can stop several operations
	if len(stale) > maxStaleWarnings {
		warnings = append(warnings, effects.NewWarning(view.WarnStale, "in all, %s of its %s no longer hold", words.Number(len(stale)), words.Count(len(shown.Ops), "operation")))
	}
	shown.Warnings = append(warnings, shown.Warnings...)
	slices.Sort(stale)
	return stale, err
}

// dependentsOf finds what has to be left out along with the stale operations.
func dependentsOf(ctx context.Context, l *ledger.Ledger, req *ledger.Stored, stale []model.Problem) ([]model.Problem, error) {
	if req.Preview.RunByHost { // nothing can be left out of a command
		return nil, nil
	}
	pol, err := l.SealedPolicy(req)
	if err != nil {
		return nil, err
	}
	start := func() *simulate.Simulation { return simulate.New(ctx, pol, req.Scope, l.Listeners) }
	return simulate.Dependents(start, req.Preview.Ops, req.Seal.Preconditions, stale)
}

// looksUntouched reports whether every path that ops name is as large as it was, and
// has not been changed since they were asked for. It reads no file, so it is several times
// quicker than the full check. It misses an edit made while the request itself was
// being checked, or a swap of a parent directory; approval does not.
func looksUntouched(ctx context.Context, ops []model.Effect, asked time.Time) bool {
	const clockTick = 20 * time.Millisecond // by which the time on a file may lag
	since := asked.Add(-clockTick).UnixNano()
	var dirs fsys.Dirs
	defer dirs.Close()
	isAsItWas := func(path string, existed bool, size int64) bool {
		dirs.Trim()
		st, err := dirs.Stat(path)
		if !existed {
			return fsys.IsAbsent(err)
		}
		return err == nil && st.Mode.IsRegular() && st.Size == size && st.Ctime < since
	}
	return !slices.ContainsFunc(ops, func(e model.Effect) bool {
		switch {
		case ctx.Err() != nil || e.Via != "":
			return true
		case e.Op == model.OpOverwrite || e.Op == model.OpMkdir:
			return !isAsItWas(e.Path, e.Replaces, e.ReplacedBytes)
		case e.To != "" && !isAsItWas(e.To, e.Replaces, e.ReplacedBytes), e.SameAs != "" && !isAsItWas(e.SameAs, true, e.Bytes):
			return true
		}
		return !isAsItWas(e.Path, true, e.Bytes)
	})
}

// staleSet holds the indexes of a review's stale operations.
func staleSet(review model.Review) map[int]bool {
	set := map[int]bool{}
	for _, place := range review.StaleOps {
		set[place-1] = true
	}
	return set
}
