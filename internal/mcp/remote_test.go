package mcp_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/filegov/filegov/internal/dev/filetest"
)

// serve starts `files serve`, and returns a place with no roots that is pointed at it.
func (p *place) serve() *place {
	var access struct{ URL, Token string }
	filetest.Check(p, json.Unmarshal([]byte(p.run("token", "create", "--role", "agent", "--org", "acme", "--name", "bot", "--json")), &access))
	cmd := p.command("serve", "--listen", "127.0.0.1:0", "--json")
	out, err := cmd.StdoutPipe()
	filetest.Check(p, err)
	filetest.Check(p, cmd.Start())
	p.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	filetest.Check(p, json.NewDecoder(out).Decode(&access))
	return &place{p, filetest.NewPlace(p, nil), []string{"FILEGOV_URL=" + access.URL, "FILEGOV_TOKEN=" + access.Token}}
}

func TestCallsAreRelayedToAServer(t *testing.T) {
	t.Parallel()
	requestAndHearBack(t, func(p *place) host { return p.serve().start(newest, nil) })
}

func TestARelayHasOnlyWhatItsTokenGives(t *testing.T) {
	t.Parallel()
	far := newPlace(t, filetest.Tree{"a": "1", ".env": ""}).serve()
	h := far.start(older, nil, "--agent", "trusted", "--root", far.Root)
	a := h.park("request_overwrite", `{"path": "a", "edits": [{"old": "1", "new": "2"}]}`)
	if a.Scope.Org != "acme" || a.Scope.Agent != "bot" {
		t.Errorf("the scope is %+v", a.Scope)
	}
	h.park("request_status", fmt.Sprintf(`{"id": %q, "wait_seconds": 1}`, a.ID))
	contains(t, h.call("request_cancel", fmt.Sprintf(`{"id": %q}`, a.ID)).Message, "cancelled")
	contains(t, h.call("request_delete", `{"path": ".env"}`).text, `"code":"protected"`)

	for _, flag := range []string{"--elicit", "--read-tools"} {
		out, err := far.command("mcp", flag).CombinedOutput()
		contains(t, fmt.Sprint(string(out), err), flag+" cannot be used with FILEGOV_URL", "exit status 2")
	}
}
