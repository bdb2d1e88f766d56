//go:build unix

package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/filegov/filegov/internal/dev/filetest"
)

// The outcomes of `files request`. A request that is "asked" shows a prompt, and runs once that is answered.
var exitOf = map[string]int{"pending": 0, "executed": 0, "asked": 0, "denied": 3}

func TestEveryStrategyWithAndWithoutTerminalAndJSON(t *testing.T) {
	t.Parallel()
	for _, tt := range []struct{ strategy, pipe, terminal, terminalJSON string }{
		{"park", "pending", "pending", "pending"},
		{"interactive", "pending", "asked", "asked"},
		{"approve", "executed", "executed", "executed"},
		{"deny", "denied", "denied", "denied"},
		{"auto", "denied", "asked", "denied"},
	} {
		for _, format := range []string{"--json=false", "--json", "--events-json"} {
			t.Run(tt.strategy+format, func(t *testing.T) {
				t.Parallel()
				s := newSite(t, filetest.Tree{"a": "", "b": ""}, "")
				cmd := s.command("request", "delete", "a", "--approval", tt.strategy, format)
				cmd.Stdin = strings.NewReader("y\n") // not a person
				if got := statusOf(t, cmd.Run()); got != exitOf[tt.pipe] {
					t.Errorf("in a pipe the exit status is %d", got)
				}
				want := tt.terminalJSON
				if format == "--json=false" {
					want = tt.terminal
				}
				c := s.console("request", "delete", "b", "--approval", tt.strategy, format)
				if want == "asked" {
					c.answer("y")
					want = "executed"
				}
				c.exits(exitOf[want])
				s.wantStatuses(tt.pipe + " " + want)
			})
		}
	}
}

func TestStrategyPrecedence(t *testing.T) {
	t.Parallel()
	setting := func(strategy string) string {
		if strategy == "" {
			return ""
		}
		return fmt.Sprintf("approval = %q\n", strategy)
	}
	for _, tt := range []struct {
		flags, env, project, config string
		exit                        int
		want                        string
	}{
		{"", "", "", "", 0, "pending"},
		{"", "", "", "approve", 0, "executed"},
		{"", "", "deny", "approve", 3, "denied"},
		{"", "", "park", "approve", 0, "pending"},
		{"", "approve", "deny", "deny", 0, "executed"},
		{"--approval park", "approve", "deny", "deny", 0, "pending"},
		{"--yes", "deny", "deny", "deny", 0, "executed"},
		{"--no-input", "approve", "", "approve", 3, "denied"},
		{"--yes --approval approve", "", "", "", 0, "executed"},
		{"--root sub", "", "deny", "approve", 3, "denied"},
		{"--yes --no-input", "", "", "", 2, ""},
		{"--yes --approval park", "", "", "", 2, ""},
		{"--no-input --approval approve", "", "", "", 2, ""},
		{"--approval always", "", "", "", 2, ""},
		{"", "always", "", "", 2, ""},
		{"", "", "approve", "", 2, ""},
	} {
		t.Run(fmt.Sprint(tt), func(t *testing.T) {
			t.Parallel()
			s := newSite(t, filetest.Tree{"sub/a": "", ".filegov.toml": setting(tt.project)}, setting(tt.config))
			cmd := withEnv(s.command(strings.Fields("request delete sub/a "+tt.flags)...), "FILEGOV_APPROVAL="+tt.env)
			if out, err := cmd.CombinedOutput(); statusOf(t, err) != tt.exit {
				t.Errorf("%v, want exit status %d:\n%s", err, tt.exit, out)
			}
			s.wantStatuses(tt.want)
		})
	}
}

func TestStrategyIsThatOfTheRootsTheRequestIsIn(t *testing.T) {
	t.Parallel()
	s := newSite(t, filetest.Tree{"a": "", "b": ""}, `approval = "approve"`)
	filetest.Write(t, s.Dir, filetest.Tree{"careful/.filegov.toml": `approval = "park"`, "careful/c": "", "careful/d": ""})
	s.output(nil, "init", "../careful")
	s.output(nil, "request", "delete", "a")
	s.output(nil, "request", "delete", "../careful/c")
	s.output(nil, "request", "move", "b", "../careful/")
	s.output(nil, "request", "delete", "../careful/d", "--root", "..")
	s.wantStatuses("executed pending pending pending")
}

func TestOnlyAParkedRequestNotifies(t *testing.T) {
	t.Parallel()
	s := newSite(t, filetest.Tree{"a": "", "b": "", "c": ""}, `notify = ["sh", "-c", 'echo "$0" >> "$HOME/told"']`)
	s.output(nil, "request", "delete", "a", "--yes")
	statusOf(t, s.command("request", "delete", "b", "--no-input").Run())
	s.output(nil, "request", "delete", "c", "--approval", "interactive") // there is no terminal, so it parks
	var told []byte
	for deadline := time.Now().Add(time.Minute); !strings.Contains(string(told), "delete c") && time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		told, _ = os.ReadFile(filepath.Join(s.UserHome, "told"))
	}
	if strings.Count(string(told), "\n") != 1 {
		t.Errorf("notified of:\n%s", told)
	}
}
