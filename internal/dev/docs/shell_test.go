//go:build wall && linux

package docs

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/filegov/filegov/internal/dev/filetest"
)

// prelude stands in for what a person does at a terminal, and leaves out the
// commands that CI runs in steps of their own.
const prelude = `
set -uo pipefail
ip link set lo up
files() {
	case $1 in
	review) approve_one ;;
	serve) exec files "$@" ;;
	*) command files "$@" ;;
	esac
}
approve_one() {
	: >~/screen
	{ await '[y]' ~/screen; printf y; await 'waiting for' ~/screen; printf q; } | script -qefc "files review" ~/screen
}
await() { until grep -qF "$1" "$2"; do sleep 0.05; done; }
await_server() { until grep -q 'listening on' "$output"; do kill -0 $! || return; sleep 0.05; done; }
curl() { command curl --fail-with-body "$@"; }
go() { [[ $1 == test || $1 == install || $* == *internal/dev/bench* ]] || command go "$@"; }
.ci/run() { :; }
`

// A shell is a bash with its own home, its own processes, and no network but
// its own loopback. So pages can run side by side, even on the same port.
type shell struct {
	t      *testing.T
	home   string
	stdin  io.Writer
	stdout *bufio.Scanner
}

func newShell(t *testing.T) *shell {
	home := filetest.TempDir(t, "")
	goEnv, err := exec.Command("go", "env", "GOCACHE", "GOMODCACHE", "GOFLAGS", "CGO_ENABLED").Output()
	filetest.Check(t, err)
	settings := strings.Split(string(goEnv), "\n")

	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.Context()), 5*time.Minute)
	cmd := exec.CommandContext(ctx, "unshare", "--net", "--pid", "--fork", "--mount-proc", "--kill-child", "bash")
	cmd.Env = []string{
		"HOME=" + home, "PATH=" + filepath.Dir(filetest.Binary(t)) + ":" + os.Getenv("PATH"),
		"GOCACHE=" + settings[0], "GOMODCACHE=" + settings[1], "GOFLAGS=" + settings[2], "CGO_ENABLED=" + settings[3],
	}
	stdin, err := cmd.StdinPipe()
	filetest.Check(t, err)
	stdout, err := cmd.StdoutPipe()
	filetest.Check(t, err)
	filetest.Check(t, cmd.Start())
	t.Cleanup(func() {
		defer cancel()
		// At the end of its input bash exits, and takes its servers with it.
		_ = stdin.Close()
		_ = cmd.Wait()
	})
	s := &shell{t: t, home: home, stdin: stdin, stdout: bufio.NewScanner(stdout)}
	s.must(prelude)
	return s
}

// run returns what script prints, and whether all of its commands succeeded.
func (s *shell) run(script string) (output string, ok bool) {
	dir := s.t.TempDir()
	filetest.Write(s.t, dir, filetest.Tree{"script": "failed=no; trap failed=yes ERR\n" + script + "\n"})
	_, err := fmt.Fprintf(s.stdin, "output=%[1]q/output; source %[1]q/script </dev/null &>$output; echo $failed\n", dir)
	filetest.Check(s.t, err)
	answered := s.stdout.Scan()
	printed, err := os.ReadFile(dir + "/output")
	filetest.Check(s.t, err)
	if !answered {
		s.t.Fatalf("the shell ended in:\n%s\n%s", script, printed)
	}
	return strings.ReplaceAll(string(printed), s.home, "/home/user"), s.stdout.Text() == "no"
}

func (s *shell) must(script string) {
	if output, ok := s.run(script); !ok {
		s.t.Fatalf("a command failed in:\n%s\n%s", script, output)
	}
}
