package hook

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/filegov/filegov/internal/dev/filetest"
)

// BenchmarkProcess measures what a host waits for: the whole of `files hook`.
func BenchmarkProcess(b *testing.B) {
	for _, c := range []struct{ name, command, want string }{
		{"pass", "ls", ""}, {"block", "rm a", "[T3_BLOCKED]"}, {"snapshot", "echo > a", ""},
	} {
		b.Run(c.name, func(b *testing.B) {
			p := &project{Place: filetest.NewPlace(b, tree{"a": "a"}), binary: filetest.Binary(b)}
			filetest.Write(b, p.Home, tree{"config.toml": "roots = ['" + p.Root + "']\n" + allowEdits})
			for run := 0; b.Loop(); run++ {
				p.dir = p.Root
				p.session = fmt.Sprint(run) // so that each block is a new request
				cmd := exec.CommandContext(b.Context(), p.binary, "hook", "claude")
				cmd.Env = p.Env()
				cmd.Stdin = strings.NewReader(p.event("Bash", input{"command": c.command}))
				if out, err := cmd.Output(); err != nil || !strings.Contains(string(out), c.want) || c.want == "" && len(out) > 0 {
					b.Fatalf("%v: %s", err, out)
				}
			}
		})
	}
}
