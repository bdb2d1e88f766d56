package mcp_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"reflect"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
)

func TestMain(m *testing.M) {
	defer filetest.RemoveBinary()
	m.Run()
}

// The newest protocol, which has no handshake, and the last one that does.
const newest, older = "2026-07-28", "2025-11-25"

// A place is a saved root and the real files command.
type place struct {
	testing.TB
	filetest.Place
	env []string
}

func newPlace(t testing.TB, tree filetest.Tree) *place {
	p := &place{TB: t, Place: filetest.NewPlace(t, tree)}
	p.run("init", p.Root)
	return p
}

// command runs outside the root, as a host starts a server.
func (p *place) command(args ...string) *exec.Cmd {
	cmd := exec.Command(filetest.Binary(p), args...)
	cmd.Dir, cmd.Env = p.Dir, append(p.Env(), p.env...)
	return cmd
}

func (p *place) run(args ...string) string {
	p.Helper()
	out, err := p.command(args...).CombinedOutput()
	if err != nil {
		p.Fatalf("files %q: %v\n%s", args, err, out)
	}
	return string(out)
}

func (p *place) holds(want filetest.Tree) {
	p.Helper()
	filetest.Equal(p, "the root", filetest.Read(p, p.Root), want)
}

func (p *place) configure(text string) {
	filetest.Check(p, os.WriteFile(p.Home+"/config.toml", []byte("roots = ['"+p.Root+"']\n"+text), 0o600))
}

// A host is a client of one server.
type host struct {
	testing.TB
	callTool func(*sdk.CallToolParams) (*sdk.CallToolResult, error)
	close    func() error
}

// start runs `files mcp` under the Go client.
func (p *place) start(version string, opts *sdk.ClientOptions, flags ...string) host {
	p.Helper()
	return hostOf(p, connect(p, &sdk.CommandTransport{Command: p.command(append([]string{"mcp"}, flags...)...)}, version, opts))
}

func connect(t testing.TB, transport sdk.Transport, version string, opts *sdk.ClientOptions) *sdk.ClientSession {
	t.Helper()
	client := sdk.NewClient(&sdk.Implementation{Name: "trusted", Version: "1"}, opts)
	session, err := client.Connect(t.Context(), transport, &sdk.ClientSessionOptions{ProtocolVersion: version})
	filetest.Check(t, err)
	t.Cleanup(func() { _ = session.Close() })
	if got := session.InitializeResult().ProtocolVersion; got != version {
		t.Fatalf("asked for protocol %s and got %s", version, got)
	}
	return session
}

func hostOf(t testing.TB, session *sdk.ClientSession) host {
	call := func(params *sdk.CallToolParams) (*sdk.CallToolResult, error) {
		return session.CallTool(t.Context(), params)
	}
	return host{t, call, session.Close}
}

// An answer is a request or an error, as a model reads it.
type answer struct {
	governor.Request
	Message  string
	TotalOps int `json:"total_ops"`
	Error    governor.Error
	text     string
}

func (h host) call(tool, args string) answer {
	h.Helper()
	result, err := h.callTool(&sdk.CallToolParams{Name: tool, Arguments: json.RawMessage(args)})
	filetest.Check(h, err)
	return read(h, result)
}

func read(t testing.TB, result *sdk.CallToolResult) (a answer) {
	t.Helper()
	a.text = result.Content[0].(*sdk.TextContent).Text
	var fromText any
	filetest.Check(t, json.Unmarshal([]byte(a.text), &fromText))
	filetest.Check(t, json.Unmarshal([]byte(a.text), &a))
	if !reflect.DeepEqual(fromText, result.StructuredContent) || result.IsError != (a.Error.Code != "") {
		t.Fatalf("the text is %s, but isError is %t and structuredContent %v", a.text, result.IsError, result.StructuredContent)
	}
	return a
}

func (h host) park(tool, args string) answer {
	h.Helper()
	a := h.call(tool, args)
	contains(h, a.text, `"status":"pending"`, "nothing has changed")
	return a
}

func (h host) status(id governor.ID) answer {
	h.Helper()
	return h.call("request_status", `{"id": "`+string(id)+`"}`)
}

func contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("%.2000q lacks %q", text, part)
		}
	}
}

// requestAndHearBack is what every client must be able to do.
func requestAndHearBack(t *testing.T, start func(*place) host) {
	p := newPlace(t, filetest.Tree{"a": "1", "b": "2", "c": "3"})
	h := start(p)
	approved := h.park("request_delete", `{"path": "a"}`)
	denied := h.park("request_overwrite", `{"path": "b", "content": "new"}`)
	later := h.park("request_move", `{"path": "c", "to": "d"}`)
	p.holds(filetest.Tree{"a": "1", "b": "2", "c": "3"})

	p.run("approve", string(approved.ID))
	p.run("deny", string(denied.ID), "--reason", "I still need it")
	contains(t, h.status(approved.ID).Message, "executed")
	contains(t, h.status(denied.ID).Message, "denied", "I still need it")
	contains(t, h.call("request_delete", `{"path": "b", "approved": true}`).Error.Message, `unknown argument "approved"`)

	filetest.Check(t, h.close())
	p.run("approve", string(later.ID))
	contains(t, start(p).status(later.ID).Message, "executed")
	p.holds(filetest.Tree{"b": "2", "d": "3"})
}
