package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/filegov/filegov/internal/feed"
)

// Channels returns the feed.Store of the hub's chats and webhooks. A hold is an
// advisory lock, and ends with its connection. If that breaks, lost is called,
// and must stop the channel, since another copy is about to take over.
func (s *Store) Channels(lost func()) feed.Store { return channels{s, lost} }

type channels struct {
	*Store
	lost func()
}

func (c channels) Hold(ctx context.Context, name string) (release func(), err error) {
	conn, err := pgx.ConnectConfig(ctx, c.pool.Config().ConnConfig)
	if err != nil {
		return nil, explain(err)
	}
	// The lock outlasts ctx, as the channel first finishes what it has begun.
	holding, stop := context.WithCancel(context.WithoutCancel(ctx))
	_, err = conn.Exec(ctx, "SELECT pg_advisory_lock($1, hashtext($2))", lockChannel, name)
	if err == nil {
		// The holder pings, so this ends only the session of a copy that has frozen or been cut off.
		_, err = conn.Exec(ctx, "SET idle_session_timeout = '30s'")
	}
	if err != nil {
		conn.Close(holding)
		stop()
		return nil, explain(err)
	}
	released := make(chan struct{})
	go func() {
		defer close(released)
		defer conn.Close(context.WithoutCancel(holding))
		_ = stayConnected(holding, conn, func(topic) {}) // Listen reports the database's trouble
		if holding.Err() == nil {
			c.lost()
		}
	}()
	return func() {
		stop()
		<-released
	}, nil
}

func (c channels) Load(ctx context.Context, name string) ([]byte, error) {
	var sealed []byte
	err := c.pool.QueryRow(ctx, "SELECT (SELECT sealed_state FROM channels WHERE name = $1)", name).Scan(&sealed)
	if err != nil || sealed == nil {
		return nil, explain(err)
	}
	return c.key.Open("state of "+name, sealed)
}

func (c channels) Save(ctx context.Context, name string, state []byte) error {
	_, err := c.pool.Exec(ctx, "INSERT INTO channels VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET sealed_state = $2", name, c.key.Seal("state of "+name, state))
	return explain(err)
}
