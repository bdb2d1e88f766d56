package governor_test

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
)

var forced = governor.UndoOptions{Force: true}

func (w *world) undoWith(token governor.Token, opts governor.UndoOptions) governor.Undo {
	w.t.Helper()
	undo, err := w.reviewer.Undo(ctx, token, opts)
	w.check(err)
	return undo
}

func (w *world) rewindRun() []governor.Undo {
	w.t.Helper()
	undos, err := w.rewindAll(governor.RewindOptions{Run: acme.Run})
	w.check(err)
	return undos
}

func (w *world) hasMode(rel string, want os.FileMode) {
	w.t.Helper()
	info, err := os.Stat(w.path(rel))
	w.check(err)
	if info.Mode().Perm() != want {
		w.t.Fatalf("%s is %v, want %v", rel, info.Mode(), want)
	}
}

func TestARunGoesBackToItsStartWhateverWasUndoneOutOfOrder(t *testing.T) {
	for _, redo := range []bool{false, true} {
		w := newWorld(t, tree{"f": "0"})
		first := w.do(overwrite("f", "1"))
		w.do(overwrite("f", "2"))
		w.do(overwrite("f", "3"))
		final := "0"
		if undo := w.undoWith(first, forced); redo {
			w.undo(undo.UndoToken)
			final = "3"
		}
		for range 3 {
			undos := w.rewindRun()
			w.holds(tree{"f": "0"})
			w.undo(undos[0].UndoToken)
			w.holds(tree{"f": final})
		}
	}
}

func TestARunHasOneTokenButItsRequestsStayApart(t *testing.T) {
	w := newWorld(t, tree{"a": "a0", "b": "b0"})
	start := w.snapshot()
	a1, a2, b := w.do(overwrite("a", "a1")), w.do(overwrite("a", "a2")), w.do(overwrite("b", "b1"))
	undos := w.rewindRun()
	w.isAsIt(start)
	if len(undos) != 3 || undos[0].Undone != b || undos[2].Undone != a1 || undos[2].UndoToken != undos[0].UndoToken {
		t.Fatalf("the results are %+v", undos)
	}
	if redo := w.undo(undos[0].UndoToken); len(redo.Requests) != 3 {
		t.Fatalf("the redo is %+v", redo)
	}
	w.undo(a2)
	w.holds(tree{"a": "a1", "b": "b1"})
	w.isNow(undos[2].ID, governor.StatusExecuted)

	shared := w.rewindRun()[0].UndoToken
	w.purge(governor.PurgeOptions{Tokens: []governor.Token{b}}, 1)
	if slices.Contains(slices.Collect(maps.Values(filetest.Read(t, w.opts.Home+"/trash"))), "b1") {
		t.Fatal("the purge left its request's file in the shared slot")
	}
	w.says(w.undo(shared).Warnings, "purged", "1 request")
	w.holds(tree{"a": "a1", "b": "b0"})
	w.isSound()
	w.purgeByName()
	w.leftNothing()
}

func TestARunSaysThatPartOfItWasPurged(t *testing.T) {
	w := newWorld(t, tree{"a": "a", "b": "b"})
	a, _ := w.do(remove("a")), w.do(remove("b"))
	w.purge(governor.PurgeOptions{Tokens: []governor.Token{a}}, 1)
	w.says(w.rewindRun()[0].Warnings, "purged", "1 request")
	w.holds(tree{"b": "b"})
	_, err := w.rewind(governor.RewindOptions{Run: acme.Run})
	w.failsWith(err, governor.ErrNotFound, "purged")
}

func TestAFileIsFollowedThroughLaterMoves(t *testing.T) {
	w := newWorld(t, tree{"a": "a", "z": "z"})
	first := w.approve(w.request(move("a", "b"), move("z", "y")))
	later := w.approve(w.request(move("b", "c")))
	entries, err := w.reviewer.Log(ctx, governor.LogOptions{Path: w.path("a")})
	w.check(err)
	if last := entries[len(entries)-1]; last.ID != later.ID || entries[0].ID != first.ID {
		t.Fatalf("the history of a is %+v", entries)
	}
	for _, force := range []bool{false, true} {
		_, err = w.reviewer.Undo(ctx, first.UndoToken, governor.UndoOptions{Only: []string{w.path("a")}, Force: force})
		if e := w.failsWith(err, governor.ErrConflict, string(later.ID[:10])); e.Problems[0].Request != later.ID {
			t.Fatalf("the problems are %+v", e.Problems)
		}
	}
	w.rewinds(governor.RewindOptions{Only: []string{w.path("a")}}, later.UndoToken, first.UndoToken)
	w.holds(tree{"a": "a", "y": "z"})
	if req := w.status(first.ID); len(req.Back) != 1 || len(req.Stays) != 1 || req.Stays[0].To != w.path("y") || req.UndoneBy != "ops" {
		t.Fatalf("the request reads as %+v", req)
	}
}

