// Package server puts a governor behind HTTP, so that it can run where an agent
// cannot reach its key. Who is asking comes from a bearer token and nothing else.
package server

import (
	"context"
	"log/slog"
	"net/http"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/inbox"
	"github.com/filegov/filegov/internal/mcp"
	"github.com/filegov/filegov/internal/server/tokens"
	"github.com/filegov/filegov/internal/server/web"
	"github.com/filegov/filegov/skills"
)

// Config is what a server needs. Its functions are called for each request, so
// a change to the config or the tokens acts at once.
type Config struct {
	Governor func() (*governor.Governor, error)
	// Lookup fails with tokens.ErrUnknown for a secret that opens nothing.
	Lookup  func(secret string) (tokens.Identity, error)
	Version string
	// Secure says that the server is reached over TLS.
	Secure bool
}

type server struct {
	Config
	guesses  guesses
	inFlight inFlight
}

// New returns the routes, for [Listener.Serve]. It first opens the store, which
// finishes or rolls back whatever a crash left running.
func New(ctx context.Context, cfg Config) (http.Handler, error) {
	g, err := cfg.Governor()
	if err != nil {
		return nil, err
	}
	if _, err := g.Reviewer(governor.Principal{AllOrgs: true}).Backlog(ctx); err != nil {
		return nil, err
	}
	s := &server{Config: cfg}
	mux := http.NewServeMux()
	mux.Handle("POST /v1/requests", s.route(submit, tokens.Agent))
	mux.Handle("GET /v1/requests", s.route(list, tokens.Reviewer))
	mux.Handle("GET /v1/requests/{id}", s.route(show, tokens.Agent, tokens.Reviewer))
	mux.Handle("POST /v1/requests/{id}/cancel", s.route(cancel, tokens.Agent))
	mux.Handle("POST /v1/requests/{id}/approve", s.route(approve, tokens.Reviewer))
	mux.Handle("POST /v1/requests/{id}/deny", s.route(deny, tokens.Reviewer))
	mux.Handle("POST /v1/requests/{id}/undo", s.route(undo, tokens.Reviewer))
	mux.Handle("/v1/", s.route(noSuchRoute, tokens.Agent, tokens.Reviewer))
	mux.Handle("/mcp", s.guard(mcp.Handler(cfg.Version, s.toolAgent), tokens.Agent))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		writeJSON(w, http.StatusOK, map[string]string{"status": "ok"})
	})
	page := web.New(web.Config{Reviewer: inbox.Local(cfg.Governor), Authenticate: s.signIn, Secure: cfg.Secure})
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		page.ServeHTTP(w, r.WithContext(r.Context())) // a copy, so that the log keeps our pattern
	})
	return mux, nil
}

// A call is one request to a JSON route, by someone whose role may use it.
type call struct {
	s   *server
	w   http.ResponseWriter
	r   *http.Request
	who tokens.Identity
	gov *governor.Governor
}

func (s *server) route(handle func(*call) error, roles ...tokens.Role) http.Handler {
	return s.guard(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		g, err := s.currentGovernor()
		if err == nil {
			err = handle(&call{s, w, r, exchangeOf(r.Context()).who, g})
		}
		if err != nil {
			writeError(w, r, err)
		}
	}), roles...)
}

// currentGovernor keeps a fault in the server's config from reading as the caller's bad input.
func (s *server) currentGovernor() (*governor.Governor, error) {
	g, err := s.Governor()
	if err != nil {
		return nil, refuse(http.StatusServiceUnavailable, governor.CodeFailed, "nothing was changed; the server's operator can see why with `files doctor`", "the server's config has an error")
	}
	return g, nil
}

func (s *server) toolAgent(ctx context.Context) (skills.Agent, error) {
	g, err := s.currentGovernor()
	if err != nil {
		return nil, err
	}
	return steadyAgent{g.Agent(exchangeOf(ctx).who.Scope())}, nil
}

// A steadyAgent finishes a request after its client has hung up. A rule may be
// approving it, and a cancelled approval is a failed one.
type steadyAgent struct{ *governor.Agent }

func (a steadyAgent) Request(ctx context.Context, plan governor.Plan) (governor.Request, error) {
	return a.Agent.Request(context.WithoutCancel(ctx), plan)
}

func identityAttrs(who tokens.Identity) []slog.Attr {
	if who.ID == "" {
		return nil
	}
	return []slog.Attr{slog.String("token", who.ID), slog.String("role", string(who.Role)), slog.String("org", who.Org), slog.String("name", who.Name)}
}
