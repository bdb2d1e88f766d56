//go:build release && linux

package release

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/filegov/filegov/internal/dev/filetest"
)

const tag = "v0.1.0"

// A checkout is a copy of the working tree, committed and tagged.
type checkout struct {
	*testing.T
	dir, commit string
	env         []string
}

func newCheckout(t *testing.T) checkout {
	// Building as the release does lets every test share its compiled packages.
	c := checkout{T: t, dir: t.TempDir(), env: append(os.Environ(), "GOFLAGS=-trimpath", "CGO_ENABLED=0", "GOWORK=off")}
	for name := range strings.SplitSeq(run(t, "../../..", nil, "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"), "\x00") {
		content, err := os.ReadFile(filepath.Join("../../..", name))
		if name != "" && !errors.Is(err, fs.ErrNotExist) {
			filetest.Check(t, err)
			filetest.Write(t, c.dir, filetest.Tree{name: string(content)})
		}
	}
	c.env = append(c.env, "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_ALLOW_PROTOCOL=file")
	c.run("git", "init", "-q")
	c.run("git", "add", ".")
	c.run("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-qm", "Release")
	c.run("git", "tag", tag)
	c.commit = c.run("git", "rev-parse", "HEAD")
	return c
}

func (c checkout) run(argv ...string) string {
	c.Helper()
	return run(c.T, c.dir, c.env, argv...)
}

func run(t *testing.T, dir string, env []string, argv ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), argv[0], argv[1:]...)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, env, &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, out, &stderr)
	}
	return strings.TrimSpace(string(out))
}

// A build is what `files version` says of itself.
type build struct {
	Version, Commit string
	Modified        bool
}

// works checks that an installed files is the build that it should be, and
// that it requests, approves and undoes far from any checkout.
func works(t *testing.T, binary string, want build) {
	t.Helper()
	start := filetest.Tree{"old/a.txt": "a", "b.txt": "b"}
	p := filetest.NewPlace(t, start)
	var reply struct {
		build
		Platform, ID string
		Token        string `json:"undo_token"`
	}
	files := func(args ...string) {
		t.Helper()
		out := run(t, p.Root, p.Env(), append([]string{binary, "--json"}, args...)...)
		filetest.Check(t, json.Unmarshal([]byte(out), &reply))
	}
	if files("version"); reply.build != want || reply.Platform != "linux/"+runtime.GOARCH {
		t.Errorf("files version says %+v on %s, want %+v", reply.build, reply.Platform, want)
	}
	run(t, p.Root, p.Env(), binary, "init")
	files("request", "delete", "-r", "old")
	filetest.Equal(t, "parked", filetest.Read(t, p.Root), start)
	files("approve", reply.ID)
	filetest.Equal(t, "approved", filetest.Read(t, p.Root), filetest.Tree{"b.txt": "b"})
	files("undo", reply.Token)
	filetest.Equal(t, "undone", filetest.Read(t, p.Root), start)
}
