package store

import (
	"context"
	"time"
)

// Sessions keeps the page's sessions, so that a sign-in works on every copy of the hub.
type Sessions struct{ s *Store }

// Sessions returns the hub's web.SessionStore.
func (s *Store) Sessions() Sessions { return Sessions{s} }

// Save adds a session.
func (ss Sessions) Save(ctx context.Context, id, browser string, expires time.Time, session []byte) error {
	_, err := ss.s.pool.Exec(ctx, "INSERT INTO sessions VALUES ($1, $2, $3, $4)", id, browser, expires, ss.s.key.Seal("session "+id, session))
	return explain(err)
}

// Load returns a session, or nil if there is none or it has expired.
func (ss Sessions) Load(ctx context.Context, id string) ([]byte, error) {
	var sealed []byte
	err := ss.s.pool.QueryRow(ctx, "SELECT (SELECT sealed_session FROM sessions WHERE id = $1 AND expires_at > now())", id).Scan(&sealed)
	if err != nil || sealed == nil {
		return nil, explain(err)
	}
	return ss.s.key.Open("session "+id, sealed)
}

// Delete ends the session with that id, or all those of that browser.
func (ss Sessions) Delete(ctx context.Context, idOrBrowser string) error {
	_, err := ss.s.pool.Exec(ctx, "DELETE FROM sessions WHERE id = $1 OR browser = $1", idOrBrowser)
	return explain(err)
}
