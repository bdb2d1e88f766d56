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

// A mishap is one call around which something goes wrong. A person has edited a
// file since the last checkpoint, and the call destroys that edit.
type mishap struct {
	*session
	call   governor.Call
	before tree
	ran    bool
}

func newMishap(t filetest.TB) *mishap {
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
	m.checkpoint()
	if m.ran {
		m.undoRun()
		if undone := m.list(governor.StatusUndone); len(undone) != 1 {
			m.t.Fatalf("the call has %d records", len(undone))
		}
	}
	m.isIn(m.before)
	m.only(m.list(governor.StatusExecuted), "overwrite edited")
	m.isSound()
}

func TestFaultsDuringACheckpointLeaveTheCallUndoable(t *testing.T) {
	inMemory(t)
	for _, name := range []string{"once", "from then on"} {
		untilDone(t, func(t filetest.TB, i int64) bool {
			if !thorough {
				i *= 7
			}
			m := newMishap(t)
			reached := failing(faults[name], i, m.live)
			m.isUndoable()
			return reached
		})
	}
}

func TestFaultsDuringAFirstCheckpointLeaveTheCallUndoable(t *testing.T) {
	inMemory(t)
	untilDone(t, func(t filetest.TB, i int64) bool {
		if !thorough {
			i *= 5
		}
		w := newWorld(t, tree{"edited": "old", "dir/a": "a"})
		w.restart(func(o *governor.Options) { o.Checkpoint = o.Roots })
		s := w.session("r")
		m := &mishap{session: s, call: s.newCall(), before: w.state()}
		reached := failing(faults["from then on"], i, func() {
			if m.hook().Judge(ctx, m.call).Verdict == governor.VerdictPass {
				m.runCall()
			}
		})
		m.restart()
		if !m.ran { // the agent tries again
			m.live()
		}
		m.undoRun()
		m.isIn(m.before)
		m.isSound()
		return reached
	})
}

func TestKilledHooksLeaveTheCallUndoable(t *testing.T) {
	inMemory(t)
	untilDone(t, func(t filetest.TB, i int64) bool {
		if !thorough {
			i *= 5
		}
		m := newMishap(t)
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
