package terminal

import (
	"io"
	"testing"
	"time"

	"github.com/creack/pty"

	"github.com/filegov/filegov/internal/cli/render"
	"github.com/filegov/filegov/internal/dev/filetest"
)

func TestTheTerminalIsReadOnlyDuringAQuestion(t *testing.T) {
	t.Parallel()
	master, tty, err := pty.Open()
	if err != nil {
		t.Skipf("no pseudo-terminal: %v", err)
	}
	defer master.Close()
	defer tty.Close()
	_, err = newKeyboard(tty, render.New(io.Discard)).askUntil(t.Context(), "", "q", func() (bool, error) { return true, nil })
	filetest.Check(t, err)
	_, err = master.WriteString("for the shell\n")
	filetest.Check(t, err)
	time.Sleep(quietTime)
	if !hasInput(tty, 10*time.Second) {
		t.Error("the keyboard took a line that was typed after its question")
	}
}
