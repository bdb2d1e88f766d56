package ledger

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"github.com/filegov/filegov/governor/internal/policy"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/text/view"
	"github.com/filegov/filegov/internal/text/words"
	"github.com/filegov/filegov/pending"
)

// List returns the requests that who may see, oldest first.
func (l *Ledger) List(ctx context.Context, who Authority, opts model.ListOptions) ([]model.Request, error) {
	allStatuses := view.Statuses()
	if len(opts.Statuses) == 0 {
		opts.Statuses = allStatuses
	}
	for _, status := range opts.Statuses {
		if !slices.Contains(allStatuses, status) {
			return nil, failure.New(model.CodeInvalid, "the statuses are "+words.Join(allStatuses, ", "), "%q is not a status", status)
		}
	}
	if opts.Root != "" {
		if !filepath.IsAbs(opts.Root) {
			return nil, failure.New(model.CodeInvalid, "give the root's full path", "%q is not absolute", opts.Root)
		}
		opts.Root = paths.Real(filepath.Clean(opts.Root))
	}
	if opts.Machine != "" {
		return nil, failure.Invalid("leave the machine out", "only a hub has requests from several machines")
	}
	var found []*Stored
	err := l.View(ctx, func(tx *pending.Tx) error {
		for _, status := range policy.Union(nil, opts.Statuses) {
			latest, err := latestIn(ctx, tx, who, status, opts)
			if err != nil {
				return err
			}
			found = append(found, latest...)
		}
		return nil
	})
	if err != nil {
		return nil, failure.Explain(err)
	}
	if opts.Limit > 0 && len(found) > opts.Limit {
		slices.SortFunc(found, func(a, b *Stored) int { return b.Updated.Compare(a.Updated) })
		found = found[:opts.Limit]
	}
	slices.Reverse(found)
	slices.SortStableFunc(found, func(a, b *Stored) int { return a.Created.Compare(b.Created) })
	requests := make([]model.Request, len(found))
	for i, req := range found {
		requests[i] = req.Request()
	}
	return requests, nil
}

// latestIn returns the requests in one status that opts selects, latest first, up to its limit.
func latestIn(ctx context.Context, tx *pending.Tx, who Authority, status model.Status, opts model.ListOptions) (found []*Stored, err error) {
	search := view.NewSearch(opts.Find)
	inRoot := func(root string) bool { return paths.Overlap(root, opts.Root) }
	err = who.Each(tx, status, func(rec pending.Record) (bool, error) {
		if !IsOf(rec, opts.Agent, opts.Run) {
			return true, ctx.Err()
		}
		if skip, err := lacksText(tx, rec, search); skip || err != nil {
			return true, cmp.Or(err, ctx.Err())
		}
		req, err := Load(tx, rec)
		if err != nil {
			return false, err
		}
		p := &req.Preview
		inPlace := opts.Root == "" || slices.ContainsFunc(p.Roots, inRoot)
		if inPlace && search.Request(model.Request{Reason: p.Reason, Ops: p.Ops, Roots: p.Roots, ExactContent: req.Command()}) {
			found = append(found, req)
		}
		return opts.Limit <= 0 || len(found) < opts.Limit, ctx.Err()
	})
	return found, err
}

// lacksText rules most requests out without decoding them: a stored preview holds its
// text as plain bytes. One that can still run may keep the rest of its command elsewhere.
func lacksText(tx *pending.Tx, rec pending.Record, search view.Search) (bool, error) {
	if search == "" || hasSeal(rec.Status) {
		return false, nil
	}
	data, err := tx.Preview(rec.ID)
	return err == nil && !search.MayBeIn(data), err
}

// IsOf reports whether a request has that agent and that run. Either may be empty, for any.
func IsOf(rec pending.Record, agent, run string) bool {
	return (agent == "" || rec.Scope.Agent == agent) && (run == "" || rec.Scope.Run == run || rec.LinkedRun == run)
}
