//go:build wall && hosts

package sandbox_test

import (
	"maps"
	"os/exec"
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
				id = regexp.MustCompile(`P-[0-9a-f]{32}`).FindString(results[2])
				if id == "" || filetest.Read(t, s.Root)["a"] != "1" {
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

func TestARealHostBuildsFormatsAndCommitsInside(t *testing.T) {
	goRoot, err := exec.Command("go", "env", "GOROOT").Output()
	filetest.Check(t, err)
	goBin := strings.TrimSpace(string(goRoot)) + "/bin/"
	hosttest.Isolate(t, func(t *testing.T) {
		session := hosttest.New(t, "claude")
		s := &site{Place: filetest.Place{Root: session.Project, UserHome: session.Home, Home: filetest.TempDir(t, "/var/tmp")}, t: t}
		s.env = s.Env()
		filetest.Write(t, s.Root, filetest.Tree{
			"go.mod": "module m\n", "m.go": "package m\nvar  X=1\n", "notes": "mine", "old": "mine", "tidy.sh": "rm old",
		})
		s.git("init", "-q")
		s.git("commit", "-qm", "first", "--allow-empty")
		s.must("connect", "claude", "--relaxed")
		before := filetest.Read(t, s.Root)
		session.Env = []string{"FILEGOV_HOME=" + s.Home}
		session.Prefix = []string{filetest.Binary(t), "run", "--edit", "--run", "work", "--write", session.Home, "--"}

		results := session.Run(
			hosttest.Shell(goBin+"go build -o m.a . && echo built"),
			hosttest.Shell(goBin+"gofmt -l -w ."),
			hosttest.Shell("git add m.go && git -c user.name=test -c user.email=test@example.com commit -m formatted"),
			hosttest.Shell("rm notes"),
			hosttest.Shell("sh tidy.sh"),
		)
		for i, want := range []string{"built", "m.go", "formatted", "[T3_BLOCKED]"} {
			if !strings.Contains(results[i], want) {
				t.Errorf("step %d: the model saw %q, want %q", i+1, results[i], want)
			}
		}
		after := filetest.Read(t, s.Root)
		if after["m.go"] != "package m\n\nvar X = 1\n" || after["m.a"] == "" || after["notes"] == "" || after["old"] != "" {
			t.Errorf("the root holds %.40q", after)
		}
		if log := s.must("approvals", "--all", "--json"); !strings.Contains(log, "sh tidy.sh") || !strings.Contains(log, "unasked") {
			t.Errorf("the script's call was not recorded by itself:\n%s", log)
		}
		if out := s.must("undo", "--run", "work"); !strings.Contains(out, "HEAD") {
			t.Errorf("the undo does not speak of the commit:\n%s", out)
		}
		after = filetest.Read(t, s.Root)
		for _, tree := range []filetest.Tree{before, after} {
			maps.DeleteFunc(tree, func(name, _ string) bool { return strings.HasPrefix(name, ".git/") })
		}
		filetest.Equal(t, "the root", after, before)
	})
}
