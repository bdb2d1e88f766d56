package history

import (
	"context"
	"errors"
	"slices"

	"github.com/filegov/filegov/governor/internal/effects"
	"github.com/filegov/filegov/governor/internal/events"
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
	err := h.ledger.View(ctx, func(tx *pending.Tx) error {
		later, err := laterNames(tx, names)
		if err != nil {
			return err
		}
		summaries := map[model.ID]string{"": ""}
		for e, err := range tx.Events() {
			if err != nil {
				return err
			}
			if !h.who.MayReview(e.Scope.Org) || !ledger.IsOf(pending.Record{Scope: e.Scope}, opts.Agent, opts.Run) {
				continue
			}
			summary, known := summaries[e.Request]
			if !known {
				if summary, names, err = summaryAt(tx, e.Request, opts.Path, names, later[e.Request]); err != nil {
					return err
				}
				summaries[e.Request] = summary
			}
			named := slices.ContainsFunc(e.Paths, func(path string) bool {
				return slices.ContainsFunc(slices.Concat(names, later[e.Request]), func(name string) bool { return paths.Overlap(path, name) })
			})
			if opts.Path != "" && !named && (summary == "" || len(e.Paths) > 0) {
				continue
			}
			entries = append(entries, events.Entry(e, summary))
			if len(entries) == opts.Limit {
				break
			}
		}
		return nil
	})
	slices.Reverse(entries)
	return entries, failure.Explain(err)
}

// laterNames follows files forward through the moves that are in effect. It
// returns, for each request, the names that they had been given by then.
func laterNames(tx *pending.Tx, names []string) (map[model.ID][]string, error) {
	later := map[model.ID][]string{}
	if len(names) == 0 {
		return later, nil
	}
	moved := newNameSet()
	for e, err := range tx.EventsAfter(0) {
		if err != nil {
			return nil, err
		}
		ran := e.Type == string(model.StatusExecuted)
		if e.Request == "" || !ran && (e.Type != "requested" || len(moved.typed) == 0) {
			continue
		}
		req, err := ledger.Get(tx, func(pending.Record) error { return nil }, e.Request)
		if errors.Is(err, model.ErrNotFound) {
			continue
		} else if err != nil {
			return nil, err
		}
		for _, op := range req.Preview.Ops {
			ops := []model.Effect{op}
			for name := range moved.touchedBy(ops) {
				later[req.ID] = policy.Union(later[req.ID], []string{name})
			}
			if !ran || req.Status != model.StatusExecuted {
				continue
			}
			moved.follow(ops)
			for _, name := range names {
				if rel, inside := paths.Rel(op.Path, name); inside && op.Op == model.OpMove {
					moved.add(paths.Join(op.To, rel), name)
				}
			}
		}
	}
	return later, nil
}

// summaryAt says what a request does at any of a file's names (anywhere, if
// there are none), or returns "" if nothing. It adds the names that the file had before.
func summaryAt(tx *pending.Tx, id model.ID, typed string, names, later []string) (string, []string, error) {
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
		touches := func(name string) bool { return effects.Touches(e, name) }
		if slices.ContainsFunc(names, touches) || slices.ContainsFunc(later, touches) {
			there = append(there, e)
		}
		for _, name := range names {
			if rel, moved := paths.Rel(e.To, name); moved && e.Op == model.OpMove && req.Status == model.StatusExecuted {
				names = policy.Union(names, []string{paths.Join(e.Path, rel)})
			}
		}
	}
	if there == nil {
		return "", names, nil
	}
	slices.Reverse(there)
	req.Ops = there
	return view.LogSummary(req), names, nil
}

// VerifyLog checks the audit chain, and returns how many records it has.
func (h *History) VerifyLog(ctx context.Context) (records int, err error) {
	err = h.ledger.View(ctx, func(tx *pending.Tx) (err error) {
		records, err = tx.Verify()
		return err
	})
	return records, failure.Explain(err)
}
