package governor_test

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
)

func TestUndoNeverDestroysLaterWork(t *testing.T) {
	for name, c := range map[string]struct {
		op    governor.Op
		later tree
	}{
		"deleted, then created anew":      {remove("n.txt"), tree{"n.txt": "newer"}},
		"overwritten, then edited":        {overwrite("n.txt", "agent"), tree{"n.txt": "human"}},
		"created, then edited":            {overwrite("new.txt", "agent"), tree{"new.txt": "human"}},
		"moved, and its old name reused":  {move("n.txt", "m.txt"), tree{"n.txt": "newer"}},
		"a tree deleted, then made again": {removeTree("dir"), tree{"dir/other": "newer"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, tree{"n.txt": "first", "dir/a": "a"})
			token := w.do(c.op)
			w.write(c.later)
			later := w.snapshot()
			_, err := w.reviewer.Undo(ctx, token, governor.UndoOptions{})
			w.failsWith(err, governor.ErrConflict)
			w.isAsIt(later)

			forced, err := w.reviewer.Undo(ctx, token, governor.UndoOptions{Force: true})
			w.check(err)
			w.holds(tree{"n.txt": "first", "dir/a": "a"})
			w.undo(forced.UndoToken)
			w.isAsIt(later)
		})
	}
}

func TestUndoListsEveryConflictAndKeepsTheTokenGood(t *testing.T) {
	w := newWorld(t, tree{"a": "a", "b": "b", "c": "c", "dir/d": "d"})
	token := w.do(remove("a"), move("b", "b2"), remove("c"), remove("dir/d"))
	w.check(os.Rename(w.path("b2"), w.path("a")))
	w.check(os.Remove(w.path("dir")))
	w.write(tree{"dir": "now a file"})
	_, err := w.reviewer.Undo(ctx, token, governor.UndoOptions{})
	if e := w.failsWith(err, governor.ErrConflict, `/a" exists`, `/b2" is no longer there`, `/dir" exists`); len(e.Problems) != 3 {
		t.Fatalf("the problems are %+v", e.Problems)
	}
	w.check(os.Rename(w.path("a"), w.path("b2")))
	w.check(os.Remove(w.path("dir")))
	w.undo(token)
	w.holds(tree{"a": "a", "b": "b", "c": "c", "dir/d": "d"})
}

func TestRedoNeverDestroysLaterWorkEither(t *testing.T) {
	w := newWorld(t, tree{"dir/a": "a"})
	redo := w.undo(w.do(removeTree("dir"))).UndoToken
	w.write(tree{"dir/b": "since the undo"})
	_, err := w.reviewer.Undo(ctx, redo, governor.UndoOptions{})
	w.failsWith(err, governor.ErrConflict, "changed since")
}

func TestAMovedFileThatWasEditedJustMovesBack(t *testing.T) {
	w := newWorld(t, tree{"a": "a", "dir/b": "b"})
	token := w.do(move("a", "new/a"), move("dir", "new/dir"))
	w.write(tree{"new/a": "edited", "new/dir/c": "added"})
	w.undo(token)
	w.holds(tree{"a": "edited", "dir/b": "b", "dir/c": "added"})
}

func TestUndoFailsIfTheTrashedCopyIsGone(t *testing.T) {
	w := newWorld(t, tree{"a": "old"})
	token := w.do(overwrite("a", "new"))
	kept := w.trash()[0]
	for _, gone := range []string{kept.Items[0].KeptAt, kept.Slot} {
		w.check(os.RemoveAll(gone))
		_, err := w.reviewer.Undo(ctx, token, governor.UndoOptions{Force: true})
		w.failsWith(err, governor.ErrDamaged, "missing")
		w.holds(tree{"a": "new"})
		if findings := w.unsound(governor.DoctorOptions{}); gone != kept.Slot && !strings.Contains(findings, "has been removed") {
			t.Fatalf("doctor says %q", findings)
		}
	}
}

