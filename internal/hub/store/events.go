package store

import (
	"context"
	"math"
	"time"

	"github.com/filegov/filegov/governor"
)

// A reader of the log that has seen record 8 must never be able to miss 7. But
// changes commit side by side, so 8 can be there before 7 is. A change therefore
// holds the log's lock, shared, from drawing its numbers until it has committed.
// A reader notes the highest number that it sees, takes the lock alone for a
// moment, and reads no further than that number.

// The events that the hub adds to the fleet's log.
const (
	eventQueued     = "queued"
	eventUnqueued   = "unqueued"
	eventNotDone    = "not_carried_out"
	eventWentBack   = "log_went_back"
	eventMachineOut = "machine_left"
)

type event struct {
	machine machine
	entry   governor.LogEntry
}

func eventPlace(org string) string { return "event of " + org }

// log adds a record to the fleet's log. One with no Seq is the hub's own.
func (c *change) log(m machine, e governor.LogEntry) {
	if e.Seq == 0 {
		e.Time = time.Now().UTC()
		e.Scope.Org = m.org
	}
	e.Machine = m.name
	e.MachineSeq = e.Seq
	c.events = append(c.events, event{m, e})
}

func (c *change) queueEvents() {
	if len(c.events) == 0 {
		return
	}
	c.signal(logTopic)
	c.queue("SELECT pg_advisory_xact_lock_shared($1, 0)", lockLog)
	for _, e := range c.events {
		// A machine that starts over sends again what the hub has.
		c.queue(`INSERT INTO events (machine, org, machine_seq, machine_time, sealed_entry)
			VALUES ($1, $2, nullif($3::bigint, 0), $4, $5) ON CONFLICT DO NOTHING`,
			e.machine.id, e.machine.org, int64(e.entry.Seq), e.entry.Time.UnixNano(), seal(c.key, eventPlace(e.machine.org), e.entry))
	}
}

// logEnd returns the number of the last record that p may see, once every record
// before it is there to be read. It returns 0 if none follows after.
func (s *Store) logEnd(ctx context.Context, p governor.Principal, after uint64) (uint64, error) {
	var q query
	q.and("seq > ?", min(after, math.MaxInt64))
	q.inOrgs("org", p)
	var end uint64
	err := s.pool.QueryRow(ctx, "SELECT coalesce(max(seq), 0) FROM events"+q.where(), q.args...).Scan(&end)
	if err != nil || end == 0 {
		return 0, err
	}
	_, err = s.pool.Exec(ctx, "SELECT pg_advisory_xact_lock($1, 0)", lockLog)
	return end, err
}
