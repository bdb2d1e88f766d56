package server

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/internal/server/tokens"
)

func TestMain(m *testing.M) {
	defer filetest.RemoveBinary()
	m.Run()
}

// A fixture is a server in this process, with an agent and a reviewer of acme.
type fixture struct {
	filetest.Place
	caller
	t               *testing.T
	opts            governor.Options
	listener        *Listener
	tokens          *tokens.File
	agent, reviewer string
	log             bytes.Buffer // to read after stop
	stop            func()
}

func newFixture(t *testing.T, tree filetest.Tree, adjust ...func(*fixture)) *fixture {
	t.Helper()
	f := &fixture{Place: filetest.NewPlace(t, tree), t: t}
	f.opts = governor.Options{Home: f.Home, Roots: []string{f.Root}}
	f.tokens = tokens.In(f.Home)
	f.agent = f.token(tokens.Agent, "acme", "bot")
	f.reviewer = f.token(tokens.Reviewer, "acme", "ops")
	var err error
	f.listener, err = Listen("127.0.0.1:0", "", "")
	filetest.Check(t, err)
	for _, change := range adjust {
		change(f)
	}
	g, err := governor.Open(f.opts)
	filetest.Check(t, err)
	handler, err := New(t.Context(), Config{Governor: func() (*governor.Governor, error) { return g, nil }, Lookup: f.tokens.Lookup})
	filetest.Check(t, err)

	ctx, cancel := context.WithCancel(t.Context())
	served := make(chan error, 1)
	go func() { served <- f.listener.Serve(ctx, handler, slog.New(slog.NewTextHandler(&f.log, nil))) }()
	f.caller = caller{f.listener.URL(), &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}}
	f.stop = sync.OnceFunc(func() {
		cancel()
		if err := <-served; err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(f.stop)
	return f
}

func (f *fixture) token(role tokens.Role, org, name string) string {
	_, secret, err := f.tokens.Create(f.t.Context(), role, org, name)
	filetest.Check(f.t, err)
	return secret
}

// want makes a call that must be answered with status.
func (f *fixture) want(status int, token, route, body string, headers ...string) answer {
	f.t.Helper()
	got, err := f.do(f.t.Context(), token, route, strings.NewReader(body), headers...)
	if err != nil || got.status != status {
		f.t.Fatalf("%s %.100s: %d %s %v; want %d", route, body, got.status, got.text, err, status)
	}
	return got
}

func (f *fixture) park(ops string) answer {
	f.t.Helper()
	return f.want(http.StatusCreated, f.agent, "POST /v1/requests", `{"ops": [`+ops+`]}`)
}

func (f *fixture) wantTree(want filetest.Tree) {
	f.t.Helper()
	if got := filetest.Read(f.t, f.Root); !maps.Equal(got, want) {
		f.t.Fatalf("the root holds %q, want %q", got, want)
	}
}

// A caller speaks plain HTTP, as a program without our client would.
type caller struct {
	url  string
	http *http.Client
}

type answer struct {
	governor.Review
	Error  governor.Error `json:"error"`
	status int
	text   string
}

func (a answer) route(method, action string) string {
	return method + " /v1/requests/" + string(a.ID) + action
}

func (a answer) approval() string { return `{"fingerprint": "` + a.Fingerprint + `"}` }

// do calls a route such as "GET /healthz". Headers are names and values in turn.
func (c caller) do(ctx context.Context, token, route string, body io.Reader, headers ...string) (answer, error) {
	method, path, _ := strings.Cut(route, " ")
	r, err := http.NewRequestWithContext(ctx, method, c.url+path, body)
	if err != nil {
		return answer{}, err
	}
	if token != "" {
		r.Header.Set("Authorization", "Bearer "+token)
	}
	if path == "/mcp" {
		r.Header.Set("Content-Type", "application/json")
		r.Header.Set("Accept", "application/json, text/event-stream")
	}
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	r.Host = r.Header.Get("Host")
	resp, err := c.http.Do(r)
	if err != nil {
		return answer{}, err
	}
	defer resp.Body.Close()
	text, err := io.ReadAll(resp.Body)
	got := answer{status: resp.StatusCode, text: string(text)}
	_ = json.Unmarshal(text, &got) // not every answer is a request
	return got, err
}

func toolCall(name, arguments string) string {
	return `{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "` + name + `", "arguments": ` + arguments + `}}`
}
