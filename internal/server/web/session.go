package web

import (
	"crypto/rand"
	"crypto/subtle"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/filegov/filegov/governor"
)

const (
	cookieName    = "filegov_session"
	sessionPrefix = "/s/"

	sessionLifetime     = 12 * time.Hour
	maxSessions         = 1024
	maxSessionsPerToken = 16
)

// A session is one signed-in browser.
//
// Browsers send a host's cookies to all of its ports, so an agent's development
// server on localhost could collect a plain cookie and replay it. A session
// therefore lives below a random path, and its cookie is sent only there.
// Another port cannot learn the path, and the path is no use without the cookie.
type session struct {
	path      string
	cookie    string
	formToken string
	secret    string              // the reviewer's token, to authenticate again
	browser   string              // the same for sessions that were started in one browser
	person    *governor.Principal // in place of secret, after a SignOn
	resume    resumption
	expires   time.Time
}

func newSession(secret, browser string, resume resumption) *session {
	return &session{path: rand.Text(), cookie: rand.Text(), formToken: rand.Text(), secret: secret, browser: browser, resume: resume, expires: time.Now().Add(sessionLifetime)}
}

// hasCookie looks at each, since another port can plant cookies of the same name.
func hasCookie(r *http.Request, value string) bool {
	return slices.ContainsFunc(r.CookiesNamed(cookieName), func(c *http.Cookie) bool { return equal(c.Value, value) })
}

func (s *session) base() string { return sessionPrefix + s.path }

func (s *session) httpCookie(secure bool) *http.Cookie {
	return &http.Cookie{
		Name: cookieName, Value: s.cookie, Path: s.base() + "/", MaxAge: int(sessionLifetime.Seconds()),
		HttpOnly: true, SameSite: http.SameSiteStrictMode, Secure: secure,
	}
}

// sessions are kept in memory, oldest first, so a restart signs everyone out.
type sessions struct {
	mu  sync.Mutex
	all []*session
}

func (ss *sessions) start(secret, browser string, resume resumption) *session {
	ss.mu.Lock()
	defer ss.mu.Unlock()
	ss.dropExpired()
	// A token makes room among its own sessions, so that it cannot push out everyone else's.
	var own []int
	for i, s := range ss.all {
		if equal(s.secret, secret) {
			own = append(own, i)
		}
	}
	if len(own) == maxSessionsPerToken {
		ss.all = slices.Delete(ss.all, own[0], own[0]+1)
	} else if len(ss.all) == maxSessions {
		ss.all = slices.Delete(ss.all, 0, 1)
	}
	s := newSession(secret, browser, resume)
	ss.all = append(ss.all, s)
	return s
}

// find returns the session whose path and cookie r has, or nil.
func (ss *sessions) find(r *http.Request) *session {
	ss.mu.Lock()
	defer ss.mu.Unlock()
	ss.dropExpired()
	path := r.PathValue("session")
	i := slices.IndexFunc(ss.all, func(s *session) bool { return equal(s.path, path) })
	if i < 0 || !hasCookie(r, ss.all[i].cookie) {
		return nil
	}
	return ss.all[i]
}

func (ss *sessions) end(s *session) {
	ss.mu.Lock()
	defer ss.mu.Unlock()
	ss.all = slices.DeleteFunc(ss.all, func(other *session) bool { return other == s })
}

// endBrowser ends s, and the sessions of its browser's other tabs.
func (ss *sessions) endBrowser(s *session) {
	ss.mu.Lock()
	defer ss.mu.Unlock()
	ss.all = slices.DeleteFunc(ss.all, func(other *session) bool { return other.browser == s.browser })
}

func (ss *sessions) dropExpired() {
	now := time.Now()
	ss.all = slices.DeleteFunc(ss.all, func(s *session) bool { return !now.Before(s.expires) })
}

func equal(a, b string) bool { return subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1 }
