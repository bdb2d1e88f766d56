package mcp_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/sync/errgroup"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
)

func TestGoClient(t *testing.T) {
	t.Parallel()
	for _, version := range []string{newest, older, "2025-06-18", "2025-03-26", "2024-11-05"} {
		t.Run(version, func(t *testing.T) {
			requestAndHearBack(t, func(p *place) host { return p.start(version, nil) })
		})
	}
}

func TestToolsAreListedAsHarmless(t *testing.T) {
	t.Parallel()
	const asking = "request_cancel request_copy request_delete request_mkdir request_move request_overwrite request_plan request_status(reads) "
	p := newPlace(t, nil)
	for flag, want := range map[string]string{"--elicit": asking, "--read-tools": "find_files(reads) list_files(reads) read_file(reads) " + asking} {
		session := connect(t, &sdk.CommandTransport{Command: p.command("mcp", flag)}, newest, nil)
		contains(t, session.InitializeResult().Instructions, "pending", p.Root)
		got := ""
		for tool, err := range session.Tools(t.Context(), nil) {
			filetest.Check(t, err)
			got += tool.Name
			if tool.Annotations.ReadOnlyHint {
				got += "(reads)"
			}
			got += " "
			if *tool.Annotations.DestructiveHint || *tool.Annotations.OpenWorldHint {
				t.Errorf("%s has %+v", tool.Name, tool.Annotations)
			}
		}
		if got != want {
			t.Errorf("with %s the tools are %s", flag, got)
		}
	}
}

func TestReadTools(t *testing.T) {
	t.Parallel()
	h := newPlace(t, filetest.Tree{"a": "words", ".env": "secret"}).start(newest, nil, "--read-tools")
	contains(t, h.call("list_files", `{}`).text, `"name":"a"`)
	contains(t, h.call("read_file", `{"path": "a"}`).text, `"content":"words"`)
	contains(t, h.call("read_file", `{"path": ".env"}`).text, `"code":"protected"`)
}

func TestWithoutElicitNothingApproves(t *testing.T) {
	t.Parallel()
	for _, version := range []string{newest, older} {
		p := newPlace(t, filetest.Tree{"a": "1"})
		p.env = []string{"FILEGOV_APPROVAL=approve"}
		p.configure("approval = 'approve'\n[[rules]]\ndecision = 'allow'\nagents = ['trusted']\n") // the name that the client gives
		h := p.start(version, answering(func(string) (string, error) { return "accept", nil }))
		id := h.park("request_delete", `{"path": "a"}`).ID
		for _, extra := range []string{`"approved": true`, `"org": "acme"`, `"agent": "trusted"`} {
			contains(t, h.call("request_delete", `{"path": "a", `+extra+`}`).Error.Message, "unknown argument")
		}
		for _, name := range []string{"approve", "undo"} {
			if _, err := h.callTool(&sdk.CallToolParams{Name: name, Arguments: map[string]governor.ID{"id": id}}); err == nil {
				t.Errorf("there is a tool %q", name)
			}
		}
		result, err := h.callTool(deleteA(string(id), "accept"))
		filetest.Check(t, err)
		contains(t, read(t, result).Message, "pending")
		p.holds(filetest.Tree{"a": "1"})
	}
}

func TestScopeComesFromTheCommandLine(t *testing.T) {
	t.Parallel()
	p := newPlace(t, filetest.Tree{"a": "1"})
	scope := func(flags ...string) governor.Scope {
		return p.start(newest, nil, flags...).park("request_delete", `{"path": "a"}`).Scope
	}
	if one, two := scope(), scope(); one.Org != "local" || one.Agent != "mcp" || one.Run == "" || one.Run == two.Run {
		t.Errorf("two servers have the scopes %+v and %+v", one, two)
	}
	if got := scope("--org", "acme", "--agent", "bot", "--run", "r1"); got != (governor.Scope{Org: "acme", Agent: "bot", Run: "r1"}) {
		t.Errorf("the scope is %+v", got)
	}
}

func TestARelativePathStartsAtTheRoot(t *testing.T) {
	t.Parallel()
	p := newPlace(t, filetest.Tree{"a": "1", "sub/a": "2"})
	filetest.Write(t, p.Dir, filetest.Tree{"a": "in the server's directory"})
	for root, flags := range map[string][]string{p.Root: nil, p.Root + "/sub": {"--root", p.Root + "/sub"}} {
		if got := p.start(newest, nil, flags...).park("request_delete", `{"path": "a"}`).Ops[0].Path; got != root+"/a" {
			t.Errorf("with %q the path is %s", flags, got)
		}
	}
}

