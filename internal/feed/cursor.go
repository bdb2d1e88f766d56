// Package feed has what every channel needs to follow the event feed and lose
// nothing: a cursor, a place to keep it, retries, and a record of what is failing.
package feed

import (
	"context"
	"time"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/inbox"
)

// IdleWait is how long a channel with nothing to do waits for an event, before
// it opens its reviewer again under the config as it then is.
const IdleWait = 5 * time.Second

// A Cursor is the last record that a channel has dealt with. The zero Cursor lies before the first.
type Cursor struct {
	Seq uint64 `json:"seq"`
	// Time tells that record from one with the same number in a log that has been replaced.
	Time time.Time `json:"time,omitzero"`
}

// At returns the cursor that lies just after e.
func At(e governor.LogEntry) Cursor { return Cursor{Seq: e.Seq, Time: e.Time} }

// Next returns the records after c, and waits up to wait if there are none. If
// the log is not the one that c came from, as after a repair, it starts over.
func (c Cursor) Next(ctx context.Context, log inbox.History, wait time.Duration) ([]governor.LogEntry, error) {
	entries, err := c.read(ctx, log)
	if err != nil || len(entries) > 0 || wait == 0 {
		return entries, err
	}
	if _, err := log.Events(ctx, governor.EventsOptions{After: c.Seq, Wait: wait, Limit: 1}); err != nil {
		return nil, err
	}
	return c.read(ctx, log)
}

func (c Cursor) read(ctx context.Context, log inbox.History) ([]governor.LogEntry, error) {
	if c.Seq > 0 {
		entries, err := log.Events(ctx, governor.EventsOptions{After: c.Seq - 1})
		if err != nil {
			return nil, err
		}
		if len(entries) > 0 && entries[0].Seq == c.Seq && entries[0].Time.Equal(c.Time) {
			return entries[1:], nil
		}
	}
	return log.Events(ctx, governor.EventsOptions{})
}

// Progress is the part of a channel's saved state that says how far it has got.
type Progress struct {
	Cursor Cursor `json:"cursor"`
	// Unsent counts what it has read from the feed, and has still to send.
	Unsent int `json:"unsent,omitempty"`
}
