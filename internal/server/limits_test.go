package server

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/server/tokens"
)

// begin sends the head of a request, and none of its body.
func (f *fixture) begin(token, route string, length int, more string) net.Conn {
	conn, err := net.Dial("tcp", f.listener.listener.Addr().String())
	filetest.Check(f.t, err)
	f.t.Cleanup(func() { conn.Close() })
	filetest.Check(f.t, conn.SetDeadline(time.Now().Add(30*time.Second)))
	_, err = fmt.Fprintf(conn, "%s HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n%s\r\n", route, token, length, more)
	filetest.Check(f.t, err)
	return conn
}

func wantStatus(t *testing.T, conn net.Conn, status int) {
	t.Helper()
	resp, err := http.ReadResponse(bufio.NewReader(conn), nil)
	filetest.Check(t, err)
	defer resp.Body.Close()
	if text, _ := io.ReadAll(resp.Body); resp.StatusCode != status {
		t.Errorf("got %s %s, want %d", resp.Status, text, status)
	}
}

func TestOversizedBodiesAreRefused(t *testing.T) {
	f := newFixture(t, filetest.Tree{"a": "1"})
	wantStatus(t, f.begin(f.agent, "POST /v1/requests", maxBody+1, ""), 413)
	wantStatus(t, f.begin(f.agent, "POST /v1/requests", maxUpload+1, "Content-Type: multipart/form-data; boundary=x\r\n"), 413)
	wantStatus(t, f.begin(f.agent, "POST /mcp", maxBody+1, "Content-Type: application/json\r\nAccept: application/json, text/event-stream\r\n"), 413)
	wantStatus(t, f.begin(f.reviewer, f.park(deleteA).route("POST", "/deny"), maxBody+1, ""), 413)

	// Many operations, and not one long string, on which the race detector spends minutes.
	op := `{"op": "overwrite", "path": "a", "content": "` + strings.Repeat("x", 16<<10) + `"},`
	unannounced := io.MultiReader(strings.NewReader(`{"ops": [`), strings.NewReader(strings.Repeat(op, maxBody/len(op)+1)))
	if got, err := f.do(t.Context(), f.agent, "POST /v1/requests", unannounced); got.Error.Code != governor.CodeTooLarge {
		t.Errorf("got %d %s %v", got.status, got.text, err)
	}
}

func TestSlowClientsAreDropped(t *testing.T) {
	t.Parallel() // it only waits
	f := newFixture(t, nil, func(f *fixture) { f.listener.timeout = time.Second })
	stalled := f.begin(f.agent, "POST /v1/requests", 1000, "")
	dripping := f.begin(f.agent, "POST /v1/requests", 1000, "")
	stranger := f.begin("wrong", "POST /v1/requests", 1000, "")
	go func() {
		for err := error(nil); err == nil; time.Sleep(50 * time.Millisecond) {
			_, err = io.WriteString(dripping, " ")
		}
	}()
	headless := f.begin(f.agent, "POST /v1/requests", 1000, "X-Unfinished: ")
	wantStatus(t, stalled, 408)
	wantStatus(t, dripping, 408)
	wantStatus(t, stranger, 401)
	for _, conn := range []net.Conn{stalled, stranger, headless} {
		if _, err := io.ReadAll(conn); err != nil {
			t.Errorf("the connection was left open: %v", err)
		}
	}
}

func TestOneTokenCannotTakeTheServer(t *testing.T) {
	f := newFixture(t, filetest.Tree{"a": "1"}, func(f *fixture) { f.listener.timeout = time.Minute })
	greedy := f.token(tokens.Agent, "acme", "greedy")
	for range maxInFlight / largeWeight {
		wantStatus(t, f.begin(greedy, "POST /v1/requests", 2*largeBody, "Expect: 100-continue\r\n"), http.StatusContinue)
	}
	f.want(429, greedy, "POST /v1/requests", `{"ops": [`+deleteA+`]}`)
	req := f.park(deleteA)
	f.want(200, f.reviewer, req.route("POST", "/approve"), req.approval())
}

func TestRevokingStopsACallThatWasHeldOpen(t *testing.T) {
	f := newFixture(t, filetest.Tree{"a": "1"})
	req := f.park(deleteA)
	held := f.begin(f.reviewer, req.route("POST", "/approve"), len(req.approval()), "Expect: 100-continue\r\n")
	wantStatus(t, held, http.StatusContinue)
	_, err := f.tokens.Revoke(t.Context(), "", f.reviewer)
	filetest.Check(t, err)
	_, err = io.WriteString(held, req.approval())
	filetest.Check(t, err)
	wantStatus(t, held, http.StatusUnauthorized)
	f.wantTree(filetest.Tree{"a": "1"})
}

// midApproval calls interrupt when the next change to the root is about to be made.
func midApproval(t *testing.T, f *fixture, interrupt func()) {
	once := sync.OnceFunc(func() {
		interrupt()
		time.Sleep(200 * time.Millisecond) // for the server to notice
	})
	restore := fsys.Intercept(func(op, path string) error {
		if op == "rename" && paths.Within(f.Root, path) {
			once()
		}
		return nil
	})
	t.Cleanup(func() { f.stop(); restore() })
}

// Each move waits for the one before it, so an approval has the chance to give up between them.
const chain = `{"ops": [{"op": "move", "path": "b", "to": "c"}, {"op": "move", "path": "a", "to": "b"}]}`

func TestHangingUpDoesNotFailAnApproval(t *testing.T) {
	allow := func(f *fixture) { f.opts.Rules = []governor.Rule{{Decision: governor.Allow}} }
	for _, by := range []string{"reviewer", "rule", "rule over MCP"} {
		t.Run(by, func(t *testing.T) {
			var f *fixture
			var token, route, body string
			if tree := (filetest.Tree{"a": "1", "b": "2"}); by == "reviewer" {
				f = newFixture(t, tree)
				req := f.want(201, f.agent, "POST /v1/requests", chain)
				token = f.reviewer
				route = req.route("POST", "/approve")
				body = req.approval()
			} else {
				f = newFixture(t, tree, allow)
				token = f.agent
				route = "POST /v1/requests"
				body = chain
			}
			var headers []string
			if by == "rule over MCP" { // which passes a hang-up on only in its newest version
				const meta = `, "_meta": {"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}}`
				route = "POST /mcp"
				body = toolCall("request_plan", chain+meta)
				headers = []string{"Mcp-Protocol-Version", "2026-07-28", "Mcp-Method", "tools/call", "Mcp-Name", "request_plan"}
			}
			ctx, hangUp := context.WithCancel(t.Context())
			defer hangUp()
			midApproval(t, f, hangUp)
			if got, err := f.do(ctx, token, route, strings.NewReader(body), headers...); err == nil {
				t.Fatalf("the client stayed for %s", got.text)
			}
			f.stop()
			f.wantTree(filetest.Tree{"b": "1", "c": "2"})
		})
	}
}

func TestStoppingLetsAnApprovalFinishAndAnswer(t *testing.T) {
	f := newFixture(t, filetest.Tree{"a": "1", "b": "2"})
	req := f.want(201, f.agent, "POST /v1/requests", chain)
	stopping := make(chan struct{})
	midApproval(t, f, func() { close(stopping); go f.stop() })
	f.want(200, f.reviewer, req.route("POST", "/approve"), req.approval())
	<-stopping
	f.wantTree(filetest.Tree{"b": "1", "c": "2"})
}
