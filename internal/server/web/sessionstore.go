package web

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"time"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/disk/codec"
)

// A SessionStore keeps sessions where several servers find them. A session holds its reviewer's token.
type SessionStore interface {
	Save(ctx context.Context, id, browser string, expires time.Time, session []byte) error
	// Load returns nil for a session that is unknown or has expired.
	Load(ctx context.Context, id string) ([]byte, error)
	// Delete ends one session, or all those of a browser.
	Delete(ctx context.Context, idOrBrowser string) error
}

// A savedSession is a session in a SessionStore, under the hash of its path.
type savedSession struct {
	Cookie, FormToken, Secret, Browser string
	Person                             *governor.Principal
	Resume                             resumption
}

func hashed(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// startSession is for a token's secret or, in a SessionStore only, for a person who has none.
func (s *site) startSession(ctx context.Context, secret string, person *governor.Principal, browser string, resume resumption) (*session, error) {
	if s.Sessions == nil {
		return s.sessions.start(secret, browser, resume), nil
	}
	sess := newSession(secret, browser, resume)
	saved := savedSession{Cookie: sess.cookie, FormToken: sess.formToken, Secret: secret, Browser: browser, Person: person, Resume: resume}
	return sess, s.Sessions.Save(ctx, hashed(sess.path), hashed(browser), sess.expires, codec.Encode(saved))
}

// findSession returns the session whose path and cookie r has, or nil.
func (s *site) findSession(r *http.Request) (*session, error) {
	path := r.PathValue("session")
	if s.Sessions == nil || path == "" {
		return s.sessions.find(r), nil
	}
	data, err := s.Sessions.Load(r.Context(), hashed(path))
	if err != nil || data == nil {
		return nil, err
	}
	var saved savedSession
	if err := codec.Decode(data, &saved); err != nil || !hasCookie(r, saved.Cookie) {
		return nil, err
	}
	return &session{
		path: path, cookie: saved.Cookie, formToken: saved.FormToken, secret: saved.Secret,
		browser: saved.Browser, person: saved.Person, resume: saved.Resume,
	}, nil
}

func (s *site) endSession(ctx context.Context, sess *session) error {
	if s.Sessions == nil {
		s.sessions.end(sess)
		return nil
	}
	return s.Sessions.Delete(ctx, hashed(sess.path))
}

func (s *site) endBrowser(ctx context.Context, sess *session) error {
	if s.Sessions == nil {
		s.sessions.endBrowser(sess)
		return nil
	}
	return s.Sessions.Delete(ctx, hashed(sess.browser))
}
