package mcp_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/internal/mcp"
	"github.com/filegov/filegov/skills"
)

type nameKey struct{}

func TestOneHandlerServesEachCallerAsItself(t *testing.T) {
	p := filetest.NewPlace(t, filetest.Tree{"a": "1"})
	g, err := governor.Open(governor.Options{Home: p.Home, Roots: []string{p.Root}})
	filetest.Check(t, err)
	handler := mcp.Handler("1", func(ctx context.Context) (skills.Agent, error) {
		return g.Agent(governor.Scope{Agent: ctx.Value(nameKey{}).(string)}), nil
	}, nil)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		handler.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), nameKey{}, r.URL.Path[1:])))
	}))
	t.Cleanup(server.Close)

	for _, version := range []string{newest, older} {
		as := func(name string) host {
			return hostOf(t, connect(t, &sdk.StreamableClientTransport{Endpoint: server.URL + "/" + name}, version, nil))
		}
		parked := as("one").park("request_delete", `{"path": "a"}`)
		if seen := as("two").status(parked.ID); parked.Scope.Agent != "one" || seen.Error.Code != governor.CodeNotFound {
			t.Errorf("on %s one parked %s and two saw %s", version, parked.text, seen.text)
		}
	}

	for _, c := range []struct {
		body, site string
		want       int
	}{
		{"{", "", http.StatusBadRequest},
		{strings.Repeat(" ", 17<<20), "", http.StatusRequestEntityTooLarge},
		{ping, "cross-site", http.StatusForbidden},
	} {
		req := httptest.NewRequest(http.MethodPost, "/", strings.NewReader(c.body))
		req.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}, "Sec-Fetch-Site": {c.site}}
		got := httptest.NewRecorder()
		if handler.ServeHTTP(got, req); got.Code != c.want {
			t.Errorf("%.20q got %d, want %d", c.body, got.Code, c.want)
		}
	}
}
