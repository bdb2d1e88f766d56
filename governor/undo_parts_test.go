package governor_test

import (
	"testing"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
)

// eachWayToDelete runs test after "data" was deleted by a request, and by a script under checkpoints.
func eachWayToDelete(t *testing.T, files tree, test func(w *world, req governor.Request)) {
	t.Run("approved", func(t *testing.T) {
		w := newWorld(t, files)
		test(w, w.approve(w.request(removeTree("data"))))
	})
	t.Run("observed", func(t *testing.T) {
		w := newWatchedWorld(t, files)
		test(w, w.only(w.session("r").sh("rm -r data"), "delete data"))
	})
}

// staysOf checks what the request and its run count as still in effect.
func (w *world) staysOf(undo governor.Undo, files int, bytes int64) {
	w.t.Helper()
	for _, stays := range [][]governor.Effect{undo.Stays, w.status(undo.ID).Stays} {
		var got governor.Effect
		for _, e := range stays {
			got.Files += e.Files
			got.Bytes += e.Bytes
		}
		if got.Files != files || got.Bytes != bytes {
			w.t.Fatalf("what stays is %+v, want %d files of %d bytes", stays, files, bytes)
		}
	}
	w.runCounts(files)
}

func (w *world) runCounts(files int) {
	w.t.Helper()
	runs, err := w.reviewer.Runs(ctx, governor.RunsOptions{})
	if w.check(err); len(runs) != 1 || runs[0].Deleted+runs[0].Moved != files {
		w.t.Fatalf("the runs are %+v, want one with %d files", runs, files)
	}
}

func TestBringingBackAllThatAFolderHeldUndoesItsDelete(t *testing.T) {
	files := tree{"data/d": "d\n"}
	eachWayToDelete(t, files, func(w *world, req governor.Request) {
		undo := w.undo(req.UndoToken, "data/d")
		w.holds(files)
		w.isNow(req.ID, governor.StatusUndone)
		w.staysOf(undo, 0, 0)
		w.undo(undo.UndoToken)
		w.holds(tree{})
		w.isSound()
	})
}

func TestWhatStaysOfADeletedFolderIsCountedWithoutWhatCameBack(t *testing.T) {
	eachWayToDelete(t, tree{"data/a": "1", "data/sub/b": "22", "data/sub/c": "4444"}, func(w *world, req governor.Request) {
		undo := w.undo(req.UndoToken, "data/sub/b")
		w.staysOf(undo, 2, 5)
		w.undo(undo.UndoToken)
		w.runCounts(3)
		w.staysOf(w.undo(req.UndoToken, "data/sub/b"), 2, 5)
		w.staysOf(w.undo(req.UndoToken, "data/sub/c"), 1, 1)
		w.write(tree{"data/sub/b": "edited", "data/new": "n"})
		w.staysOf(w.undo(req.UndoToken, "data/a"), 0, 0)
		w.isNow(req.ID, governor.StatusUndone)
		w.holds(tree{"data/a": "1", "data/sub/b": "edited", "data/sub/c": "4444", "data/new": "n"})
		w.isSound()
	})
}

func TestTheLastFileOfAFolderBringsBackNothingElse(t *testing.T) {
	eachWayToDelete(t, tree{"data/d": "d", "data/empty/": ""}, func(w *world, req governor.Request) {
		w.staysOf(w.undo(req.UndoToken, "data/d"), 0, 0)
		w.holds(tree{"data/d": "d"})
		w.undo(req.UndoToken)
		w.holds(tree{"data/d": "d", "data/empty/": ""})
	})
}

func TestTheLastFileOfAFolderJoinsANewFolderOfThatName(t *testing.T) {
	w := newWorld(t, tree{"data/d": "d"})
	token := w.do(removeTree("data"))
	w.write(tree{"data/new": "n"})
	w.staysOf(w.undo(token, "data/d"), 0, 0)
	w.holds(tree{"data/d": "d", "data/new": "n"})
}

func TestWhatStaysOfAMovedFolderIsCountedWithoutWhatCameBack(t *testing.T) {
	w := newWorld(t, tree{"data/a": "1", "data/b": "22"})
	w.staysOf(w.undo(w.do(move("data", "moved")), "data/a"), 1, 2)
}

func TestAFileThatOneRequestMovedAndEditedGoesBackWhole(t *testing.T) {
	start := tree{"d/a": "old", "d/b": "b", "other": "o"}
	for name, c := range map[string]struct {
		ops  []governor.Op
		last string
		want tree
	}{
		"moved, then edited": {[]governor.Op{move("d/a", "m"), overwrite("m", "new")}, "m", tree{"d/a": "old", "d/b": "b"}},
		"edited, then moved": {[]governor.Op{overwrite("d/a", "new"), move("d/a", "n"), move("n", "m")}, "m", tree{"d/a": "old", "d/b": "b"}},
		"in a moved folder":  {[]governor.Op{move("d", "e"), overwrite("e/a", "new")}, "e/a", tree{"d/a": "old", "e/b": "b"}},
	} {
		for _, only := range []string{"d/a", c.last} {
			t.Run(name+"/"+only, func(t *testing.T) {
				w := newWorld(t, start)
				token := w.do(append(c.ops, remove("other"))...)
				done := w.snapshot()
				redo := w.undo(token, only).UndoToken
				w.holds(c.want)
				w.undo(redo, only)
				filetest.Equal(t, "the root after the redo", w.snapshot(), done)
				w.rewinds(governor.RewindOptions{Only: []string{w.path(only)}}, token)
				w.holds(c.want)
			})
		}
	}
}

func TestUndoingAnEditedCopyLeavesItsSourceAlone(t *testing.T) {
	w := newWorld(t, tree{"a": "old"})
	w.undo(w.do(copyTo("a", "b"), overwrite("b", "new"), overwrite("a", "newer")), "b")
	w.holds(tree{"a": "newer"})
}
