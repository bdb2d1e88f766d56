package governor_test

import (
	"os"
	"strings"
	"testing"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
)

// renameRoot renames the root behind filegov's back, and returns its old path.
func (w *world) renameRoot() (old string) {
	old = w.root
	w.root = w.outside + "/store [1]"
	w.check(os.Rename(old, w.root))
	w.reopen(func(o *governor.Options) { o.Roots = []string{w.root} })
	return old
}

func TestAMovedRootKeepsItsHistoryAndRequests(t *testing.T) {
	w := newWorld(t, tree{"a": "a", "b": "b", "dir/c": "c", "doc": "old"})
	start := w.snapshot()
	deleted := w.do(remove("a"), removeTree("dir"))
	moved := w.do(move("b", "new/b"))
	waiting := w.request(overwrite("doc", "new"))
	old := w.renameRoot()

	_, undoErr := w.reviewer.Undo(ctx, moved, governor.UndoOptions{Force: true})
	_, approveErr := w.reviewer.Approve(ctx, waiting.ID, governor.ApproveOptions{})
	for _, err := range []error{undoErr, approveErr} {
		if e := w.failsWith(err, governor.ErrConflict, old); !strings.Contains(e.Hint, "files roots move "+old) {
			t.Fatalf("the hint is %q", e.Hint)
		}
	}
	var hints string
	for _, f := range w.g.Doctor(ctx, governor.DoctorOptions{}) {
		hints += f.Hint
	}
	if !strings.Contains(hints, "files roots move "+old) {
		t.Fatalf("doctor's hints are %q", hints)
	}

	for _, want := range []int{3, 0} {
		if n, err := w.g.MoveRoot(ctx, old, w.root); n != want || err != nil {
			t.Fatalf("moved %d requests, want %d: %v", n, want, err)
		}
	}
	for path, content := range filetest.Read(t, w.opts.Home+"/trash") {
		if strings.Contains(content, old) {
			t.Errorf("%s still names the old root:\n%s", path, content)
		}
	}
	w.undo(w.approve(waiting).UndoToken)
	w.undo(moved)
	w.undo(deleted)
	w.isAsIt(start)
	w.isSound()
}

func TestARootThatHasNotMovedKeepsItsHistory(t *testing.T) {
	w := newWorld(t, tree{"a": "a", "inner/b": "b"})
	token := w.do(remove("a"))
	filetest.Write(t, w.outside, tree{"other/x": "x"})
	for to, want := range map[string]error{
		w.outside + "/other":   governor.ErrExists,
		w.outside + "/missing": governor.ErrMissing,
		w.path("inner"):        governor.ErrInvalid,
		"relative":             governor.ErrInvalid,
	} {
		_, err := w.g.MoveRoot(ctx, w.root, to)
		w.failsWith(err, want)
	}
	w.undo(token)
}

func TestFaultsWhileARootMoves(t *testing.T) {
	inMemory(t)
	untilDone(t, func(t filetest.TB, n int64) bool {
		w := newWorld(t, tree{"a": "a", "b": "b"})
		tokens := []governor.Token{w.do(remove("a")), w.do(move("b", "c"))}
		old := w.renameRoot()
		reached := failing(faults["from then on"], n, func() { _, _ = w.g.MoveRoot(ctx, old, w.root) })
		_, err := w.g.MoveRoot(ctx, old, w.root)
		w.check(err)
		for _, token := range tokens {
			w.undo(token)
		}
		w.holds(tree{"a": "a", "b": "b"})
		return reached
	})
}
