// Package web is the review page: an inbox, each request's effects and diffs,
// and the history, for a person who approves, denies and undoes in a browser.
//
// The caller checks the Host header and sets the server's timeouts. It should
// not log request paths, which hold half of a session or a one-time link.
package web

import (
	"errors"
	"net/http"
	"strings"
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
	// Served, if set, is told the route of each request, and again for each id that
	// it shows or decides. Unlike the address, they are safe to log.
	Served func(r *http.Request, route string, id governor.ID)
	// Secure says that the page is served over TLS.
	Secure bool
	// Sessions, if set, keeps sessions in place of this process's memory.
	Sessions SessionStore
	// SignOn, if set, is offered beside tokens. It needs Sessions.
	SignOn SignOn
}

type site struct {
	Config
	sessions sessions
	link     *oneTimeLink  // if set, the only way to sign in
	tick     time.Duration // the shortest pause between a live stream's looks at the store

	drawing chan struct{} // holds one item for each picture being drawn
}

func (s *site) log(r *http.Request, id governor.ID) {
	if s.Served != nil {
		s.Served(r, strings.Replace(r.Pattern, sessionPrefix+"{session}", "", 1), id)
	}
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
	s.drawing = make(chan struct{}, maxDrawing)
	mux := http.NewServeMux()
	mux.HandleFunc("GET /static/{name}", serveStatic)
	if s.link != nil {
		mux.HandleFunc("GET /enter/{secret}", s.enter)
	} else {
		mux.HandleFunc("POST /sign-in", s.signIn)
		mux.Handle("GET /sign-in", http.RedirectHandler("/", http.StatusSeeOther))
	}
	if s.SignOn != nil {
		mux.HandleFunc("GET /sign-in/provider", s.beginSignOn)
		mux.HandleFunc("GET "+SignOnCallback, s.finishSignOn)
	}
	// A browser uses each route below its session's prefix; a bearer token uses it bare.
	handle := func(method, path string, h http.Handler) {
		logged := func(w http.ResponseWriter, r *http.Request) {
			s.log(r, "")
			h.ServeHTTP(w, r)
		}
		mux.HandleFunc(method+" "+path, logged)
		mux.HandleFunc(method+" "+sessionPrefix+"{session}"+path, logged)
	}
	route := func(method, path string, serve func(*visit) error) { handle(method, path, s.authenticated(serve)) }
	route("GET", "/{$}", (*visit).inbox)
	route("GET", "/events", s.stream)
	for path, serve := range map[string]func(*visit) error{"/history": (*visit).history, "/runs": (*visit).runs, "/trash": (*visit).trash, "/decide": (*visit).chooseInBulk} {
		route("GET", path, serve)
		route("GET", path+"/{$}", func(v *visit) error { return v.goTo(path) })
	}
	route("GET", "/machines", (*visit).machines)
	route("GET", "/run", (*visit).run)
	route("GET", "/rewind", (*visit).previewRewind)
	route("POST", "/rewind", (*visit).rewind)
	route("POST", "/decide", (*visit).decideInBulk)
	route("GET", "/requests/{id}", (*visit).requestOrPrefix)
	route("GET", "/requests/{id}/{$}", (*visit).backToRequest)
	route("GET", "/requests/{id}/thumbnails/{op}", s.thumbnail)
	route("POST", "/requests/{id}", (*visit).request) // turns a page, and keeps what is left out
	for name, act := range map[string]act{"approve": (*visit).approve, "deny": (*visit).deny, "cancel": (*visit).cancel, "undo": (*visit).undo} {
		route("POST", "/requests/{id}/"+name, action(act))
		route("GET", "/requests/{id}/"+name, (*visit).backToRequest)
	}
	handle("POST", "/sign-out", http.HandlerFunc(s.signOut))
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
