package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/filegov/filegov/governor"
)

// changeTimeout bounds a transaction, whose caller may have no deadline of its own.
const changeTimeout = 30 * time.Second

// A change is a transaction that may add to the log and wake other copies.
type change struct {
	*pgxpool.Conn
	key Key
	// last runs just before the commit, in the same round trip.
	last   pgx.Batch
	events []event
	topics []Topic
}

type event struct {
	machine machine
	entry   governor.LogEntry
}

// A machine is a row of machines.
type machine struct {
	id        int64
	org, name string
}

func (c *change) signal(t Topic) { c.topics = append(c.topics, t) }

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

// change runs do in a transaction.
func (s *Store) change(ctx context.Context, do func(context.Context, *change) error) error {
	ctx, cancel := context.WithTimeout(ctx, changeTimeout)
	defer cancel()
	conn, err := s.pool.Acquire(ctx)
	if err != nil {
		return explain(err)
	}
	defer conn.Release()
	c := &change{Conn: conn, key: s.key}
	_, err = conn.Exec(ctx, "BEGIN")
	if err == nil {
		err = do(ctx, c)
	}
	if err == nil {
		err = c.commit(ctx)
	}
	if err != nil {
		_, _ = conn.Exec(ctx, "ROLLBACK") // if this fails, the pool drops the connection
	}
	return explain(err)
}

// commit writes the log under a lock, so that records appear in the order of
// their numbers: a reader that has seen 8 must never be able to miss 7. The lock
// and the commit go in one round trip, so it is not held while anyone waits for this process.
func (c *change) commit(ctx context.Context) error {
	if len(c.events) > 0 {
		c.signal(TopicLog)
	}
	// Signals go out at the commit, so they need not take up time under the lock.
	for _, topic := range c.topics {
		c.last.Queue("SELECT pg_notify($1, $2)", signalChannel, string(topic))
	}
	if len(c.events) > 0 {
		c.last.Queue("SELECT pg_advisory_xact_lock($1, 0)", lockLog)
	}
	for _, e := range c.events {
		// A machine that starts over sends again what the hub has.
		c.last.Queue(`INSERT INTO events (machine, org, machine_seq, machine_time, sealed_entry)
			VALUES ($1, $2, nullif($3::bigint, 0), $4, $5) ON CONFLICT DO NOTHING`,
			e.machine.id, e.machine.org, int64(e.entry.Seq), e.entry.Time.UnixNano(), seal(c.key, eventPlace(e.machine.org), e.entry))
	}
	c.last.Queue("COMMIT")
	return c.SendBatch(ctx, &c.last).Close()
}

func eventPlace(org string) string { return "event of " + org }
