package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// Retention says how long the hub keeps what is over. Zero is for ever.
type Retention struct{ Requests, Log time.Duration }

// Prune deletes what has outlived its retention, by the database's clock. It
// deletes a little at a time, and passes over rows that are in use, so every copy may run it.
func (s *Store) Prune(ctx context.Context, keep Retention) error {
	const atOnce = 1000
	for _, step := range []struct {
		table, key, condition string
		age                   time.Duration
	}{
		// A request that is pending on a machine that never came back has ended once it has expired.
		{"requests", "id", `reported_at < now() - $1::interval AND (status NOT IN ('pending', 'granted') OR expires_at < now() - $1::interval)
			AND NOT EXISTS (SELECT FROM orders WHERE request = requests.id AND done_at IS NULL)`, keep.Requests},
		{"events", "seq", "reported_at < now() - $1::interval", keep.Log},
		{"orders", "number", "done_at < now() - $1::interval OR dry_run AND created_at < now() - $1::interval", time.Minute},
		{"sessions", "id", "expires_at < now() - $1::interval", time.Second},
	} {
		sql := "DELETE FROM " + step.table + " WHERE " + step.key + " = ANY (ARRAY(SELECT " + step.key + " FROM " + step.table +
			" WHERE " + step.condition + " LIMIT $2 FOR UPDATE SKIP LOCKED))"
		for more := step.age > 0; more; {
			deleted, err := s.pool.Exec(ctx, sql, step.age, atOnce)
			if err != nil {
				return explain(err)
			}
			more = deleted.RowsAffected() == atOnce
		}
	}
	return nil
}

// Counts sum up the whole fleet.
type Counts struct {
	Pending, Queued, Machines, Away, WentBack int
	// OldestQueued is in seconds.
	OldestQueued float64
}

// Count returns the fleet's counts as they are now.
func (s *Store) Count(ctx context.Context) (Counts, error) {
	rows, _ := s.pool.Query(ctx, `SELECT (SELECT count(*) FROM requests WHERE status = 'pending'), o.queued, m.*, o.oldest
		FROM (SELECT count(*) queued, coalesce(extract(epoch FROM now() - min(created_at)), 0)::float8 oldest
				FROM orders WHERE done_at IS NULL AND NOT dry_run) o,
			(SELECT count(*) machines, count(*) FILTER (WHERE `+isAway+`) away, count(went_back_at) went_back
				FROM machines m JOIN tokens t ON t.machine = m.id) m`)
	counts, err := pgx.CollectOneRow(rows, pgx.RowToStructByPos[Counts])
	return counts, explain(err)
}