func TestASlotOnAnUnpluggedDiskIsPurgedOnlyByName(t *testing.T) {
	inMemory(t)
	t.Setenv(homeParentEnv, "")
	w := newWorld(t, tree{"a": "a"})
	token := w.do(remove("a"))
	if !strings.HasPrefix(w.trash()[0].Items[0].KeptAt, w.root) {
		t.Skip("there is no second filesystem")
	}
	w.check(os.Rename(w.root, w.root+"-unplugged"))
	w.purge(governor.PurgeOptions{All: true}, 0)
	if findings := w.unsound(governor.DoctorOptions{}); !strings.Contains(findings, "out of reach") {
		t.Fatalf("doctor says %q", findings)
	}
	w.purge(governor.PurgeOptions{Tokens: []governor.Token{token}}, 1)
	w.check(os.Rename(w.root+"-unplugged", w.root))
	if findings := w.unsound(governor.DoctorOptions{}); !strings.Contains(findings, "has no manifest") {
		t.Fatalf("doctor says %q", findings)
	}
}

func TestUndoChangesOnlyItsOwnPathsAndOnlyOnce(t *testing.T) {
	w := newWorld(t, tree{"a": "a", "b": "b"})
	first := w.do(overwrite("a", "A"))
	w.do(remove("b"))
	undo := w.undo(first)
	if e := undo.Ops[0]; len(undo.Ops) != 1 || e.Op != governor.OpRestore || !e.Replaces || w.status(undo.ID).RedoToken != undo.UndoToken {
		t.Fatalf("the undo is %+v", undo)
	}
	w.write(tree{"a": "later"})
	if again := w.undo(first); !again.Repeated || again.UndoToken != undo.UndoToken || len(again.Ops) != 1 {
		t.Fatalf("again: %+v", again)
	}
	w.holds(tree{"a": "later"})
	_, err := w.reviewer.Undo(ctx, "U-0123", governor.UndoOptions{})
	w.failsWith(err, governor.ErrNotFound)
}

func TestUndoOnlyGetsOneFileBackFromADeletedTree(t *testing.T) {
	w := newWorld(t, tree{"dir/sub/wanted": "w", "dir/sub/other": "o", "dir/top": "t", "a": "a"})
	w.check(os.Chtimes(w.path("dir/sub/wanted"), time.Time{}, time.Unix(1e9, 0)))
	start := w.snapshot()
	req := w.approve(w.request(removeTree("dir"), overwrite("a", "A")))
	if undo := w.undo(req.UndoToken, "dir/sub/wanted"); undo.Status != governor.StatusExecuted || len(undo.Ops) != 1 {
		t.Fatalf("the undo is %+v", undo)
	}
	w.holds(tree{"dir/sub/wanted": "w", "a": "A"})
	if now := w.snapshot(); now["dir/sub/wanted"] != start["dir/sub/wanted"] {
		t.Fatalf("it came back as %s", now["dir/sub/wanted"])
	}
	if !w.undo(req.UndoToken, "dir/sub/wanted").Repeated {
		t.Fatal("the same undo did something twice")
	}
	_, err := w.reviewer.Undo(ctx, req.UndoToken, governor.UndoOptions{Only: []string{w.path("dir/never")}})
	w.failsWith(err, governor.ErrMissing)

	w.write(tree{"dir/sub/wanted": "edited", "dir/added": "new"})
	w.undo(req.UndoToken)
	w.holds(tree{"dir/sub/wanted": "edited", "dir/added": "new", "dir/sub/other": "o", "dir/top": "t", "a": "a"})
	w.isNow(req.ID, governor.StatusUndone)
}

func TestUndoingEveryPartUndoesTheRequest(t *testing.T) {
	w := newWorld(t, tree{"a": "a", "b": "b"})
	req := w.approve(w.request(move("a", "new/a"), move("b", "new/b")))
	w.undo(req.UndoToken, "new/a") // by either name
	w.undo(req.UndoToken, "b")
	w.holds(tree{"a": "a", "b": "b"})
	w.isNow(req.ID, governor.StatusUndone)
}

func (w *world) trash() []governor.Trashed {
	w.t.Helper()
	kept, err := w.reviewer.Trash(ctx)
	w.check(err)
	return kept
}

func (w *world) purge(opts governor.PurgeOptions, want int) {
	w.t.Helper()
	purged, err := w.reviewer.Purge(ctx, opts)
	if w.check(err); len(purged) != want {
		w.t.Fatalf("purged %d requests, want %d", len(purged), want)
	}
}

