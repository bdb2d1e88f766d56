//go:build hosts

package hook

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/internal/hook/host/hosttest"
)

// realProject returns a real host's session, and its project with these files in it.
func realProject(t *testing.T, binary, name string, files tree) (*hosttest.Session, *project) {
	t.Helper()
	s := hosttest.New(t, name)
	filetest.Write(t, s.Project, files)
	place := filetest.Place{Root: s.Project, UserHome: s.Home, Home: filepath.Join(s.Home, "filegov")}
	return s, &project{Place: place, t: t, binary: binary}
}

func TestClaudeCodeIsGuardedInAWorktree(t *testing.T) {
	hosttest.IsolateWithFiles(t, func(t *testing.T, binary string) {
		s, p := realProject(t, binary, "claude", tree{"a.txt": "old\n"})
		runIn(t, p.Root, commitAll)
		p.files("connect", "claude")
		work := p.path(".claude/worktrees/work")
		s.Args = []string{"--worktree", "work"}
		results := s.Run(
			hosttest.Shell("rm a.txt"),
			hosttest.Edit(work+"/a.txt", "old", "new"),
			hosttest.MCP("request_delete", hosttest.Args{"path": "a.txt"}),
			hosttest.Tool("ExitWorktree", hosttest.Args{"action": "remove", "discard_changes": true}),
		)
		for i, want := range []string{"delete " + work + "/a.txt", "updated", `"path":"` + work + "/a.txt", "[T3_BLOCKED]"} {
			if !strings.Contains(results[i], want) {
				t.Errorf("call %d: the model saw %q, want %q", i+1, results[i], want)
			}
		}
		if got, _ := os.ReadFile(work + "/a.txt"); string(got) != "new\n" {
			t.Errorf("the worktree's file holds %q", got)
		}
	})
}

// Doctor's knowledge of where each host looks for its settings is checked against the host.
func TestAStartInASubdirectoryIsGuardedOrDoctorFails(t *testing.T) {
	t.Parallel()
	for _, name := range hosttest.Names() {
		t.Run(name, func(t *testing.T) {
			hosttest.IsolateWithFiles(t, func(t *testing.T, binary string) {
				s, p := realProject(t, binary, name, tree{"sub/a.txt": "a"})
				runIn(t, p.Root, commitAll)
				p.files("connect", name)
				s.Dir = p.path("sub")
				guarded := strings.Contains(s.Run(hosttest.Shell("rm a.txt"))[0], "[T3_BLOCKED]")
				doctor := p.command("doctor")
				doctor.Dir = s.Dir
				out, err := doctor.CombinedOutput()
				if guarded != (name != "gemini") || guarded != (err == nil) {
					t.Errorf("guarded: %t, and doctor says (%v):\n%s", guarded, err, out)
				}
			})
		})
	}
}

func TestDoctorAsksCodexWhetherItTrustsTheHook(t *testing.T) {
	hosttest.IsolateWithFiles(t, func(t *testing.T, binary string) {
		s, p := realProject(t, binary, "codex", nil)
		p.files("connect", "codex")
		doctor := func() (string, error) {
			cmd := p.command("doctor")
			cmd.Env = append(cmd.Env, "PATH="+filepath.Dir(hosttest.Installed(t, hosttest.CodexBinary)))
			out, err := cmd.CombinedOutput()
			return string(out), err
		}
		if out, err := doctor(); err == nil || !strings.Contains(out, "does not load this project's hooks") {
			t.Errorf("in a folder that is not trusted (%v):\n%s", err, out)
		}
		s.Run() // which trusts the folder, but not the hook
		if out, err := doctor(); err == nil || !strings.Contains(out, "which you have not trusted") {
			t.Errorf("with a hook that is not trusted (%v):\n%s", err, out)
		}
	})
}

func TestCopilotIsGuardedByClaudeCodesHook(t *testing.T) {
	hosttest.IsolateWithFiles(t, func(t *testing.T, binary string) {
		s, p := realProject(t, binary, "copilot", tree{"a.txt": "old\n"})
		p.files("connect", "claude")
		results := s.Run(hosttest.Edit("a.txt", "old", "new"), hosttest.Shell("rm a.txt"))
		if got, _ := os.ReadFile(p.path("a.txt")); string(got) != "new\n" || !strings.Contains(results[1], "[T3_BLOCKED]") {
			t.Errorf("the file holds %q, and the model saw %q", got, results)
		}

		// With both hooks, a grant is spent only once.
		p.files("connect", "copilot")
		chain := hosttest.Shell("rm a.txt && echo finished")
		results = s.Run(chain, p.approveLatest(), chain)
		if _, err := os.Stat(p.path("a.txt")); err == nil {
			t.Errorf("the granted command did not run: %q", results)
		}
	})
}
