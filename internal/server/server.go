// Package server puts a governor behind HTTP, so that it can run where an agent
// cannot reach its key. Who is asking comes from a bearer token and nothing else.
package server

import (
	"context"
	_ "embed"
	"io"
	"net/http"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/inbox"
	"github.com/filegov/filegov/internal/server/tokens"
	"github.com/filegov/filegov/internal/server/web"
)

// Config is what a server needs. Its functions are called for each request, so
// a change to the config or the tokens acts at once.
type Config struct {
	// Governor serves agents. Without one there are only the reviewer's routes and the page.
	Governor func() (*governor.Governor, error)
	// Reviewer serves people. If it is nil, they review Governor's requests.
	Reviewer inbox.Opener
	// Lookup fails with tokens.ErrUnknown for a secret that opens nothing.
	Lookup  func(secret string) (tokens.Identity, error)
	Version string
	// Secure says that the server is reached over TLS.
	Secure bool

	// The rest is for a hub. Sessions and SignOn are as in web.Config.
	Routes   []Route
	Sessions web.SessionStore
	SignOn   web.SignOn
	// Health, if set, decides what /healthz answers.
	Health func(context.Context) error
}

// openAPI is a copy, since a package can embed only the files below it.
//
//go:generate cp ../../docs/openapi.json .
//go:embed openapi.json
var openAPI string

type server struct {
	Config
	guesses  guesses
	inFlight inFlight
}

// New returns the routes, for [Listener.Serve]. It first opens the store, which
// finishes or rolls back whatever a crash left running.
func New(ctx context.Context, cfg Config) (http.Handler, error) {
	if cfg.Reviewer == nil {
		cfg.Reviewer = inbox.Local(cfg.Governor)
	}
	everyone, err := cfg.Reviewer(governor.Principal{AllOrgs: true})
	if err != nil {
		return nil, err
	}
	if _, err := everyone.Backlog(ctx); err != nil {
		return nil, err
	}
	s := &server{Config: cfg}
	mux := http.NewServeMux()
	for _, r := range routes() {
		mux.Handle(r.pattern, s.route(r.handle, r.roles...))
	}
	mux.Handle("/v1/", s.route(noSuchRoute, tokens.Agent, tokens.Reviewer))
	mux.Handle("/mcp", s.guard(s.tools(), tokens.Agent))
	mux.HandleFunc("GET /v1/openapi.json", func(w http.ResponseWriter, _ *http.Request) {
		setHeaders(w, "application/json")
		_, _ = io.WriteString(w, openAPI) // the client has gone, and can ask again
	})
	mux.HandleFunc("GET /healthz", s.health)
	for _, r := range cfg.Routes {
		mux.Handle(r.Pattern, s.added(r))
	}
	page := web.New(web.Config{Reviewer: cfg.Reviewer, Authenticate: s.signIn, Served: notePage, Secure: cfg.Secure, Sessions: cfg.Sessions, SignOn: cfg.SignOn})
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		page.ServeHTTP(w, r.WithContext(r.Context())) // a copy, so that the log has a pattern even if no route of the page matches
	})
	return mux, nil
}

func (s *server) health(w http.ResponseWriter, r *http.Request) {
	if s.Health != nil {
		if err := s.Health(r.Context()); err != nil {
			writeError(w, r, err)
			return
		}
	}
	writeJSON(w, http.StatusOK, map[string]string{"status": "ok"})
}

// A call is one request to a JSON route, by someone whose role may use it.
type call struct {
	s        *server
	w        http.ResponseWriter
	r        *http.Request
	who      tokens.Identity
	agent    *governor.Agent // nil unless the caller is one
	reviewer inbox.Reviewer  // for an agent, only to resolve a prefix of an id
}

func (s *server) route(handle func(*call) error, roles ...tokens.Role) http.Handler {
	return s.guard(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c, err := s.newCall(w, r)
		if err == nil {
			err = handle(c)
		}
		if err != nil {
			writeError(w, r, err)
		}
	}), roles...)
}

func (s *server) newCall(w http.ResponseWriter, r *http.Request) (*call, error) {
	c := &call{s: s, w: w, r: r, who: exchangeOf(r.Context()).who}
	var err error
	if c.reviewer, err = s.Reviewer(c.who.Principal()); err != nil {
		return nil, errBadConfig()
	}
	if c.who.Role == tokens.Agent {
		c.agent, err = s.agent(c.who)
	}
	return c, err
}

// errBadConfig keeps a fault in the server's config from reading as the caller's bad input.
func errBadConfig() error {
	return refuse(http.StatusServiceUnavailable, governor.CodeFailed, "nothing was changed; the server's operator can see why with `files doctor`", "the server's config has an error")
}

func (s *server) agent(who tokens.Identity) (*governor.Agent, error) {
	if s.Governor == nil {
		return nil, refuse(http.StatusForbidden, governor.CodeForbidden, "use the server on the machine that has the files", "this server takes no requests from agents")
	}
	g, err := s.Governor()
	if err != nil {
		return nil, errBadConfig()
	}
	return g.Agent(who.Scope()), nil
}

// reader is for a caller who is an agent, so there is a Governor.
func (s *server) reader() (*governor.Reader, error) {
	g, err := s.Governor()
	if err != nil {
		return nil, errBadConfig()
	}
	return g.Reader(), nil
}
