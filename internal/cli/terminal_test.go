//go:build unix

package cli

import (
	"errors"
	"os"
	"os/exec"
	"reflect"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"golang.org/x/term"

	"github.com/filegov/filegov/internal/dev/filetest"
)

const question = "[?] help > "

// A console is a command running on a pseudo-terminal.
type console struct {
	t           *testing.T
	cmd         *exec.Cmd
	master, tty *os.File
	before      *term.State

	mu     sync.Mutex
	screen string
	read   int // how much of screen expect has passed
}

// onTerminal starts cmd with a terminal of 80 columns for each stream that it does not have yet.
func onTerminal(t *testing.T, cmd *exec.Cmd) *console {
	t.Helper()
	master, tty, err := pty.Open()
	if err != nil {
		t.Skipf("no pseudo-terminal: %v", err)
	}
	c := &console{t: t, cmd: cmd, master: master, tty: tty}
	t.Cleanup(func() { tty.Close(); master.Close() })
	filetest.Check(t, pty.Setsize(master, &pty.Winsize{Cols: 80, Rows: 24}))
	c.before, err = term.GetState(int(tty.Fd()))
	filetest.Check(t, err)
	if cmd.Stdin == nil {
		cmd.Stdin = tty
	}
	cmd.Stdout, cmd.Stderr = tty, tty
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true, Ctty: 2}
	filetest.Check(t, cmd.Start())
	go func() {
		buf := make([]byte, 32<<10)
		for {
			n, err := master.Read(buf)
			c.mu.Lock()
			c.screen += string(buf[:n])
			c.mu.Unlock()
			if err != nil {
				return
			}
		}
	}()
	return c
}

func (s site) console(args ...string) *console {
	s.t.Helper()
	return onTerminal(s.t, withEnv(s.command(args...), "NO_COLOR=1", "PAGER=cat"))
}

func withEnv(cmd *exec.Cmd, env ...string) *exec.Cmd {
	cmd.Env = append(cmd.Env, env...)
	return cmd
}

// expect waits for text, and returns what was printed since the last call, up to its end.
func (c *console) expect(text string) string {
	c.t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(2 * time.Millisecond) {
		c.mu.Lock()
		rest := c.screen[c.read:]
		c.mu.Unlock()
		if i := strings.Index(rest, text); i >= 0 {
			c.read += i + len(text)
			return rest[:i+len(text)]
		} else if time.Now().After(deadline) {
			c.t.Fatalf("never saw %q in:\n%s", text, rest)
		}
	}
}

func (c *console) press(keys string) {
	c.t.Helper()
	_, err := c.master.WriteString(keys)
	filetest.Check(c.t, err)
}

func (c *console) answer(keys string) (shown string) {
	c.t.Helper()
	shown = c.expect(question)
	c.press(keys)
	return shown
}

// exits waits for the command, which must leave the terminal as it found it.
func (c *console) exits(want int) {
	c.t.Helper()
	if got := statusOf(c.t, c.cmd.Wait()); got != want {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.t.Fatalf("exit status %d, want %d:\n%s", got, want, c.screen)
	}
	if after, err := term.GetState(int(c.tty.Fd())); err == nil && !reflect.DeepEqual(after, c.before) {
		c.t.Fatalf("the terminal was left as %v, not %v", after, c.before)
	}
}

func statusOf(t *testing.T, err error) int {
	t.Helper()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	filetest.Check(t, err)
	return 0
}

func wantText(t *testing.T, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in:\n%s", want, got)
		}
	}
}
