package store

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/filegov/filegov/internal/hub/protocol"
	"github.com/filegov/filegov/internal/server/tokens"
)

// AwaitOrders reports whether the machine has an open order, and waits for one.
func (s *Store) AwaitOrders(ctx context.Context, who tokens.Identity, wait time.Duration) (waiting bool, err error) {
	isFirstLook := true
	err = s.await(ctx, ordersTopic(who.ID), wait, func() (bool, error) {
		var longUnheard bool
		// A busy machine waits anew after each order, and a write each time would be a flush of the disk.
		err := s.pool.QueryRow(ctx, `SELECT EXISTS (SELECT FROM orders WHERE machine = m.id AND done_at IS NULL),
				coalesce(heard_at < now() - interval '10 seconds', true)
			FROM machines m WHERE id = (SELECT machine FROM tokens WHERE id = $1)`, who.ID).Scan(&waiting, &longUnheard)
		// Only the call itself is news of the machine, which may have gone to sleep since.
		if err == nil && longUnheard && isFirstLook {
			_, err = hear(ctx, s.pool, who)
		}
		isFirstLook = false
		if errors.Is(err, pgx.ErrNoRows) {
			err = errRevoked()
		}
		return waiting, err
	})
	return waiting, err
}

// Take returns a machine's oldest open orders, which can then no longer be withdrawn.
func (s *Store) Take(ctx context.Context, who tokens.Identity) ([]protocol.Order, error) {
	const atOnce = 16
	// The last SELECT sees the orders as they were before the UPDATE.
	rows, _ := s.pool.Query(ctx, `WITH taken AS (
			UPDATE orders SET taken = true WHERE number = ANY (ARRAY(
				SELECT number FROM orders WHERE machine = (SELECT machine FROM tokens WHERE id = $1) AND done_at IS NULL ORDER BY number LIMIT $2))
			RETURNING number, request, sealed_order)
		SELECT *, (SELECT o.taken FROM orders o WHERE o.number = t.number) FROM taken t ORDER BY number`, who.ID, atOnce)
	orders, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (protocol.Order, error) {
		var number int64
		var id string
		var sealed []byte
		var again bool
		if err := row.Scan(&number, &id, &sealed, &again); err != nil {
			return protocol.Order{}, err
		}
		o, err := unseal[protocol.Order](s.key, "order for "+id, sealed)
		o.Number = number
		o.Again = again
		return o, err
	})
	return orders, explain(err)
}
