// Package remote puts a governor behind HTTP in your own server, and calls one
// from another program. The routes are those of `files serve`, so the files
// command and these clients work with either.
package remote

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/server"
	"github.com/filegov/filegov/internal/server/tokens"
)

// A Role says which routes a token opens. None has both.
type Role string

// The roles.
const (
	RoleAgent    Role = "agent"    // makes requests, and sees only its own
	RoleReviewer Role = "reviewer" // decides and undoes the requests of its org
)

// A Caller is whom a bearer token stands for. Role, Org and Name must be set.
type Caller struct {
	Role      Role
	Org, Name string
	// Run is the run of an agent's requests, by which they can be undone
	// together. It is logged, so it must not be the token. By default it is
	// one for each org and name.
	Run string
	// ReadTools lets an agent list, search and read the files that are not protected.
	ReadTools bool
}

// ErrUnknownToken is for Options.Authenticate to return for a token that opens nothing.
var ErrUnknownToken = tokens.ErrUnknown

// Options configure a handler.
type Options struct {
	// Authenticate says whose token it is. It is required, and is called at least
	// once for each request, so that revoking a token acts at once. Any error but
	// ErrUnknownToken is answered with 503. Compare tokens by their hashes, or
	// in constant time.
	Authenticate func(token string) (Caller, error)
	// Secure says that browsers reach the page over TLS, so its cookie may insist on that.
	Secure bool
	// Log, if set, gets a line for each request, without tokens, paths or content.
	Log *slog.Logger
}

// NewHandler returns the routes below /v1, MCP at /mcp, and the review page at
// every other path. It first settles whatever a crash left running.
//
// The routes and MCP also work below a prefix, through [http.StripPrefix]. The
// page needs to be mounted at "/", on a host or port of its own if need be.
//
// Your server sees to TLS, to the Host header and to [governor.Reviewer.Purge].
// The handler sets its own deadlines for bodies and answers. A decision is
// finished even if its client hangs up, and [http.Server.Shutdown] waits for it.
func NewHandler(ctx context.Context, g *governor.Governor, opts Options) (http.Handler, error) {
	if g == nil || opts.Authenticate == nil {
		return nil, failure.Invalid("set both", "a handler needs a governor and Options.Authenticate")
	}
	log := cmp.Or(opts.Log, slog.New(slog.DiscardHandler))
	lookup := func(token string) (tokens.Identity, error) {
		who, err := identify(opts.Authenticate, token)
		if err != nil && !errors.Is(err, ErrUnknownToken) {
			log.Error("cannot authenticate", "error", err)
		}
		return who, err
	}
	routes, err := server.New(ctx, server.Config{
		Governor: func() (*governor.Governor, error) { return g, nil }, Lookup: lookup, Version: "embedded", Secure: opts.Secure,
	})
	if err != nil {
		return nil, err
	}
	return server.Embed(routes, log), nil
}

// identify lets nobody in by a slip: an empty token, or the zero Caller that a map gives for a missing key.
func identify(authenticate func(string) (Caller, error), token string) (tokens.Identity, error) {
	if token == "" {
		return tokens.Identity{}, ErrUnknownToken
	}
	c, err := authenticate(token)
	switch {
	case errors.Is(err, ErrUnknownToken), err == nil && c == Caller{}:
		return tokens.Identity{}, ErrUnknownToken
	case err != nil:
		return tokens.Identity{}, err
	case c.Role != RoleAgent && c.Role != RoleReviewer, c.Org == "", c.Name == "":
		return tokens.Identity{}, errors.New("a Caller needs a Role, an Org and a Name")
	}
	return tokens.Identity{ID: cmp.Or(c.Run, c.Org+"/"+c.Name), Role: tokens.Role(c.Role), Org: c.Org, Name: c.Name, ReadTools: c.ReadTools}, nil
}
