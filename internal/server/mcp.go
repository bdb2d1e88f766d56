package server

import (
	"context"
	"net/http"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/mcp"
	"github.com/filegov/filegov/skills"
)

// tools serves MCP, with the read tools to a token that has them.
func (s *server) tools() http.Handler {
	plain := mcp.Handler(s.Version, s.toolAgent, nil)
	if s.Governor == nil {
		return plain
	}
	withReadTools := mcp.Handler(s.Version, s.toolAgent, func() (mcp.Reader, error) { return s.reader() })
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if exchangeOf(r.Context()).who.ReadTools {
			withReadTools.ServeHTTP(w, r)
		} else {
			plain.ServeHTTP(w, r)
		}
	})
}

func (s *server) toolAgent(ctx context.Context) (skills.Agent, error) {
	agent, err := s.agent(exchangeOf(ctx).who)
	if err != nil {
		return nil, err
	}
	return uncancelledAgent{agent}, nil
}

// An uncancelledAgent finishes a request after its client has hung up. A rule may be
// approving it, and a cancelled approval is a failed one.
type uncancelledAgent struct{ *governor.Agent }

func (a uncancelledAgent) Request(ctx context.Context, plan governor.Plan) (governor.Request, error) {
	return a.Agent.Request(context.WithoutCancel(ctx), plan)
}
