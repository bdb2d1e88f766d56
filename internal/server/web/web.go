// Package web is the review page: an inbox, each request's effects and diffs,
// and the history, for a person who approves, denies and undoes in a browser.
//
// The caller checks the Host header and sets the server's timeouts. It should
// not log request paths, which hold half of a session or a one-time link.
package web

import (
	"errors"
	"net/http"
	"time"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/inbox"
)

// ErrThrottled is for Config.Authenticate to return to a client that has sent too many bad tokens.
var ErrThrottled = errors.New("too many failed attempts")

// Config is what the page needs from its server.
type Config struct {
	// Reviewer is called for each request, so that it can follow the config file.
	Reviewer inbox.Opener
	// Authenticate says whose token secret is. It is called at sign-in, for every
	// later request and on every tick of a live stream. tokens.ErrUnknown is answered
	// with 401 and governor.ErrForbidden with 403, and only they end a session.
	// ErrThrottled is answered with 429, and any other error with 503.
	Authenticate func(r *http.Request, secret string) (governor.Principal, error)
	// Secure says that the page is served over TLS.
	Secure bool
}

type site struct {
	Config
	sessions sessions
	link     *oneTimeLink  // if set, the only way to sign in
	tick     time.Duration // the shortest pause between a live stream's looks at the store
}

// New returns the page for reviewers who sign in with a token. Mount it at "/".
func New(cfg Config) http.Handler {
	return (&site{Config: cfg, tick: time.Second}).handler()
}

// NewLocal returns the page for p alone, and the path that signs one browser
// in, once. There is no other way in.
func NewLocal(open inbox.Opener, p governor.Principal) (h http.Handler, oneTimePath string) {
	s := &site{link: newOneTimeLink(), tick: time.Second}
	s.Reviewer = open
	s.Authenticate = func(*http.Request, string) (governor.Principal, error) { return p, nil }
	return s.handler(), "/enter/" + s.link.secret
}

func (s *site) handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /static/{name}", serveStatic)
	if s.link != nil {
		mux.HandleFunc("GET /enter/{secret}", s.enter)
	} else {
		mux.HandleFunc("POST /sign-in", s.signIn)
		mux.Handle("GET /sign-in", http.RedirectHandler("/", http.StatusSeeOther))
	}
	// A browser uses each route below its session's prefix; a bearer token uses it bare.
	route := func(method, path string, serve func(*visit) error) {
		mux.Handle(method+" "+path, s.authenticated(serve))
		mux.Handle(method+" "+sessionPrefix+"{session}"+path, s.authenticated(serve))
	}
	route("GET", "/{$}", (*visit).inbox)
	route("GET", "/events", s.stream)
	route("GET", "/history", (*visit).history)
	route("GET", "/requests/{id}", (*visit).requestOrPrefix)
	route("POST", "/requests/{id}", (*visit).request) // turns a page, and keeps what is left out
	route("POST", "/requests/{id}/approve", action((*visit).approve))
	route("POST", "/requests/{id}/deny", action((*visit).deny))
	route("POST", "/requests/{id}/cancel", action((*visit).cancel))
	route("POST", "/requests/{id}/undo", action((*visit).undo))
	route("POST", "/sign-out", s.signOut)
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) { renderProblem(w, frame{}, errNoSuchPage) })

	sameOrigin := http.NewCrossOriginProtection()
	sameOrigin.SetDenyHandler(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { renderProblem(w, frame{}, errForeignForm) }))
	return withSafeHeaders(sameOrigin.Handler(mux))
}

const contentSecurityPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

func withSafeHeaders(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", contentSecurityPolicy)
		h.Set("Cache-Control", "no-store")
		h.Set("X-Frame-Options", "DENY")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Referrer-Policy", "same-origin")
		h.Set("Cross-Origin-Opener-Policy", "same-origin")
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		next.ServeHTTP(w, r)
	})
}
