//go:build linux || darwin

package main

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/creack/pty"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
)

// answer runs tidy on a terminal, types keys at its question, and returns what
// it prints after that.
func (w world) answer(keys string) string {
	w.Helper()
	cmd := w.command("root")
	terminal, err := pty.Start(cmd)
	filetest.Check(w, err)
	defer terminal.Close()
	screen := bufio.NewReader(terminal)
	var question string
	for !strings.HasSuffix(question, "[y/N]") {
		more, err := screen.ReadString(']')
		if question += more; err != nil {
			w.Fatalf("tidy did not ask:\n%s", question)
		}
	}
	w.find(question, "move a.png to Images/a.png")
	w.holds(filetest.Tree{"a.png": "1"})
	_, err = terminal.WriteString(keys)
	filetest.Check(w, err)
	rest, _ := io.ReadAll(screen) // Linux ends a terminal's output with an error
	if err := cmd.Wait(); err != nil {
		w.Fatalf("tidy: %v\n%s", err, rest)
	}
	return string(rest)
}

func TestYesRunsThePlan(t *testing.T) {
	w := newWorld(t, filetest.Tree{"a.png": "1"})
	out := w.answer("y\n")
	w.holds(filetest.Tree{"Images/a.png": "1"})
	w.undo(governor.Token(w.find(out, undoLine)))
	w.holds(filetest.Tree{"a.png": "1"})
}

func TestTheTotalsStandByTheQuestion(t *testing.T) {
	files := filetest.Tree{}
	for i := range 101 {
		files[fmt.Sprintf("a (%d).txt", i)] = "same"
	}
	w := newWorld(t, files)
	cmd := w.command("root")
	terminal, err := pty.Start(cmd)
	filetest.Check(t, err)
	defer terminal.Close()
	_, err = terminal.WriteString("n\n")
	filetest.Check(t, err)
	screen, _ := io.ReadAll(terminal) // Linux ends a terminal's output with an error
	filetest.Check(t, cmd.Wait())
	w.find(string(screen), `delete 100, move 1 .*\napprove\?`)
}

func TestEnterDenies(t *testing.T) {
	w := newWorld(t, filetest.Tree{"a.png": "1"})
	w.find(w.answer("\n"), "nothing was changed")
	w.holds(filetest.Tree{"a.png": "1"})
	denied, err := w.reviewer().List(t.Context(), governor.ListOptions{Statuses: []governor.Status{governor.StatusDenied}})
	if err != nil || len(denied) != 1 {
		t.Errorf("denied requests: %v, %v", denied, err)
	}
}

func TestNoAnswerLeavesThePlanParked(t *testing.T) {
	for name, keys := range map[string]string{"Ctrl-C": "\x03", "Ctrl-D": "\x04"} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, filetest.Tree{"a.png": "1"})
			out := w.answer(keys)
			w.holds(filetest.Tree{"a.png": "1"})
			w.approve(out)
			w.holds(filetest.Tree{"Images/a.png": "1"})
		})
	}
}