func TestAnEditIsUndoneWhereItsFileHasGone(t *testing.T) {
	w := newWorld(t, tree{"d/f": "old", "x": "x"})
	first := w.do(overwrite("d/f", "new"), move("x", "d/x"))
	later := w.do(move("d", "e"))
	w.undo(first)
	w.holds(tree{"e/f": "old", "x": "x"})
	w.undo(later)
	w.holds(tree{"d/f": "old", "x": "x"})
}

func TestAStepThatForceLeavesCanBeUndoneLater(t *testing.T) {
	w := newWorld(t, tree{"a": "a", "z": "z"})
	first := w.do(move("a", "b"), move("z", "y"))
	later := w.do(remove("b"))
	undo := w.undoWith(first, forced)
	w.says(undo.Warnings, "gone", "/b", "stays in effect")
	if undo.Status != governor.StatusExecuted || len(undo.Ops) != 1 || len(undo.Stays) != 1 || undo.Stays[0].To != w.path("b") {
		t.Fatalf("the undo is %+v", undo)
	}
	w.undo(later)
	w.undo(first)
	w.holds(tree{"a": "a", "z": "z"})
	w.isNow(undo.ID, governor.StatusUndone)
}

func TestAStrangerDoesNotMoveBackUnannounced(t *testing.T) {
	w := newWorld(t, tree{"a": "a"})
	token := w.do(move("a", "b"))
	w.check(os.Remove(w.path("b")))
	w.write(tree{"b": "unrelated"}) // which may well get the same inode
	w.warns(w.undo(token).Warnings, "other_file")
}

func TestForceIsBoundToTheConflictsThatWereListed(t *testing.T) {
	w := newWorld(t, tree{"a": "a", "b": "b"})
	token := w.do(remove("a"), remove("b"))
	w.write(tree{"a": "listed"})
	_, err := w.reviewer.Undo(ctx, token, governor.UndoOptions{})
	listed := w.failsWith(err, governor.ErrConflict).Fingerprint
	dry := w.undoWith(token, governor.UndoOptions{Force: true, DryRun: true})
	if dry.Fingerprint != listed || len(dry.Conflicts) != 1 || dry.UndoToken != "" || !dry.DryRun {
		t.Fatalf("the dry run is %+v", dry)
	}
	for _, more := range []tree{{"a": "listed, and edited since"}, {"b": "not listed"}} {
		w.write(more)
		_, err = w.reviewer.Undo(ctx, token, governor.UndoOptions{Force: true, Fingerprint: listed})
		listed = w.failsWith(err, governor.ErrConflict).Fingerprint
	}
	w.holds(tree{"a": "listed, and edited since", "b": "not listed"})
	w.undoWith(token, governor.UndoOptions{Force: true, Fingerprint: listed})
	w.holds(tree{"a": "a", "b": "b"})
}

func TestAConflictDoesNotNameAnotherOrgsRequest(t *testing.T) {
	w := newWorld(t, tree{"a": "a"})
	token := w.do(move("a", "b"))
	ours := w.reviewer
	w.agent = w.g.Agent(governor.Scope{Org: "beta"})
	w.reviewer = w.g.Reviewer(governor.Principal{Orgs: []string{"beta"}})
	w.do(move("b", "c"))
	_, err := ours.Undo(ctx, token, governor.UndoOptions{})
	if e := w.failsWith(err, governor.ErrConflict); strings.Contains(e.Error()+e.Hint, "P-") || e.Problems[0].Request != "" {
		t.Fatalf("it fails with %+v", e)
	}
}

func TestAFolderThatWasRemovedByHandComesBackAsPrivate(t *testing.T) {
	w := newWorld(t, tree{"priv/sub/k.txt": "k"})
	w.needs(modes)
	w.check(os.Chmod(w.path("priv"), 0o700))
	w.check(os.Chmod(w.path("priv/sub"), 0o750))
	token := w.do(remove("priv/sub/k.txt"))
	w.check(os.RemoveAll(w.path("priv")))
	w.undo(token)
	w.hasMode("priv", 0o700)
	w.hasMode("priv/sub", 0o750)
}

