package hook

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/filegov/filegov/internal/dev/filetest"
)

const commitAll = "git init -q && git add -A && git -c user.name=t -c user.email=t@example.com commit -qm start"

func TestLinkedWorktreesAreGovernedAsTheirProject(t *testing.T) {
	t.Parallel()
	p := newProcessProject(t, tree{"a": "a", "taxes/b": "b"}, "protect = ['taxes/**']\n")
	runIn(t, p.Root, commitAll+" && git worktree add -q ../beside && git worktree add -q trees/inside")
	beside := filepath.Join(filepath.Dir(p.Root), "beside")
	p.files("connect", "claude")

	for _, p.dir = range []string{beside, p.path("trees/inside")} {
		filetest.Write(t, p.dir, tree{"node_modules/x": "", "draft": "draft"})
		p.passes(p.shell("echo > a"))
		p.passes(p.shell("rm -r node_modules"))
		p.refused(p.shell("echo > taxes/b"), "code: protected")
		p.approve(p.blocked(p.shell("rm a")))
		if _, err := os.Stat(filepath.Join(p.dir, "a")); err == nil {
			t.Errorf("%s still has its file", p.dir)
		}
		exit, _ := json.Marshal(map[string]any{"cwd": p.dir, "tool_name": "ExitWorktree", "tool_input": map[string]any{"action": "remove", "discard_changes": true}})
		p.blocked(p.answer(p.command("hook", "claude"), string(exit)), "delete "+filepath.Join(p.dir, "draft"), "retry: yes")
	}

	p.dir = p.Root
	for _, c := range []struct {
		connect string
		want    int
	}{{"--relaxed", 3}, {"--remove", 1}} {
		p.files("connect", "claude", c.connect)
		if got := p.files("roots", "--json"); strings.Count(got, filepath.Dir(p.Root)) != c.want {
			t.Errorf("after %s, want %d roots, got %s", c.connect, c.want, got)
		}
	}
}
