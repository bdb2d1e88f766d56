package store

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// changeTimeout bounds a transaction, whose caller may have no deadline of its own.
const changeTimeout = 30 * time.Second

// A change is a transaction that may add to the log and wake other copies.
//
// A round trip costs more than most statements do. So statements are queued, and
// are sent together, in order, when an answer is needed or the change commits.
type change struct {
	conn   *pgxpool.Conn
	key    Key
	queued *pgx.Batch
	events []event
	topics []string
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
	c := &change{conn: conn, key: s.key, queued: &pgx.Batch{}}
	c.queue("BEGIN")
	err = do(ctx, c)
	if err == nil {
		err = c.commit(ctx)
	}
	if err != nil {
		_, _ = conn.Exec(ctx, "ROLLBACK") // if this fails, the pool drops the connection
	}
	return explain(err)
}

func (c *change) queue(sql string, args ...any) *pgx.QueuedQuery { return c.queued.Queue(sql, args...) }

// send runs the statements that are queued.
func (c *change) send(ctx context.Context) error {
	batch := c.queued
	c.queued = &pgx.Batch{}
	return c.conn.SendBatch(ctx, batch).Close()
}

// QueryRow returns a row whose Scan sends the query, after the statements that are queued.
func (c *change) QueryRow(ctx context.Context, sql string, args ...any) pgx.Row {
	return scanFunc(func(dest ...any) error {
		var noRows error
		c.queue(sql, args...).QueryRow(func(row pgx.Row) error {
			err := row.Scan(dest...)
			if errors.Is(err, pgx.ErrNoRows) { // an answer, which must not fail the batch
				noRows = err
				return nil
			}
			return err
		})
		if err := c.send(ctx); err != nil {
			return err
		}
		return noRows
	})
}

type scanFunc func(dest ...any) error

func (f scanFunc) Scan(dest ...any) error { return f(dest...) }

func (c *change) signal(t topic) { c.topics = append(c.topics, string(t)) }

// commit sends the log's records, the commit and the signals in one round trip.
// So the log's lock is not held while anyone waits for this process, and the
// signals go out even if this process dies.
func (c *change) commit(ctx context.Context) error {
	c.queueEvents()
	c.queue("COMMIT")
	// After the commit, since PostgreSQL lets transactions that notify flush only one at a time.
	if len(c.topics) > 0 {
		c.queue("SELECT pg_notify($1, unnest($2::text[]))", signalChannel, c.topics)
	}
	return c.send(ctx)
}