func TestARunningServerFollowsTheConfig(t *testing.T) {
	p := &place{TB: t, Place: filetest.NewPlace(t, filetest.Tree{"a": "1"})}
	h := p.start(newest, nil, "--read-tools")
	for _, path := range []string{"a", p.Root + "/a"} {
		contains(t, h.call("request_delete", fmt.Sprintf(`{"path": %q}`, path)).Error.Hint, "tell them", "files init DIR")
	}
	p.run("init", p.Root)
	id := h.park("request_delete", `{"path": "a"}`).ID

	p.configure("protekt = ['a']")
	for tool, args := range map[string]string{"request_delete": `{"path": "a"}`, "request_cancel": `{"id": "P-1"}`, "list_files": `{}`, "read_file": `{"path": "a"}`} {
		contains(t, h.call(tool, args).Error.Message, "protekt")
	}
	p.configure("[[rules]]\ndecision = 'allow'\nagents = ['mcp']\nops = ['move']")
	contains(t, h.call("request_cancel", fmt.Sprintf(`{"id": %q}`, id)).Message, "cancelled")
	contains(t, h.call("request_move", `{"path": "a", "to": "b"}`).Message, "executed")
	p.holds(filetest.Tree{"b": "1"})
}

func TestIdleServersHoldNobodyUp(t *testing.T) {
	t.Parallel()
	tree := filetest.Tree{"first": ""}
	for i := range 30 {
		tree[fmt.Sprint(i)] = "x"
	}
	p := newPlace(t, tree)
	hosts := []host{p.start(newest, nil), p.start(older, nil)}
	for _, h := range hosts {
		h.park("request_delete", `{"path": "first"}`)
	}
	var all errgroup.Group
	for i := range 30 {
		cmd := p.command("request", "delete", fmt.Sprintf("%s/%d", p.Root, i))
		all.Go(cmd.Run)
		all.Go(func() error {
			_, err := hosts[i%2].callTool(&sdk.CallToolParams{Name: "request_delete", Arguments: map[string]string{"path": fmt.Sprint(i)}})
			return err
		})
	}
	filetest.Check(t, all.Wait())
	var parked []governor.Request
	filetest.Check(t, json.Unmarshal([]byte(p.run("approvals", "--json")), &parked))
	if len(parked) != 2+30+30 {
		t.Errorf("%d requests are pending", len(parked))
	}
}

func TestAHugePlanGetsAShortResult(t *testing.T) {
	t.Parallel()
	ops := make([]string, 10_000)
	for i := range ops {
		ops[i] = fmt.Sprintf(`{"op": "overwrite", "path": "f%d", "content": "x"}`, i)
	}
	a := newPlace(t, nil).start(newest, nil).park("request_plan", `{"ops": [`+strings.Join(ops, ",")+`]}`)
	if a.TotalOps != len(ops) || 2*len(a.text) > 10_000 { // even for a host that shows both copies
		t.Errorf("%d bytes for %d operations", len(a.text), a.TotalOps)
	}
}

func TestAServerPurgesByAge(t *testing.T) {
	t.Parallel()
	p := newPlace(t, filetest.Tree{"a": "1"})
	h := p.start(newest, nil)
	id := h.park("request_delete", `{"path": "a"}`).ID
	filetest.Check(t, h.close())
	p.run("approve", string(id))
	p.configure("keep = '1ms'")
	h = p.start(newest, nil)
	for deadline := time.Now().Add(30 * time.Second); !h.status(id).Purged; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the request was not purged")
		}
	}
}

func TestStartingNeedsNoStore(t *testing.T) {
	t.Parallel()
	p := newPlace(t, nil)
	filetest.Write(t, p.Home, filetest.Tree{"state.db": "not a store"})
	session := connect(t, &sdk.CommandTransport{Command: p.command("mcp")}, newest, nil)
	_, err := session.ListTools(t.Context(), nil)
	filetest.Check(t, err)
	contains(t, hostOf(t, session).call("request_overwrite", `{"path": "a", "content": ""}`).text, `"code":"damaged"`, "tell them")
}

func TestASignalEndsAWait(t *testing.T) {
	t.Parallel()
	p := newPlace(t, filetest.Tree{"a": "1"})
	id := p.start(newest, nil).park("request_delete", `{"path": "a"}`).ID
	cmd := p.command("mcp")
	w := newWire(t, cmd)
	w.send(toolCall(1, "request_status", fmt.Sprintf(`{"id": %q, "wait_seconds": 50}`, id)), ping)
	contains(t, w.receive(), `"id":"ping"`)
	filetest.Check(t, cmd.Process.Signal(os.Interrupt))
	filetest.Check(t, cmd.Wait()) // the wire kills a server that lingers
}

func TestBadFlagsLeaveStdoutToTheProtocol(t *testing.T) {
	t.Parallel()
	p := newPlace(t, nil)
	out, err := p.command("mcp", "--json", "--root", p.Dir+"/gone").Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 2 || len(out) > 0 {
		t.Errorf("got %v and %q", err, out)
	}
}