func TestPurgeGoesByAgeTokenOrAll(t *testing.T) {
	w := newWorld(t, tree{"a": "aaa", "b": "b", "dir/read-only/c": "c", "stays": "s"})
	w.check(os.Chmod(w.path("dir/read-only"), 0o555))
	a, b := w.do(remove("a")), w.do(remove("b"))
	w.do(removeTree("dir"))
	kept := w.trash()
	if item := kept[0].Items[0]; len(kept) != 3 || kept[0].UndoToken != a || item.Path != w.path("a") || kept[0].Bytes != 3 {
		t.Fatalf("the trash has %+v", kept)
	}
	w.purge(governor.PurgeOptions{}, 0)
	w.purge(governor.PurgeOptions{All: true, DryRun: true}, 3)
	w.purge(governor.PurgeOptions{Tokens: []governor.Token{a}}, 1)
	_, err := w.reviewer.Undo(ctx, a, governor.UndoOptions{})
	w.failsWith(err, governor.ErrExpired)
	_, err = w.reviewer.Purge(ctx, governor.PurgeOptions{Tokens: []governor.Token{a}})
	w.failsWith(err, governor.ErrNotFound)
	w.undo(b)

	w.reopen(func(o *governor.Options) { o.Keep = governor.KeepForever })
	w.purge(governor.PurgeOptions{}, 0)
	w.reopen(func(o *governor.Options) { o.Keep = time.Nanosecond })
	w.purge(governor.PurgeOptions{}, 2)
	w.holds(tree{"b": "b", "stays": "s"})
	w.leftNothing()
	w.isSound()
}

// leftNothing checks that no trash holds anything.
func (w *world) leftNothing() {
	w.t.Helper()
	for _, dir := range []string{w.opts.Home + "/trash", w.opts.Home + "/content", w.path(".filegov-trash")} {
		if left, _ := os.ReadDir(dir); len(left) > 1 || len(left) == 1 && left[0].Name() != ".gitignore" {
			w.t.Fatalf("%s still holds %v", dir, left)
		}
	}
}

func TestAFileThatEndsAtItsOwnPathInAnotherDirectory(t *testing.T) {
	w := newWorld(t, tree{"dir/stays": "s", "dir/goes": "g"})
	start := w.snapshot()
	token := w.do(move("dir", "old"), move("old/stays", "dir/"))
	w.holds(tree{"dir/stays": "s", "old/goes": "g"})
	w.undo(token)
	w.isAsIt(start)
}

func TestUndoOutOfOrderDoesNotCarryOffAnotherFile(t *testing.T) {
	w := newWorld(t, tree{"a": "A", "c": "C"})
	first := w.do(move("a", "b"))
	second := w.do(replace("c", "b"))
	_, err := w.reviewer.Undo(ctx, first, governor.UndoOptions{Only: []string{w.path("a")}})
	if e := w.failsWith(err, governor.ErrConflict, "undo that one first"); !strings.Contains(e.Hint, "--only "+w.path("a")) {
		t.Fatalf("the hint would undo more than was asked: %s", e.Hint)
	}
	w.undo(second)
	w.do(overwrite("b", "edited"))
	w.warns(w.undo(first).Warnings, "other_file")
	w.holds(tree{"a": "edited", "c": "C"})
}

func TestForceSaysWhatItCouldNotMoveBack(t *testing.T) {
	w := newWorld(t, tree{"a": "a", "b": "b"})
	token := w.do(move("a", "moved"), remove("b"))
	w.check(os.Remove(w.path("moved")))
	undo, err := w.reviewer.Undo(ctx, token, governor.UndoOptions{Force: true})
	w.check(err)
	w.warns(undo.Warnings, "gone")
	w.holds(tree{"b": "b"})
}

func TestTheRestComesBackIntoAFolderThatWasMadeAgain(t *testing.T) {
	w := newWorld(t, tree{"t/1": "1", "t/2": "2"})
	token := w.do(removeTree("t"))
	w.write(tree{"t/": ""})
	w.undo(token, "t/2")
	w.undo(token)
	w.holds(tree{"t/1": "1", "t/2": "2"})
}

