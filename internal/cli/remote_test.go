package cli

import (
	"bufio"
	"encoding/json"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
)

// elsewhere returns commands that have only a server's address and a reviewer's token.
func (s site) elsewhere(url string) func(args ...string) *exec.Cmd {
	token := strings.TrimSpace(s.output(nil, "token", "create", "--role", "reviewer", "--org", "local", "--name", "ops"))
	return func(args ...string) *exec.Cmd {
		cmd := s.direct(args...)
		cmd.Env = slices.Concat(cmd.Env, []string{"FILEGOV_HOME=" + s.UserHome + "/none", "FILEGOV_URL=" + url, "FILEGOV_REVIEW_TOKEN=" + token})
		return cmd
	}
}

func (s site) park(args ...string) string {
	s.t.Helper()
	var req governor.Request
	filetest.Check(s.t, json.Unmarshal([]byte(s.output(nil, append([]string{"request", "--json"}, args...)...)), &req))
	return string(req.ID)
}

func TestAReviewerNeedsOnlyAnAddressAndAToken(t *testing.T) {
	t.Parallel()
	s := newSite(t, filetest.Tree{"a": "1", "b": "2", "caf\xe9": "3"}, "")
	command := s.elsewhere(s.listening("serve", "--listen", "127.0.0.1:0"))
	run := func(status int, says string, args ...string) {
		t.Helper()
		cmd := command(args...)
		out, _ := cmd.CombinedOutput()
		if cmd.ProcessState.ExitCode() != status || !strings.Contains(string(out), says) {
			t.Fatalf("files %q: status %d, want %d and %q\n%s", args, cmd.ProcessState.ExitCode(), status, says, out)
		}
	}
	both := s.park("delete", "a", "caf\xe9", "--run", "night")
	denied := s.park("delete", "b")
	theirs := s.park("delete", "b", "--org", "other")

	run(0, both, "approvals")
	run(0, `caf\xe9`, "show", both[:8])
	run(3, "does not unmask", "show", "--reveal", both)
	run(5, "no request", "approve", theirs[:8])
	run(2, "the token says which org", "approve", "--all", "--yes", "--org", "other")
	run(0, `"decided_by":"ops"`, "deny", "--json", denied[:8], "--reason", "keep it")
	run(0, "executed", "approve", both, "--skip", "a")
	filetest.Equal(t, "the root", filetest.Read(t, s.Root), filetest.Tree{"a": "1", "b": "2"})
	run(0, "night", "runs")
	run(0, "-3", "diff", "--run", "night")
	run(0, "", "undo", "--dry-run", "--run", "nigh")
	filetest.Equal(t, "after a dry run", filetest.Read(t, s.Root), filetest.Tree{"a": "1", "b": "2"})
	run(0, "", "undo", "--run", "night")
	run(5, "", "undo")
	filetest.Equal(t, "the root", filetest.Read(t, s.Root), filetest.Tree{"a": "1", "b": "2", "caf\xe9": "3"})
	run(0, "undone", "log", "caf\xe9")
	run(2, "server's user", "trash", "purge", "--all", "--yes")
	run(2, "server's user", "log", "--verify")
	filetest.Equal(t, "the reviewer's home", filetest.Read(t, s.UserHome), filetest.Tree{})
}

func TestTheLogIsFollowedFromWhereItWasLeft(t *testing.T) {
	t.Parallel()
	s := newSite(t, filetest.Tree{"a": "1", "b": "2"}, "")
	s.park("delete", "b")
	id := s.park("delete", "a")
	if out := s.output(nil, "log", "--since", "1"); strings.Count(out, "\n") != 1 || !strings.Contains(out, id) {
		t.Errorf("since the first record:\n%s", out)
	}
	if out := s.output(nil, "log", "--since", "1h"); strings.Count(out, "\n") != 2 {
		t.Errorf("in the last hour:\n%s", out)
	}

	follow := s.elsewhere(s.listening("serve", "--listen", "127.0.0.1:0"))("log", "--follow", "--json", "--since", "1")
	out, err := follow.StdoutPipe()
	filetest.Check(t, err)
	filetest.Check(t, follow.Start())
	defer func() {
		filetest.Check(t, follow.Process.Signal(os.Interrupt))
		filetest.Check(t, follow.Wait())
	}()
	lines := bufio.NewReader(out)
	hears := func(event string) {
		t.Helper()
		line, err := lines.ReadBytes('\n')
		filetest.Check(t, err)
		var e governor.LogEntry
		if json.Unmarshal(line, &e) != nil || e.Event != event || string(e.ID) != id {
			t.Fatalf("want %s, got %s", event, line)
		}
	}
	hears("requested")
	s.output(nil, "approve", id)
	hears("approved")
	hears("executed")
}
