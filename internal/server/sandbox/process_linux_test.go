//go:build wall

package sandbox_test

import (
	"bufio"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"

	"github.com/filegov/filegov/internal/dev/filetest"
)

const idle = "; while :; do sleep 0.05; done"

func TestTheStatusAndSignalsAreTheCommands(t *testing.T) {
	s := newSite(t, nil)
	for script, want := range map[string]int{"exit 1": 1, "exit 42": 42, "kill -TERM $$": 143} {
		if out, status := s.files(inside(script)...); status != want || strings.Contains(out, "files:") {
			t.Errorf("%s: status %d\n%s", script, status, out)
		}
	}
	for name, signal := range map[string]syscall.Signal{"INT": syscall.SIGINT, "TERM": syscall.SIGTERM, "QUIT": syscall.SIGQUIT} {
		// The request shows that the governor outlives the signal.
		cmd, _, _ := s.start("trap 'files request delete a && exit 9' " + name + "; echo ready" + idle)
		filetest.Check(t, cmd.Process.Signal(signal))
		if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 9 {
			t.Errorf("after %s: %v", name, err)
		}
	}
}

func TestTheCommandDiesWithItsParent(t *testing.T) {
	cmd, url, rest := newSite(t, nil).start("sleep 60 & echo $FILEGOV_URL; sleep 60; echo survived")
	defer os.RemoveAll(filepath.Dir(strings.TrimPrefix(url, "unix:")))
	filetest.Check(t, cmd.Process.Kill())
	if out, err := io.ReadAll(rest); err != nil || len(out) > 0 {
		t.Errorf("read %q, %v", out, err)
	}
	_ = cmd.Wait()
}

func TestATerminalWorksButCannotBeTypedInto(t *testing.T) {
	s := newSite(t, nil)
	self, err := os.Executable()
	filetest.Check(t, err)
	cmd := s.command("run", "--", self, "probe-terminal")
	terminal, err := pty.Start(cmd)
	filetest.Check(t, err)
	defer terminal.Close()
	if out, _ := io.ReadAll(terminal); cmd.Wait() != nil || !strings.Contains(string(out), "typing: operation not permitted") {
		t.Errorf("the probe printed %q", out)
	}

	cmd = s.command(inside("trap 'echo resized' WINCH; trap 'echo interrupted' INT; trap 'exit 9' TERM; echo ready >/dev/tty" + idle)...)
	terminal, err = pty.Start(cmd)
	filetest.Check(t, err)
	defer terminal.Close()
	screen := bufio.NewReader(terminal)
	expect := func(want string) {
		t.Helper()
		if line, err := screen.ReadString('\n'); !strings.Contains(line, want) {
			t.Fatalf("the screen shows %q (%v), want %q", line, err, want)
		}
	}
	expect("ready")
	filetest.Check(t, pty.Setsize(terminal, &pty.Winsize{Rows: 30, Cols: 100}))
	expect("resized")
	_, err = terminal.WriteString("\x03")
	filetest.Check(t, err)
	expect("interrupted")
	time.Sleep(200 * time.Millisecond) // for a second interrupt to show
	filetest.Check(t, cmd.Process.Signal(syscall.SIGTERM))
	rest, _ := io.ReadAll(screen)
	if err := cmd.Wait(); len(rest) > 0 || cmd.ProcessState.ExitCode() != 9 {
		t.Errorf("then the screen showed %q, and it ended with %v", rest, err)
	}
}

func TestWithoutASandboxNothingRuns(t *testing.T) {
	s := newSite(t, nil)
	s.env = append(s.env, "PATH="+s.UserHome)
	for _, says := range []string{"install the package bubblewrap", "could not start", "bwrap-userns-restrict from the package apparmor-profiles"} {
		if out, status := s.files("run", "--", "/bin/rm", "a"); status != 1 || !strings.Contains(out, says) || filetest.Read(t, s.Root)["a"] != "1" {
			t.Errorf("status %d, want 1 and %q\n%s", status, says, out)
		}
		filetest.Check(t, os.WriteFile(s.UserHome+"/bwrap", []byte("#!/bin/sh\nexit 1\n"), 0o755))
	}
}