func TestAPartThatNeedsItsWholeTreeCanBeRedone(t *testing.T) {
	w := newWorld(t, tree{"a/x": "x", "b/y": "y", "f": "f", "g": "g"})
	token := w.do(removeTree("b"), move("a", "b"), move("f", "b/f"), remove("g"))
	w.undo(w.undo(token, "b/y").UndoToken)
	w.holds(tree{"b/x": "x", "b/f": "f"})
}

func TestUndoOnlyFindsAPathWhoseDirectoryBecameALink(t *testing.T) {
	w := newWorld(t, tree{"dir/a": "a", "link": "-> elsewhere", "elsewhere/": ""})
	token := w.do(removeTree("dir"), move("link", "dir"))
	w.undo(token, "dir/a")
	w.holds(tree{"dir/a": "a", "link": "-> elsewhere", "elsewhere/": ""})
}

func TestAPartComesBackAsPrivateAsItsTreeKeptIt(t *testing.T) {
	for _, op := range []governor.Op{removeTree("dir"), move("dir", "moved")} {
		w := newWorld(t, tree{"dir/sub/a": "a", "dir/sub/b": "b"})
		w.needs(modes)
		want := map[string]os.FileMode{"dir": 0o700, "dir/sub": 0o750}
		for dir, mode := range want {
			w.check(os.Chmod(w.path(dir), mode))
		}
		w.undo(w.do(op), "dir/sub/a")
		for dir, mode := range want {
			if info, err := os.Stat(w.path(dir)); err != nil || info.Mode().Perm() != mode {
				t.Errorf("after a %s, %s is %v (%v)", op.Kind, dir, info.Mode(), err)
			}
		}
	}
}

func TestAStandInThatWasTakenBackGivesWayToTheRealDirectory(t *testing.T) {
	start := tree{"top/dir/b": "b", "a/k": "k"}
	w := newWorld(t, start)
	token := w.do(move("top/dir", "a/dir"), move("a", "c"), removeTree("top"))
	w.undo(w.undo(token, "top/dir/b").UndoToken)
	w.undo(token, "a")
	w.undo(token)
	w.holds(start)
}

func TestAStandInForALaterRequestsDirectoryIsAsPrivateAndGivesWay(t *testing.T) {
	for name, later := range map[string][]governor.Op{
		"deleted":           {removeTree("dir")},
		"moved":             {move("dir", "new")},
		"moved and deleted": {move("dir", "new"), move("new/sub", "out"), removeTree("out")},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, tree{"dir/sub/a": "a", "dir/sub/b": "b"})
			w.needs(modes)
			w.check(os.Chmod(w.path("dir/sub"), 0o700))
			first := w.do(remove("dir/sub/a"))
			var tokens []governor.Token
			for _, op := range later {
				tokens = append(tokens, w.do(op))
			}
			w.undo(first)
			if info, err := os.Stat(w.path("dir/sub")); err != nil || info.Mode().Perm() != 0o700 {
				t.Fatalf("the stand-in is %v, %v", info, err)
			}
			for _, token := range slices.Backward(tokens) {
				w.undo(token)
			}
			w.holds(tree{"dir/sub/a": "a", "dir/sub/b": "b"})
		})
	}
}

func TestADirectoryThatALaterRequestMadeIsNoStandIn(t *testing.T) {
	w := newWorld(t, tree{"dir/a": "a", "b": "b"})
	token := w.do(removeTree("dir"))
	w.do(move("b", "dir/b"))
	_, err := w.reviewer.Undo(ctx, token, governor.UndoOptions{})
	w.failsWith(err, governor.ErrConflict, "exists")
}

func TestUndoOnlyTakesOneEntryUnderBothItsNames(t *testing.T) {
	for _, only := range [][]string{{"old/sub/f", "new/sub/f"}, {"old/sub", "new/sub/f"}, {"new/sub", "old/sub/f"}, {"new", "old/sub/f"}, {"old", "new/sub/f"}} {
		w := newWorld(t, tree{"old/sub/f": "f"})
		token := w.do(move("old", "new"))
		w.undo(token, only...)
		if got := filetest.Read(t, w.root); got["old/sub/f"] != "f" {
			t.Fatalf("after %q the root holds %v", only, got)
		}
		w.undo(token)
		w.holds(tree{"old/sub/f": "f"})
	}
}
