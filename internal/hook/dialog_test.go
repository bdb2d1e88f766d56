//go:build hosts

package hook

import (
	"strings"
	"testing"

	"github.com/filegov/filegov/internal/hook/host/hosttest"
)

func TestClaudeCodeAsksThePerson(t *testing.T) {
	hosttest.IsolateWithFiles(t, func(t *testing.T, binary string) {
		s, p := realProject(t, binary, "claude", tree{"a.txt": "old\n"})
		p.files("connect", "claude", "--ask-in-host")
		rm := hosttest.Shell("rm a.txt")
		if got := s.Run(rm)[0]; !strings.Contains(got, "[T3_BLOCKED]") {
			t.Errorf("with nobody to ask, the model saw %q", got)
		}

		const enter, escape = "\r", "\x1b"
		prompt := []string{"delete " + p.path("a.txt"), "Do you want to proceed?"}
		audited := func(want bool) {
			if log := p.files("log", "--json"); strings.Contains(log, "(host dialog)") != want {
				t.Errorf("want an approval: %t, in:\n%s", want, log)
			}
		}
		s.Terminal = true
		s.Run(
			hosttest.Answer(rm, prompt, escape, "go on", enter),
			hosttest.Do(func([]string) {
				p.has("a.txt", "old\n")
				audited(false)
			}),
			hosttest.Answer(rm, prompt, enter),
		)
		p.has("a.txt", "")
		audited(true)
		p.files("undo")
		p.has("a.txt", "old\n")
	})
}
