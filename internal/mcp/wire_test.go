package mcp_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"testing/iotest"
	"time"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/internal/mcp"
	"github.com/filegov/filegov/skills"
)

const (
	initialize = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"` + older +
		`","capabilities":{"elicitation":{}},"clientInfo":{"name":"wire","version":"1"}}}` + "\n" +
		`{"jsonrpc":"2.0","method":"notifications/initialized"}`
	ping = `{"jsonrpc":"2.0","id":"ping","method":"ping"}`
)

func toolCall(id int, tool, args string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, id, tool, args)
}

// A wire is a server's stdin and stdout, with no client library between.
type wire struct {
	testing.TB
	in     io.WriteCloser
	stdout io.Closer
	out    *bufio.Reader
}

func newWire(t testing.TB, cmd *exec.Cmd) wire {
	in, err := cmd.StdinPipe()
	filetest.Check(t, err)
	out, err := cmd.StdoutPipe()
	filetest.Check(t, err)
	filetest.Check(t, cmd.Start())
	kill := func() { _ = cmd.Process.Kill() }
	timer := time.AfterFunc(40*time.Second, kill)
	t.Cleanup(func() {
		timer.Stop()
		kill()
		_ = cmd.Wait()
	})
	w := wire{t, in, out, bufio.NewReader(out)}
	w.send(initialize)
	contains(t, w.receive(), `"protocolVersion"`)
	return w
}

func (w wire) send(lines ...string) {
	w.Helper()
	_, err := io.WriteString(w.in, strings.Join(lines, "\n")+"\n")
	filetest.Check(w, err)
}

func (w wire) receive() string {
	w.Helper()
	line, err := w.out.ReadString('\n')
	filetest.Check(w, err)
	return line
}

// rest ends the input, and returns all that the server still says.
func (w wire) rest() string {
	filetest.Check(w, w.in.Close())
	out, err := io.ReadAll(w.out)
	filetest.Check(w, err)
	return string(out)
}

func TestABadMessageGetsAnErrorAndTheServerGoesOn(t *testing.T) {
	t.Parallel()
	p := newPlace(t, nil)
	w := newWire(t, p.command("mcp"))
	huge := `{"path":"a","id":5,"content":"` + strings.Repeat("x", 17<<20) + `"}`
	for _, c := range []struct{ line, id, code string }{
		{"hello", "null", "-32700"},
		{"\xff\x00", "null", "-32700"},
		{`{"jsonrpc":"2.0","id":7,"method":`, "7", "-32700"},
		{ping + ping, `"ping"`, "-32700"},
		{strings.Repeat("[", 100_000), "null", "-32700"},
		{"42", "null", "-32600"},
		{"[" + ping + "]", "null", "-32600"},
		{"{}", "null", "-32600"},
		{`{"jsonrpc":"2.0","id":8}`, "8", "-32600"},
		{`{"jsonrpc":"1.0","id":"x","method":"ping"}`, `"x"`, "-32600"},
		{`{"jsonrpc":"2.0","id":{},"method":"ping"}`, "null", "-32600"},
		{`{"jsonrpc":"2.0","id":9,"method":"nothing"}`, "9", "-32601"},
		{`{"jsonrpc":"2.0","id":9,"method":"tools/call","params":7}`, "9", "-32602"},
		{toolCall(10, "request_overwrite", huge), "10", `-32600,"message":"too_large`},
		{`{"method":"tools/call","params":{"arguments":` + huge + `},"jsonrpc":"2.0","id":11}`, "11", `-32600,"message":"too_large`},
	} {
		w.send(c.line)
		contains(t, w.receive(), `"id":`+c.id+`,"error":{"code":`+c.code)
		w.send("", "\uFEFF"+ping+"\r")
		contains(t, w.receive(), `"id":"ping","result"`)
	}
	w.send(toolCall(12, "request_overwrite", `{"path":"a","content":"`+strings.Repeat("x", 2<<20)+`"}`))
	contains(t, w.receive(), `"status":"pending"`)
}

