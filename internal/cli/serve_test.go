package cli

import (
	"bufio"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"os"
	"strings"
	"testing"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
)

// listening starts a command that prints an address and goes on running. It must end cleanly when interrupted.
func (s site) listening(args ...string) (address string) {
	s.t.Helper()
	cmd := s.direct(args...)
	out, err := cmd.StdoutPipe()
	filetest.Check(s.t, err)
	filetest.Check(s.t, cmd.Start())
	s.t.Cleanup(func() {
		filetest.Check(s.t, cmd.Process.Signal(os.Interrupt))
		filetest.Check(s.t, cmd.Wait())
	})
	line, err := bufio.NewReader(out).ReadString('\n')
	filetest.Check(s.t, err)
	return strings.TrimSpace(line[strings.LastIndexByte(line, ' '):])
}

func TestAnAgentNeedsOnlyAnAddressAndAToken(t *testing.T) {
	t.Parallel()
	s := newSite(t, filetest.Tree{"a": "1", "b": "2"}, "")
	url := s.listening("serve", "--listen", "127.0.0.1:0")
	token := strings.TrimSpace(s.output(nil, "token", "create", "--role", "agent", "--org", "acme", "--name", "bot"))
	agent := func(status int, args ...string) (req governor.Request) {
		t.Helper()
		cmd := s.command(append(args, "--json")...)
		cmd.Env = append(cmd.Env, "FILEGOV_HOME="+s.UserHome+"/none", "FILEGOV_URL="+url, "FILEGOV_TOKEN="+token)
		cmd.Stdin = strings.NewReader("\xff\x00")
		if out, _ := cmd.Output(); cmd.ProcessState.ExitCode() != status || json.Unmarshal(out, &req) != nil {
			t.Fatalf("files %q: status %d, want %d\n%s", args, cmd.ProcessState.ExitCode(), status, out)
		}
		return req
	}

	req := agent(0, "request", "overwrite", "a", "--yes", "--org", "other")
	if req.Status != governor.StatusPending || req.Scope.Org != "acme" {
		t.Errorf("flags changed the request: %+v", req)
	}
	agent(6, "status", string(req.ID), "--wait", "10ms")
	s.output(nil, "approve", string(req.ID))
	agent(0, "status", string(req.ID[2:10]), "--wait", "1m")
	agent(0, "cancel", string(agent(0, "request", "delete", "b").ID))
	agent(5, "status", "P-"+strings.Repeat("0", 32))

	s.configure(`protect = ["b"]`)
	agent(3, "request", "delete", "b")
	s.configure("not toml")
	agent(1, "request", "delete", "b")
	s.configure("")
	agent(0, "request", "delete", "b")
	s.output(nil, "token", "revoke", "bot")
	agent(3, "status", string(req.ID))

	if root, home := filetest.Read(t, s.Root), filetest.Read(t, s.UserHome); !maps.Equal(root, filetest.Tree{"a": "\xff\x00", "b": "2"}) || len(home) > 0 {
		t.Errorf("the root holds %q, and the agent's home %q", root, home)
	}
}

func TestAnEmptyStoreDoesNotPassForTheServers(t *testing.T) {
	t.Parallel()
	s := newSite(t, filetest.Tree{"a": "1"}, "")
	s.output(nil, "request", "delete", "a")
	run := func(status int, home, args string) string {
		t.Helper()
		cmd := s.direct(strings.Fields(args)...)
		cmd.Env = append(cmd.Env, "FILEGOV_HOME="+home, "FILEGOV_URL=unix:"+s.UserHome+"/socket")
		var stderr strings.Builder
		cmd.Stderr = &stderr
		if err := cmd.Run(); cmd.ProcessState.ExitCode() != status {
			t.Fatalf("files %s: %v, want status %d\n%s", args, err, status, &stderr)
		}
		return stderr.String()
	}
	for _, args := range []string{"approvals", "review", "show 1234", "approve 1234", "deny 1234", "undo", "log", "trash", "doctor"} {
		if said := run(2, s.UserHome+"/none", args); !strings.Contains(said, "review page") {
			t.Errorf("files %s says %q", args, said)
		}
	}
	filetest.Equal(t, "the home", filetest.Read(t, s.UserHome), filetest.Tree{})
	if said := run(0, s.Home, "approvals"); !strings.Contains(said, "uses the local store") {
		t.Errorf("beside a store it says %q", said)
	}
	if said := run(0, s.Home, "approve --all --yes --events-json"); strings.Contains(said, "local store") {
		t.Errorf("a remark is among the events: %q", said)
	}
}

func TestTheWebLinkWorksOnceAndOnlyUnderItsOwnName(t *testing.T) {
	t.Parallel()
	s := newSite(t, filetest.Tree{"notes.txt": "1"}, "")
	s.output(nil, "request", "delete", "notes.txt")
	link := s.listening("review", "--web")
	for _, visit := range []struct {
		host string
		sees bool
	}{{"other.example", false}, {"", true}, {"", false}} {
		jar, err := cookiejar.New(nil)
		filetest.Check(t, err)
		r, err := http.NewRequestWithContext(t.Context(), http.MethodGet, link, nil)
		filetest.Check(t, err)
		r.Host = visit.host
		resp, err := (&http.Client{Jar: jar}).Do(r)
		filetest.Check(t, err)
		page, _ := io.ReadAll(resp.Body)
		resp.Body.Close()
		if strings.Contains(string(page), "notes.txt") != visit.sees {
			t.Errorf("%+v: %s\n%s", visit, resp.Status, page)
		}
	}
}
