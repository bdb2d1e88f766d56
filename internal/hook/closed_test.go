package hook

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/internal/disk/flock"
)

const allowEdits = "[[rules]]\ndecision = 'allow'\nops = ['overwrite']\n"

func TestBadInputBlocks(t *testing.T) {
	t.Parallel()
	p := newProcessProject(t, tree{"a": "a"}, "")
	ls := p.event("Bash", input{"command": "ls"})
	for _, c := range []struct{ args, event, want string }{
		{"hook claude", "", "not one whole JSON object"},
		{"hook claude", ls[:len(ls)-5], "not one whole JSON object"},
		{"hook claude", p.event("Bash", input{}), `"command" is missing`},
		{"hook claude", p.event("Bash", input{"command": strings.Repeat("a", 10<<20)}), "code: too_large"},
		{"hook claude", p.event("Bash", input{"command": strings.Repeat("$(", 200_000)}), "code: too_large"},
		{"hook claude", p.event("Bash", input{"command": "files undo"}), "code: forbidden"},
		{"hook", ls, "unknown host"},
		{"hook emacs", ls, "unknown host"},
		{"hook claude codex", ls, "unexpected argument"},
		{"hook claude --bogus", ls, "--bogus"},
		{"--bogus hook claude", ls, "--bogus"},
		{"hook claude --help", ls, "command line is wrong"},
		{"hook claude --agent other", ls, "--agent"},
		{"hook claude --root", ls, "--root"},
		{"hook claude --root missing", ls, "does not exist"},
	} {
		p.refused(p.answer(p.command(strings.Fields(c.args)...), c.event), c.want)
	}
	filetest.Write(t, p.Home, tree{"config.toml": "rots = []"})
	p.refused(p.shell("ls"), "config.toml")

	gemini := p.command("hook", "gemini")
	if out, err := gemini.Output(); err != nil || !bytes.HasPrefix(out, []byte(`{"decision":"deny","reason":"[REFUSED] `)) {
		t.Errorf("Gemini CLI gets %s (%v)", out, err)
	}
}

// The cases run side by side, as each waits out the hook's timeout.
func TestWaitingBlocks(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ lock, command string }{
		"park":     {"state.lock", "rm a"},
		"grant":    {"state.lock", "rm a && ls"},
		"snapshot": {"work.lock", "echo > a"},
		"database": {"state.db", "rm a"},
		"event":    {},
	} {
		p := newProcessProject(t, tree{"a": "a", "b": "b"}, allowEdits)
		cmd := p.command("hook", "claude")
		want := "code: busy"
		if c.lock == "" {
			endless, open, err := os.Pipe()
			filetest.Check(t, err)
			defer open.Close()
			cmd.Stdin = endless
			want = "did not finish sending"
		} else {
			p.blocked(p.shell("rm b"))
			unlock, err := flock.New(filepath.Join(p.Home, c.lock)).Try(flock.Exclusive)
			filetest.Check(t, err)
			defer unlock()
			p.passes(p.shell("ls"))
		}
		message := make(chan string, 1)
		go func() { message <- p.answer(cmd, p.event("Bash", input{"command": c.command})) }()
		defer t.Run(name, func(t *testing.T) { (&project{t: t}).refused(<-message, want) })
	}
}

func TestAnEventMayTakeLongerThanALock(t *testing.T) {
	t.Parallel()
	p := newProcessProject(t, tree{"a": "a"}, "")
	slow, host := io.Pipe()
	event := p.event("Bash", input{"command": "ls"})
	time.AfterFunc(waitTimeout+time.Second/2, func() {
		_, err := io.WriteString(host, event)
		host.CloseWithError(err)
	})
	cmd := p.command("hook", "claude")
	cmd.Stdin = slow
	p.passes(p.answer(cmd, ""))
}

func TestOurOwnFaultsBlock(t *testing.T) {
	p := newProject(t, tree{}, "")
	for want, h := range map[string]Hook{
		"internal error: boom":          {Open: func(Visit) (Governor, error) { panic("boom") }},
		"before the host stops waiting": {timeLeft: time.Millisecond, Open: func(Visit) (Governor, error) { <-t.Context().Done(); return nil, os.ErrClosed }},
	} {
		p.refused(reason(t, h.Answer(t.Context(), "claude", strings.NewReader(p.event("Bash", input{"command": "ls"})))), want)
	}
}

func TestAPassCreatesNothing(t *testing.T) {
	t.Parallel()
	p := newProcessProject(t, tree{"a": "a"}, "")
	filetest.Write(t, p.UserHome, tree{".claude/plans/plan.md": "plan"})
	before := filetest.Snapshot(t, p.Dir)
	p.passes(p.shell("ls"))
	p.passes(p.shell("echo x > new && echo x >> a && rm ~/.claude/plans/plan.md"))
	p.passes(p.call("Write", input{"file_path": "new", "content": "x"}))
	p.passes(p.call("Read", input{"file_path": "a"}))
	filetest.Equal(t, "the disk", filetest.Snapshot(t, p.Dir), before)
}

func TestApprovalSettingsAreIgnored(t *testing.T) {
	t.Parallel()
	p := newProcessProject(t, tree{"a": "a"}, "approval = 'approve'")
	cmd := p.command("hook", "claude")
	cmd.Env = append(cmd.Env, "FILEGOV_APPROVAL=approve")
	p.blocked(p.answer(cmd, p.event("Bash", input{"command": "rm a"})))
	p.holds(tree{"a": "a"})
}

func TestWithAServerItPointsToTheTools(t *testing.T) {
	t.Parallel()
	p := newProcessProject(t, tree{"a": "a"}, "a broken config")
	before := filetest.Snapshot(t, p.Dir)
	remote := func(command string) string {
		cmd := p.command("hook", "claude")
		cmd.Env = []string{"FILEGOV_URL=unix:" + filepath.Join(p.Dir, "socket"), "FILEGOV_TOKEN=dummy"}
		return p.answer(cmd, p.event("Bash", input{"command": command}))
	}
	p.passes(remote("ls > new"))
	p.refused(remote("rm a"), "request_delete")
	p.refused(remote("sed -i d a"), "request_overwrite")
	p.refused(remote("git push --force"), "ask the user to run it")
	p.refused(remote("echo >> .env"), "code: protected")
	filetest.Equal(t, "the disk", filetest.Snapshot(t, p.Dir), before)
}
