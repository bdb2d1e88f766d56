//go:build clients

package server

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/filegov/filegov/internal/dev/filetest"
)

func TestTheExampleAgentsAskAndHearBack(t *testing.T) {
	for example, runner := range map[string]string{"agent.mts": "../../.ci/npm/node_modules/.bin/tsx", "agent.py": "python3"} {
		t.Run(example, func(t *testing.T) {
			f := newFixture(t, filetest.Tree{"a": "1", ".env": "2"})
			command := func(path string) *exec.Cmd {
				cmd := exec.CommandContext(t.Context(), runner, "../../docs/examples/"+example, path)
				cmd.Env = append(f.Env(), "TMPDIR="+f.UserHome, "FILEGOV_URL="+f.url, "FILEGOV_TOKEN="+f.agent)
				return cmd
			}
			if out, err := command(".env").CombinedOutput(); err == nil || !strings.Contains(string(out), "protected: ") {
				t.Errorf("a refusal: %v\n%s", err, out)
			}

			cmd := command("a")
			cmd.Stderr = os.Stderr
			out, err := cmd.StdoutPipe()
			filetest.Check(t, err)
			filetest.Check(t, cmd.Start())
			lines := bufio.NewReader(out)
			id, err := lines.ReadString('\n')
			filetest.Check(t, err)
			req := f.want(200, f.reviewer, "GET /v1/requests/"+strings.TrimSpace(id), "")
			f.want(200, f.reviewer, req.route("POST", "/approve"), req.approval())
			rest, _ := io.ReadAll(lines)
			if err := cmd.Wait(); err != nil || strings.TrimSpace(string(rest)) != "executed" {
				t.Errorf("it ended with %q, %v", rest, err)
			}
			f.wantTree(filetest.Tree{".env": "2"})
		})
	}
}