func TestRequestsBeforeTheEndOfInputAreAllAnswered(t *testing.T) {
	t.Parallel()
	lines := []string{initialize}
	for i := range 40 {
		lines = append(lines, toolCall(i+1, "request_overwrite", fmt.Sprintf(`{"path":"f%d","content":""}`, i)))
	}
	for _, flag := range []string{"--read-tools", "--elicit"} { // nobody is left to answer a dialog
		cmd := newPlace(t, nil).command("mcp", flag)
		cmd.Stdin = strings.NewReader(strings.Join(lines, "\n")) // the last line has no newline
		out, err := cmd.Output()
		if got := strings.Count(string(out), `"status":"pending"`); err != nil || got != 40 {
			t.Errorf("with %s: %d answers, %v", flag, got, err)
		}
	}
}

// This runs in the test's own process, where the race detector can see it.
func TestServeAnswersInParallelAndThenReturns(t *testing.T) {
	p := filetest.NewPlace(t, nil)
	g, err := governor.Open(governor.Options{Home: p.Home, Roots: []string{p.Root}})
	filetest.Check(t, err)
	opts := mcp.Options{
		Agent:    func(context.Context) (skills.Agent, error) { return g.Agent(governor.Scope{}), nil },
		Reviewer: func() (*governor.Reviewer, error) { return g.Reviewer(governor.Principal{AllOrgs: true}), nil },
	}
	in := initialize
	for i := range 20 {
		in += "\nnoise\n" + toolCall(i+1, "request_overwrite", fmt.Sprintf(`{"path":"f%d","content":""}`, i))
	}
	var out strings.Builder
	filetest.Check(t, mcp.Serve(t.Context(), opts, strings.NewReader(in), &out))
	if parked, refused := strings.Count(out.String(), `"status":"pending"`), strings.Count(out.String(), `"code":-32700`); parked != 20 || refused != 20 {
		t.Errorf("%d parked and %d refused", parked, refused)
	}
	if err := mcp.Serve(t.Context(), opts, iotest.ErrReader(syscall.EIO), &out); !errors.Is(err, syscall.EIO) {
		t.Errorf("unreadable input gave %v", err)
	}
}

func TestAHostThatStopsReadingEndsTheServer(t *testing.T) {
	t.Parallel()
	cmd := newPlace(t, nil).command("mcp")
	w := newWire(t, cmd)
	filetest.Check(t, w.stdout.Close())
	w.send(ping)
	filetest.Check(t, cmd.Wait())
}

func TestCallsThatGetNoAnswerDoNotHoldUpTheEnd(t *testing.T) {
	t.Parallel()
	p := newPlace(t, filetest.Tree{"a": "1"})
	id := p.start(newest, nil).park("request_delete", `{"path": "a"}`).ID
	cmd := p.command("mcp")
	w := newWire(t, cmd)
	wait := toolCall(1, "request_status", fmt.Sprintf(`{"id": %q, "wait_seconds": 50}`, id))
	w.send(wait, wait, `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`, ping)
	contains(t, w.rest(), `"id":"ping"`)
	filetest.Check(t, cmd.Wait())
}

func BenchmarkStartToFirstResult(b *testing.B) {
	p := newPlace(b, filetest.Tree{"a": "1"})
	for b.Loop() {
		w := newWire(b, p.command("mcp"))
		w.send(toolCall(1, "request_delete", `{"path":"a"}`))
		contains(b, w.receive(), `"status":"pending"`)
		b.StopTimer()
		w.rest()
		b.StartTimer()
	}
}

func BenchmarkRequestOverwrite(b *testing.B) {
	w := newWire(b, newPlace(b, filetest.Tree{"a": "1"}).command("mcp"))
	for i := 1; b.Loop(); i++ {
		w.send(toolCall(i, "request_overwrite", fmt.Sprintf(`{"path":"a","content":"%1024d"}`, i)))
		contains(b, w.receive(), `"status":"pending"`)
	}
}
