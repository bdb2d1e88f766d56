package store

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/feed"
	"github.com/filegov/filegov/internal/hub/protocol"
	"github.com/filegov/filegov/internal/inbox"
	"github.com/filegov/filegov/internal/server/tokens"
)

// isAway is true of a machine m that has not called for over twice protocol.Wait.
const isAway = "coalesce(m.heard_at < now() - interval '1 minute', true)"

// A machine is a row of machines.
type machine struct {
	id        int64
	org, name string
}

// hear notes that a machine has called, and returns its cursor.
func hear(ctx context.Context, db querier, who tokens.Identity) (feed.Cursor, error) {
	var cursor feed.Cursor
	var nanoseconds int64
	err := db.QueryRow(ctx, `UPDATE machines SET heard_at = now() WHERE id = (SELECT machine FROM tokens WHERE id = $1)
		RETURNING cursor_seq, cursor_time`, who.ID).Scan(&cursor.Seq, &nanoseconds)
	if errors.Is(err, pgx.ErrNoRows) {
		return cursor, errRevoked()
	}
	if cursor.Seq > 0 {
		cursor.Time = time.Unix(0, nanoseconds).UTC()
	}
	return cursor, err
}

func errRevoked() error {
	return failure.New(governor.CodeForbidden, "ask the hub's operator for a new one", "%v", tokens.ErrUnknown)
}

// Hello tells a machine where it stands.
func (s *Store) Hello(ctx context.Context, who tokens.Identity) (protocol.Standing, error) {
	cursor, err := hear(ctx, s.pool, who)
	return protocol.Standing{Name: who.Name, Org: who.Org, Cursor: cursor}, explain(err)
}

// Leave drops a machine's open orders and waiting requests. Its history stays.
func (s *Store) Leave(ctx context.Context, who tokens.Identity) error {
	return s.change(ctx, func(ctx context.Context, c *change) error { return c.dismiss(ctx, who, "it left the hub") })
}

// dismiss also resets the cursor, so that a machine that comes back sends its waiting requests again.
func (c *change) dismiss(ctx context.Context, who tokens.Identity, why string) error {
	m := machine{org: who.Org, name: who.Name}
	err := c.QueryRow(ctx, "UPDATE machines SET cursor_seq = 0, cursor_time = 0 WHERE id = (SELECT machine FROM tokens WHERE id = $1) RETURNING id", who.ID).Scan(&m.id)
	if errors.Is(err, pgx.ErrNoRows) {
		return errRevoked()
	}
	c.queue("DELETE FROM requests WHERE machine = $1 AND status = 'pending'", m.id)
	c.queue("DELETE FROM orders WHERE machine = $1 AND done_at IS NULL", m.id)
	c.log(m, governor.LogEntry{Event: eventMachineOut, Actor: "hub", Detail: why + "; its waiting requests and queued decisions were dropped from the hub"})
	c.signal(ordersTopic(who.ID))
	return err
}

// Machines returns the machines of p's orgs that have a token, by name.
func (s *Store) Machines(ctx context.Context, p governor.Principal) ([]inbox.Machine, error) {
	var q query
	q.inOrgs("m.org", p)
	rows, _ := s.pool.Query(ctx, `SELECT m.name, m.org, m.heard_at, `+isAway+`, m.went_back_at,
			(SELECT count(*) FROM orders o WHERE o.machine = m.id AND done_at IS NULL AND NOT dry_run)
		FROM machines m JOIN tokens t ON t.machine = m.id`+q.where()+" ORDER BY m.name, m.org", q.args...)
	all, err := pgx.CollectRows(rows, pgx.RowToStructByPos[inbox.Machine])
	return all, explain(err)
}
