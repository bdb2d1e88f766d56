//go:build wall && hosts

package sandbox_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/internal/hook/host/hosttest"
)

func TestARealHostAsksFromInside(t *testing.T) {
	hosttest.Isolate(t, func(t *testing.T) {
		session := hosttest.New(t, "claude")
		s := &site{Place: filetest.Place{Root: session.Project, UserHome: session.Home, Home: filetest.TempDir(t, "/var/tmp")}, t: t}
		s.env = s.Env()
		filetest.Write(t, s.Root, filetest.Tree{"a": "1"})
		s.must("init", s.Root)
		s.must("connect", "claude")
		session.Env = []string{"FILEGOV_HOME=" + s.Home}
		session.Prefix = []string{filetest.Binary(t), "run", "--write", session.Home, "--"}

		var id string
		results := session.Run(
			hosttest.Shell("rm a"),
			hosttest.Shell("perl -e 'unlink \"a\" or die $!'"), // which the hook does not see into
			hosttest.MCP("request_delete", hosttest.Args{"path": "a"}),
			hosttest.Do(func(results []string) {
				if id = regexp.MustCompile(`P-[0-9a-f]{32}`).FindString(results[2]); id == "" || filetest.Read(t, s.Root)["a"] != "1" {
					t.Fatalf("before the approval the model saw %q", results)
				}
				s.must("approve", id)
			}),
			hosttest.Then(func([]string) hosttest.Step { return hosttest.MCP("request_status", hosttest.Args{"id": id}) }),
		)
		for i, want := range []string{"request_delete", "Read-only file system", `"pending"`, `"executed"`} {
			if !strings.Contains(results[i], want) {
				t.Errorf("step %d: the model saw %q, want %q", i+1, results[i], want)
			}
		}
		if _, ok := filetest.Read(t, s.Root)["a"]; ok {
			t.Error("the approval did not delete the file")
		}
	})
}
