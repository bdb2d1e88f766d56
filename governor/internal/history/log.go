package history

import (
	"context"
	"errors"
	"slices"

	"github.com/filegov/filegov/governor/internal/effects"
	"github.com/filegov/filegov/governor/internal/ledger"
	"github.com/filegov/filegov/governor/internal/policy"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/text/view"
	"github.com/filegov/filegov/pending"
)

// Log returns the audit records that opts selects, oldest first.
func (h *History) Log(ctx context.Context, opts model.LogOptions) ([]model.LogEntry, error) {
	var names []string
	if opts.Path != "" {
		var err error
		if names, err = effects.RealEntries([]string{opts.Path}); err != nil {
			return nil, err
		}
	}
	entries := []model.LogEntry{}
	err := h.Ledger.View(ctx, func(tx *pending.Tx) error {
		summaries := map[model.ID]string{"": ""}
		for e, err := range tx.Events() {
			if err != nil {
				return err
			}
			if !h.Who.MayReview(e.Scope.Org) || !isOf(e.Scope, opts.Agent, opts.Run) {
				continue
			}
			summary, known := summaries[e.Request]
			if !known {
				if summary, names, err = summaryAt(tx, e.Request, opts.Path, names); err != nil {
					return err
				}
				summaries[e.Request] = summary
			}
			named := slices.ContainsFunc(e.Paths, func(path string) bool {
				return slices.ContainsFunc(names, func(name string) bool { return paths.Overlap(path, name) })
			})
			if opts.Path != "" && !named && (summary == "" || len(e.Paths) > 0) {
				continue
			}
			entries = append(entries, model.LogEntry{
				Seq: e.Seq, Time: e.Time.UTC(), Event: e.Type, Actor: e.Actor, Scope: e.Scope, ID: e.Request,
				Fingerprint: e.Fingerprint, UndoToken: e.Token, Detail: e.Detail, Paths: e.Paths, Summary: summary,
			})
			if len(entries) == opts.Limit {
				break
			}
		}
		return nil
	})
	slices.Reverse(entries)
	return entries, failure.Explain(err)
}

// summaryAt says what a request does at any of a file's names (anywhere, if
// there are none), or returns "" if nothing. It adds the names that the file had before.
func summaryAt(tx *pending.Tx, id model.ID, typed string, names []string) (string, []string, error) {
	found, err := ledger.Get(tx, func(pending.Record) error { return nil }, id)
	if errors.Is(err, model.ErrNotFound) {
		return "", names, nil
	}
	req, err := found.Result(err)
	if err != nil || names == nil {
		return view.LogSummary(req), names, err
	}
	if slices.ContainsFunc(req.Ops, func(e model.Effect) bool { return e.Type == "dir" || e.Via != "" }) {
		then, _ := effects.EntriesBefore(req, []string{typed}) // Log has checked it
		names = policy.Union(names, then)
	}
	var there []model.Effect
	for _, e := range slices.Backward(req.Ops) {
		if slices.ContainsFunc(names, func(name string) bool { return effects.Touches(e, name) }) {
			there = append(there, e)
		}
		for _, name := range names {
			if rel, moved := paths.Rel(e.To, name); moved && e.To != "" && req.Status == model.StatusExecuted {
				names = policy.Union(names, []string{paths.Join(e.Path, rel)})
			}
		}
	}
	if req.Ops = there; there == nil {
		return "", names, nil
	}
	return view.LogSummary(req), names, nil
}

// VerifyLog checks the audit chain, and returns how many records it has.
func (h *History) VerifyLog(ctx context.Context) (records int, err error) {
	err = h.Ledger.View(ctx, func(tx *pending.Tx) (err error) {
		records, err = tx.Verify()
		return err
	})
	return records, failure.Explain(err)
}
