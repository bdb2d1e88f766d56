package store

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/failure"
)

// Events is like [governor.Reviewer.Events]. Seq counts the fleet's records, in the order in which they reached the hub.
func (s *Store) Events(ctx context.Context, p governor.Principal, opts governor.EventsOptions) (entries []governor.LogEntry, err error) {
	limit := governor.MaxEvents
	if opts.Limit > 0 {
		limit = min(opts.Limit, limit)
	}
	err = s.await(ctx, logTopic, opts.Wait, func() (bool, error) {
		end, err := s.logEnd(ctx, p, opts.After)
		if err != nil || end == 0 {
			return false, err
		}
		entries, err = s.readLog(ctx, p, opts.After+1, end, "seq", limit)
		return len(entries) > 0, err
	})
	return entries, err
}

// readLog returns records whose numbers lie from first to last.
func (s *Store) readLog(ctx context.Context, p governor.Principal, first, last uint64, order string, limit int) ([]governor.LogEntry, error) {
	var q query
	q.and("seq >= ?", first)
	q.and("seq <= ?", last)
	q.inOrgs("org", p)
	sql := fmt.Sprint("SELECT seq, org, sealed_entry FROM events", q.where(), " ORDER BY ", order, " LIMIT ", limit)
	rows, _ := s.pool.Query(ctx, sql, q.args...)
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (governor.LogEntry, error) {
		var seq uint64
		var org string
		var sealed []byte
		if err := row.Scan(&seq, &org, &sealed); err != nil {
			return governor.LogEntry{}, err
		}
		e, err := unseal[governor.LogEntry](s.key, eventPlace(org), sealed)
		e.Seq = seq
		return e, err
	})
}

// Log is like [governor.Reviewer.Log], but does not follow a path through moves.
func (s *Store) Log(ctx context.Context, p governor.Principal, opts governor.LogOptions) ([]governor.LogEntry, error) {
	selects, err := s.selector(ctx, p, opts)
	if err != nil {
		return nil, err
	}
	last, err := s.logEnd(ctx, p, 0)
	if err != nil {
		return nil, explain(err)
	}
	entries := []governor.LogEntry{}
	isFull := func() bool { return opts.Limit > 0 && len(entries) == opts.Limit }
	for !isFull() {
		page, err := s.readLog(ctx, p, 1, last, "seq DESC", governor.MaxEvents)
		if err != nil {
			return nil, explain(err)
		}
		if len(page) == 0 {
			break
		}
		for _, e := range page {
			last = e.Seq - 1
			if !isFull() && selects(e) {
				entries = append(entries, e)
			}
		}
	}
	slices.Reverse(entries)
	return entries, nil
}

func (s *Store) selector(ctx context.Context, p governor.Principal, opts governor.LogOptions) (func(governor.LogEntry) bool, error) {
	touches := func(path string) bool { return path != "" && paths.Overlap(path, filepath.Clean(opts.Path)) }
	atPath := map[governor.ID]bool{}
	if opts.Path != "" {
		if !filepath.IsAbs(opts.Path) {
			return nil, failure.Invalid("give the file's full path on its machine", "%q is not absolute", opts.Path)
		}
		requests, err := s.List(ctx, p, governor.ListOptions{Root: opts.Path})
		if err != nil {
			return nil, err
		}
		for _, req := range requests {
			atPath[req.ID] = slices.ContainsFunc(req.Ops, func(e governor.Effect) bool { return touches(e.Path) || touches(e.To) || touches(e.Via) })
		}
	}
	return func(e governor.LogEntry) bool {
		if opts.Agent != "" && e.Scope.Agent != opts.Agent || opts.Run != "" && e.Scope.Run != opts.Run {
			return false
		}
		return opts.Path == "" || slices.ContainsFunc(e.Paths, touches) || atPath[e.ID] && len(e.Paths) == 0
	}, nil
}