func TestAStandInGivesWayEvenAfterItsUndoIsPurged(t *testing.T) {
	w := newWorld(t, tree{"d/a": "a", "d/b": "b"})
	first, second := w.do(remove("d/a")), w.do(removeTree("d"))
	w.undo(first)
	w.purge(governor.PurgeOptions{Tokens: []governor.Token{first}}, 1)
	w.undo(second)
	w.holds(tree{"d/a": "a", "d/b": "b"})
}

func TestAnItemThatWasAlteredInTheTrashIsReported(t *testing.T) {
	w := newWorld(t, tree{"d/a": "aaa", "d/b": "b", "f": "fff"})
	token := w.do(removeTree("d"), remove("f"))
	w.isSound()
	items := w.trash()[0].Items
	w.check(os.Remove(items[0].KeptAt + "/b"))
	w.check(os.Truncate(items[1].KeptAt, 0))
	if findings := w.unsound(governor.DoctorOptions{}); !strings.Contains(findings, "has been changed") {
		t.Fatalf("doctor says %q", findings)
	}
	undo := w.undo(token)
	w.warns(undo.Warnings, "altered", "altered")
	if undo.Ops[0].Files != 1 || undo.Ops[1].Bytes != 0 {
		t.Fatalf("the undo claims %+v", undo.Ops)
	}
}

func TestADatabaseNeverMeetsAnothersLog(t *testing.T) {
	for name, c := range map[string]struct {
		op    governor.Op
		later tree
	}{
		"deleted and made anew":  {remove("app.db"), tree{"app.db": "new", "app.db-wal": "log", "app.db-shm": "shm"}},
		"only the log is left":   {remove("app.db"), tree{"app.db-wal": "log"}},
		"overwritten, then used": {overwrite("app.db", "new"), tree{"app.db-journal": "log"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, tree{"app.db": "old"})
			token := w.do(c.op)
			w.write(c.later)
			later := w.snapshot()
			_, err := w.reviewer.Undo(ctx, token, governor.UndoOptions{})
			w.failsWith(err, governor.ErrConflict, "app.db-")
			undo := w.undoWith(token, forced)
			w.holds(tree{"app.db": "old"})
			w.undo(undo.UndoToken)
			w.isAsIt(later)
		})
	}
}

func TestADatabaseKeepsItsOwnLog(t *testing.T) {
	start := tree{"a.db": "a", "a.db-wal": "log", "b.db": "b", "b.db-wal": "log", "work": "w"}
	w := newWorld(t, start)
	w.check(os.Chtimes(w.path("a.db-wal"), time.Unix(1e9, 0), time.Unix(1e9, 0)))
	token := w.do(remove("a.db"), remove("b.db"), remove("b.db-wal"), remove("work"))
	w.write(tree{"work-journal": "no database's"})
	w.undo(token, "a.db", "b.db", "work")
	start["work-journal"] = "no database's"
	w.holds(start)

	token = w.do(move("a.db", "c.db"))
	w.check(os.Remove(w.path("a.db-wal")))
	w.write(tree{"c.db-wal": "log"})
	w.undo(token)
	w.holds(start)
}

func TestARunIsNamedByAPrefixOnlyOnRequest(t *testing.T) {
	w := newWorld(t, nil)
	tokens := map[string]governor.Token{}
	for i, run := range []string{"night", "nightly-1", "nightly-2", "weekly"} {
		w.agent = w.g.Agent(governor.Scope{Org: acme.Org, Run: run})
		tokens[run] = w.do(overwrite(fmt.Sprint(i), ""))
	}
	for _, opts := range []governor.RewindOptions{{Run: "week"}, {Run: "wee", RunPrefix: true}, {Run: "other", RunPrefix: true}} {
		_, err := w.rewind(opts)
		w.failsWith(err, governor.ErrNotFound, "no such run")
	}
	_, err := w.rewind(governor.RewindOptions{Run: "nightly", RunPrefix: true})
	w.failsWith(err, governor.ErrInvalid, "nightly-1", "nightly-2")
	w.rewinds(governor.RewindOptions{Run: "night", RunPrefix: true}, tokens["night"])
	w.rewinds(governor.RewindOptions{Run: "week", RunPrefix: true}, tokens["weekly"])
}

func TestTheUndoOfAnObservedMoveCountsItsFiles(t *testing.T) {
	w := newWatchedWorld(t, tree{"src/a": "1", "src/deep/b": "22"})
	req := w.only(w.session("r").sh("mv src lib"), "move src lib")
	if ops := w.undo(req.UndoToken).Ops; len(ops) != 1 || ops[0].Files != 2 || ops[0].Bytes != 3 {
		t.Fatalf("the undo did %+v", ops)
	}
}
