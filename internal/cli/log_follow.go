package cli

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"syscall"
	"time"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/cli/render"
	"github.com/filegov/filegov/internal/config"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/inbox"
	"github.com/filegov/filegov/internal/server/client"
)

// feedFlags are the flags of `files log` that read it as a feed.
type feedFlags struct {
	follow bool
	since  string
}

// A logStart is where --since begins: after a record, or at a time.
type logStart struct {
	afterSeq uint64
	from     time.Time
}

func parseSince(s string) (logStart, error) {
	if seq, err := strconv.ParseUint(s, 10, 63); err == nil || s == "" {
		return logStart{afterSeq: seq}, nil
	}
	if age, err := config.ParseDuration(s); err == nil {
		return logStart{from: time.Now().Add(-age)}, nil
	}
	for _, layout := range []string{time.DateOnly, time.DateTime, time.RFC3339} {
		if from, err := time.ParseInLocation(layout, s, time.Local); err == nil {
			return logStart{from: from}, nil
		}
	}
	return logStart{}, failure.Invalid("give a record's seq such as 120, an age such as 2h, or a date such as 2026-03-01", "--since: %q is not a place in the log", s)
}

func (s logStart) excludes(e governor.LogEntry) bool {
	return e.Seq <= s.afterSeq || e.Time.Before(s.from)
}

// runLogFeed prints what `files log` would from --since on, and with --follow what is added to that.
func runLogFeed(ctx context.Context, a *app, opts governor.LogOptions, flags feedFlags) error {
	start, err := parseSince(flags.since)
	if err != nil {
		return err
	}
	r, err := a.reviewer()
	if err != nil {
		return err
	}
	// The end is noted first, so that no record falls between the past and the feed.
	end, err := r.Log(ctx, governor.LogOptions{Limit: 1})
	if err != nil {
		return err
	}
	past, err := r.Log(ctx, opts)
	if err != nil {
		return err
	}
	last := start.afterSeq
	for _, e := range slices.Concat(end, past) {
		last = max(last, e.Seq)
	}
	past = slices.DeleteFunc(past, start.excludes)
	if !flags.follow && a.json {
		return render.JSONList(a.out, past)
	}
	if !flags.follow && len(past) == 0 {
		a.remark("there are no such records")
	}
	if err := a.printFeed(past); err != nil || !flags.follow {
		return err
	}
	return followLog(ctx, a, r, opts, last)
}

// followLog runs until it is interrupted. It outlasts a restart of the server.
func followLog(ctx context.Context, a *app, r inbox.Reviewer, opts governor.LogOptions, after uint64) error {
	away := false
	for {
		entries, last, err := nextSelected(ctx, a, r, opts, after)
		switch {
		case ctx.Err() != nil:
			return nil
		case client.IsTemporary(err):
			if !away {
				a.remark("files: %s; trying again", explain(err).Message)
			}
			away = true
			time.Sleep(250 * time.Millisecond)
			continue
		case err != nil:
			return err
		}
		away = false
		after = last
		err = a.printFeed(entries)
		if errors.Is(err, syscall.EPIPE) { // the reader has seen enough
			return nil
		} else if err != nil {
			return err
		}
	}
}

// nextSelected waits for records, and returns those that opts selects and the Seq of the last of all.
func nextSelected(ctx context.Context, a *app, r inbox.Reviewer, opts governor.LogOptions, after uint64) ([]governor.LogEntry, uint64, error) {
	entries, err := r.Events(ctx, governor.EventsOptions{After: after, Wait: time.Minute})
	if err != nil || len(entries) == 0 {
		return nil, after, err
	}
	last := entries[len(entries)-1].Seq
	if opts.Path != "" { // only Log can follow a file through its moves
		opts.Limit = 0
		entries, err = r.Log(ctx, opts)
	}
	unwanted := func(e governor.LogEntry) bool { return e.Seq <= after || e.Seq > last || !a.selects(e.Scope) }
	return slices.DeleteFunc(entries, unwanted), last, err
}

// printFeed prints records at once; as JSON, each on a line of its own.
func (a *app) printFeed(entries []governor.LogEntry) error {
	if !a.json {
		a.out.Log(entries)
		return a.out.Flush()
	}
	for _, e := range entries {
		if err := a.out.JSON(e); err != nil {
			return err
		}
	}
	return a.out.Flush()
}
