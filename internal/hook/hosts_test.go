//go:build hosts

package hook

import (
	"encoding/json"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/internal/hook/host/hosttest"
)

func TestRealHosts(t *testing.T) {
	t.Parallel()
	for _, name := range hosttest.Names() {
		t.Run(name, func(t *testing.T) {
			hosttest.IsolateWithFiles(t, func(t *testing.T, binary string) { driveHost(t, binary, name) })
		})
	}
}

// approveLatest has the person approve the request that the model last heard of.
func (p *project) approveLatest() hosttest.Step {
	return hosttest.Do(func(results []string) {
		p.files("approve", regexp.MustCompile(`P-[0-9a-f]{32}`).FindString(results[len(results)-1]))
	})
}

func driveHost(t *testing.T, binary, name string) {
	s, p := realProject(t, binary, name, tree{"a.txt": "old\n", "b.txt": "b\n", "clean.sh": "rm a.txt\n"})
	// expect checks what the model last saw, and the content of a.txt ("" if it is gone).
	expect := func(saw, content string) hosttest.Step {
		return hosttest.Do(func(results []string) {
			got, _ := os.ReadFile(p.path("a.txt"))
			if last := results[len(results)-1]; !strings.Contains(last, saw) || string(got) != content {
				t.Fatalf("call %d: the model saw %q and a.txt holds %q; want %q and %q", len(results), last, got, saw, content)
			}
		})
	}
	approve := p.approveLatest()
	undo := hosttest.Do(func([]string) { p.files("undo") })
	sed := hosttest.Shell("sed -i s/old/new/ a.txt && rm b.txt && echo finished")

	p.files("connect", name)
	s.Run(
		hosttest.Shell("rm a.txt"), expect("[T3_BLOCKED]", "old\n"),
		approve, expect("retry: no", ""),
		undo, expect("", "old\n"),

		sed, expect("retry: yes", "old\n"),
		approve, sed, expect("finished", "new\n"),
		undo, expect("", "old\n"),

		hosttest.Edit("a.txt", "old", "edited"), expect("", "edited\n"),
		undo, expect("", "old\n"),

		hosttest.MCP("request_delete", hosttest.Args{"path": "a.txt"}), expect("pending", "old\n"),
		approve, expect("", ""),
		undo, hosttest.Shell("files undo"), expect("[REFUSED]", "old\n"),

		hosttest.Shell("sh clean.sh"), expect("", ""),
	)
	const notice = "without asking; to take it back: files undo U-"
	if !strings.Contains(s.LastRequest(), notice) {
		t.Error("the model is not told of the script's delete")
	}
	if name != "codex" && !strings.Contains(strings.Join(strings.Fields(s.Shown()), " "), notice) { // codex exec shows no message of a hook's
		t.Errorf("the person is not told of the script's delete:\n%s", s.Shown())
	}
	p.files("undo")
	p.has("a.txt", "old\n")

	// One run holds a session's scripts and the requests that it makes with our tools.
	s.Run(hosttest.MCP("request_delete", hosttest.Args{"path": "b.txt"}), approve, hosttest.Shell("sh clean.sh"))
	var latest []struct{ Run string }
	filetest.Check(t, json.Unmarshal([]byte(p.files("runs", "--limit", "1", "--json")), &latest))
	p.files("undo", "--run", latest[0].Run)
	p.has("a.txt", "old\n")
	p.has("b.txt", "b\n")

	if name == "codex" {
		// The hook leaves the first two to a second event, which Codex must send.
		const deletion = "apply_patch <<'E'\n*** Begin Patch\n*** Delete File: a.txt\n*** End Patch\nE"
		s.Run(
			hosttest.Shell(deletion), expect("retry: no", "old\n"),
			hosttest.Shell("cd . && "+deletion), expect("retry: no", "old\n"),
			hosttest.Shell("ls && "+deletion), expect("retry: yes", "old\n"),
		)
	}
	p.files("connect", name, "--remove")
	filetest.Check(t, os.RemoveAll(p.path(".opencode"))) // opencode leaves files of its own there
	p.holds(tree{"a.txt": "old\n", "b.txt": "b\n", "clean.sh": "rm a.txt\n"})
}
