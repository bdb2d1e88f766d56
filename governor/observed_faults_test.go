package governor_test

import (
	"context"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/internal/disk/fsys"
)

// A mishap is one call around which something goes wrong. The call destroys work that no checkpoint has yet.
type mishap struct {
	*session
	call   governor.Call
	before tree
	first  bool // the root has no checkpoint at all
	ran    bool
}

var mishaps = map[string]func(filetest.TB) *mishap{"first": firstMishap, "later": laterMishap}

func firstMishap(t filetest.TB) *mishap {
	w := newWorld(t, tree{"edited": "old", "dir/a": "a"})
	w.restart(func(o *governor.Options) { o.Checkpoint = o.Roots })
	s := w.session("r")
	return &mishap{session: s, call: s.newCall(), before: w.state(), first: true}
}

// laterMishap has a file that a person edited since the last checkpoint.
func laterMishap(t filetest.TB) *mishap {
	w := newWatchedWorld(t, tree{"edited": "old", "dir/a": "a"})
	w.write(tree{"edited": "a person's"})
	s := w.session("r")
	return &mishap{session: s, call: s.newCall(), before: w.state()}
}

// live reports the call, runs it if it may, and reports its end. Any of that may fail.
func (m *mishap) live() {
	if m.hook().Judge(ctx, m.call).Verdict != governor.VerdictPass {
		return
	}
	m.runCall()
	_, _ = m.hook().After(ctx, outcomeOf(m.call))
}

func (m *mishap) runCall() {
	m.ran = true
	_ = os.RemoveAll(m.path("dir"))
	_ = os.WriteFile(m.path("edited"), []byte("the agent's"), 0o644)
}

// isUndoable checks, as a new process, that the call was recorded just once and can be undone.
func (m *mishap) isUndoable() {
	m.t.Helper()
	m.restart()
	if m.first && !m.ran { // the agent tries again, on what the broken checkpoint left
		m.live()
		if !m.ran {
			m.t.Fatalf("the call is still blocked")
		}
	}
	m.checkpoint()
	if m.ran {
		m.undoRun()
		if undone := m.list(governor.StatusUndone); len(undone) != 1 {
			m.t.Fatalf("the call has %d records", len(undone))
		}
	}
	m.isIn(m.before)
	if !m.first {
		m.only(m.list(governor.StatusExecuted), "overwrite edited")
	}
	m.isSound()
}

// eachMishap calls try with a new mishap of each kind and 1, 2, 3… until it returns false.
func eachMishap(t *testing.T, try func(m *mishap, n int64) bool) {
	for name, newMishap := range mishaps {
		t.Run(name, func(t *testing.T) {
			untilDone(t, func(t filetest.TB, n int64) bool { return try(newMishap(t), n) })
		})
	}
}

func TestFaultsDuringACheckpointLeaveTheCallUndoable(t *testing.T) {
	inMemory(t)
	for _, name := range []string{"once", "from then on"} {
		t.Run(name, func(t *testing.T) {
			eachMishap(t, func(m *mishap, i int64) bool {
				if !thorough {
					i *= 7
				}
				reached := failing(faults[name], i, m.live)
				m.isUndoable()
				return reached
			})
		})
	}
}

func TestKilledHooksLeaveTheCallUndoable(t *testing.T) {
	inMemory(t)
	eachMishap(t, func(m *mishap, i int64) bool {
		if !thorough {
			i *= 5
		}
		out, err := m.child("hook", fmt.Sprint(i)).Output()
		m.ran = strings.Contains(string(out), "allowed")
		m.isUndoable()
		return err != nil
	})
}

// hookUntilKilled is a mishap in a child process, which is killed just before its nth change to the disk.
func hookUntilKilled(w *world, args []string) {
	w.restart(func(o *governor.Options) { o.Checkpoint = o.Roots })
	s := w.session("r")
	m := &mishap{session: s, call: s.newCall()}
	killAt(w, args[0])
	s.start(m.call)
	m.runCall()
	_, _ = os.Stdout.WriteString("allowed\n")
	s.end(m.call)
}

func TestObservedACallIsBlockedUntilItsCheckpointIsWhole(t *testing.T) {
	w := newWatchedWorld(t, nil)
	w.write(tree{"new": "not saved yet"})
	s := w.session("r")

	restore := fsys.Intercept(func(op, path string) error {
		if op == "write" && strings.Contains(path, "incoming") {
			return syscall.ENOSPC
		}
		return nil
	})
	j := s.hook().Judge(ctx, s.newCall())
	restore()
	if j.Verdict == governor.VerdictRefuse { // else the disk made a clone
		if e := w.failsWith(j.Refusal, governor.ErrFailed, "cannot checkpoint", "no space"); !strings.Contains(e.Hint, "free some space") {
			t.Fatalf("the hint is %q", e.Hint)
		}
	}

	late, cancel := context.WithTimeout(ctx, 0)
	defer cancel()
	w.failsWith(s.hook().Judge(late, s.newCall()).Refusal, governor.ErrBusy, "not finished yet")
	s.sh("rm new")
	s.undoRun()
	w.holds(tree{"new": "not saved yet"})
}

func TestObservedAFileThatKeptChangingIsSaidToHave(t *testing.T) {
	w := newWatchedWorld(t, nil)
	s := w.session("r")
	content := ""
	w.write(tree{"log": content})
	restore := fsys.Intercept(func(op, path string) error {
		if op != "stat" || path != w.path("log") {
			return nil
		}
		content += "line\n"
		return os.WriteFile(path, []byte(content), 0o644)
	})
	call := s.begin()
	restore()
	w.shell("rm log")
	req := w.only(s.end(call), "delete log")
	w.says(w.undo(req.UndoToken).Warnings, "unsteady", `"log"`)
}
