// Package events reads the audit log forward, and waits for it to grow.
package events

import (
	"context"
	"errors"
	"time"

	"github.com/filegov/filegov/governor/internal/ledger"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/text/secrets"
	"github.com/filegov/filegov/internal/text/view"
	"github.com/filegov/filegov/pending"
)

const (
	// No process tells another that it has written, so a waiter looks at the
	// store's generation this often. That takes no lock.
	pollInterval = 25 * time.Millisecond
	// Only a transaction expires requests and recovers dead jobs, so a waiter
	// makes one this often even while the store is unchanged.
	settleInterval = time.Second
	// maxScan bounds one transaction, because writers wait for it.
	maxScan = 5 * model.MaxEvents
)

// Next returns the records after opts.After that who may see, waiting up to
// opts.Wait for the first.
func Next(ctx context.Context, l *ledger.Ledger, who ledger.Authority, opts model.EventsOptions) ([]model.LogEntry, error) {
	r := &reader{ledger: l, who: who, scanned: opts.After, limit: model.MaxEvents}
	if opts.Limit > 0 {
		r.limit = min(opts.Limit, model.MaxEvents)
	}
	deadline := time.Now().Add(opts.Wait)
	for {
		entries, err := r.read(ctx)
		switch {
		case err != nil:
			return nil, failure.Explain(err)
		case len(entries) > 0:
			return entries, nil
		case !r.atEnd:
			continue
		case !time.Now().Before(deadline):
			return entries, nil
		}
		if err := r.awaitChange(ctx, min(time.Until(deadline), settleInterval)); err != nil {
			return nil, failure.Explain(err)
		}
	}
}

type reader struct {
	ledger *ledger.Ledger
	who    ledger.Authority
	limit  int

	scanned    uint64 // the last record looked at, which may be another org's
	atEnd      bool
	generation uint64 // of the store, at the last read
}

// read scans on from where it stopped, in one transaction.
func (r *reader) read(ctx context.Context) ([]model.LogEntry, error) {
	entries := []model.LogEntry{}
	err := r.ledger.View(ctx, func(tx *pending.Tx) error {
		r.generation = tx.Generation()
		r.atEnd = false
		stop := r.scanned + maxScan
		summaries := map[model.ID]string{"": ""}
		for e, err := range tx.EventsAfter(r.scanned) {
			if err != nil {
				return err
			}
			r.scanned = e.Seq
			if r.who.MayReview(e.Scope.Org) {
				if _, known := summaries[e.Request]; !known {
					summaries[e.Request], err = summary(tx, e.Request)
					if err != nil {
						return err
					}
				}
				entries = append(entries, Entry(e, summaries[e.Request]))
			}
			if len(entries) == r.limit || e.Seq == stop {
				return nil
			}
		}
		r.atEnd = true
		return nil
	})
	return entries, err
}

// awaitChange returns once the store has been written to, or after timeout.
func (r *reader) awaitChange(ctx context.Context, timeout time.Duration) error {
	if err := r.ledger.Open(); err != nil {
		return err
	}
	poll := time.NewTicker(pollInterval)
	defer poll.Stop()
	expired := time.After(timeout)
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-expired:
			return nil
		case <-poll.C:
		}
		// An error may be a commit in progress. If it is worse, the next read says so.
		if generation, err := r.ledger.Store().Generation(); err != nil || generation != r.generation {
			return nil
		}
	}
}

func summary(tx *pending.Tx, id model.ID) (string, error) {
	stored, err := ledger.Get(tx, func(pending.Record) error { return nil }, id)
	if errors.Is(err, model.ErrNotFound) {
		return "", nil
	}
	req, err := stored.Result(err)
	return view.LogSummary(req), err
}

// Entry returns an audit record as callers see it.
func Entry(e pending.Event, summary string) model.LogEntry {
	if e.Type == "refused" { // it may quote a command, which format 1 logged unmasked
		e.Detail, _ = secrets.Mask(e.Detail)
	}
	return model.LogEntry{
		Seq: e.Seq, Time: e.Time.UTC(), Event: e.Type, Actor: e.Actor, Scope: e.Scope, ID: e.Request,
		Fingerprint: e.Fingerprint, UndoToken: e.Token, Detail: e.Detail, Paths: e.Paths, Summary: summary,
	}
}
