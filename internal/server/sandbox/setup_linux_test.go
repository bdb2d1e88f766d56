//go:build wall

package sandbox_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/filegov/filegov/internal/dev/filetest"
)

// TestMain lets the test binary make the calls that a shell has no command for.
func TestMain(m *testing.M) {
	switch os.Args[len(os.Args)-1] {
	case "probe-terminal":
		fmt.Println("typing:", unix.IoctlSetPointerInt(0, unix.TIOCSTI, 'x'))
	case "probe-socket":
		_, err := net.Dial("unix", os.Args[1])
		fmt.Println("connected:", err == nil)
	default:
		defer filetest.RemoveBinary()
		m.Run()
	}
}

// A site is a place with a saved root, and the user who owns it.
type site struct {
	filetest.Place
	t    *testing.T
	env  []string
	user *syscall.Credential // nil for whoever runs the test
}

func newSite(t *testing.T, user *syscall.Credential) *site {
	s := &site{Place: filetest.NewPlace(t, filetest.Tree{"a": "1", "b": "2"}), t: t, user: user}
	s.env = append(s.Env(), "LC_ALL=C", "PATH="+filepath.Dir(filetest.Binary(t))+":/usr/bin:/bin")
	if user != nil {
		filetest.Check(t, filepath.WalkDir(s.Dir, func(path string, _ fs.DirEntry, _ error) error { return os.Lchown(path, int(user.Uid), int(user.Gid)) }))
	}
	s.must("init", s.Root)
	return s
}

func (s *site) command(args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(s.t.Context(), time.Minute)
	s.t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, filetest.Binary(s.t), args...)
	cmd.Dir = s.Root
	cmd.Env = s.env
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: s.user, Setsid: true}
	return cmd
}

// files returns what the command printed, and its exit status.
func (s *site) files(args ...string) (string, int) {
	cmd := s.command(args...)
	out, _ := cmd.CombinedOutput()
	return string(out), cmd.ProcessState.ExitCode()
}

func (s *site) must(args ...string) string {
	s.t.Helper()
	out, status := s.files(args...)
	if status != 0 {
		s.t.Fatalf("files %q: status %d\n%s", args, status, out)
	}
	return out
}

func inside(script string, flags ...string) []string {
	return append(append([]string{"run"}, flags...), "--", "sh", "-c", script)
}

// start runs a script inside, and returns once it has printed a line.
func (s *site) start(script string) (cmd *exec.Cmd, line string, rest io.Reader) {
	cmd = s.command(inside(script)...)
	pipe, err := cmd.StdoutPipe()
	filetest.Check(s.t, err)
	filetest.Check(s.t, cmd.Start())
	out := bufio.NewReader(pipe)
	line, err = out.ReadString('\n')
	filetest.Check(s.t, err)
	return cmd, strings.TrimSpace(line), out
}
