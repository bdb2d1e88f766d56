package governor_test

import (
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/internal/disk/fsys"
)

func TestTheTokenOfARewoundRunIsFoundAsItself(t *testing.T) {
	place := filetest.NewPlace(t, filetest.Tree{"a": "a", "b": "b"})
	g, err := governor.Open(governor.Options{Home: place.Home, Roots: []string{place.Root}, Rules: []governor.Rule{{Decision: governor.Allow}}})
	filetest.Check(t, err)
	for _, name := range []string{"a", "b"} {
		_, err := g.Agent(governor.Scope{Run: "run"}).Request(t.Context(), governor.Plan{Ops: []governor.Op{governor.Delete(name)}})
		filetest.Check(t, err)
	}
	reviewer := g.Reviewer(governor.Principal{Name: "user", AllOrgs: true})
	var shared governor.Token
	for undo, err := range reviewer.Rewind(t.Context(), governor.RewindOptions{Run: "run"}) {
		filetest.Check(t, err)
		shared = undo.UndoToken
	}
	if _, found, err := reviewer.Find(t.Context(), string(shared)); err != nil || found != shared {
		t.Fatalf("looking for %s found %s, %v", shared, found, err)
	}
}

func TestPurgingTheTokenOfARewoundRunPurgesAllThatItUndid(t *testing.T) {
	w := newWorld(t, tree{"a": "a0", "b": "b0", "c": "c0"})
	w.do(overwrite("a", "a1"))
	w.do(overwrite("b", "b1"))
	shared := w.rewindRun()[0].UndoToken
	other := w.do(remove("c"))
	w.purge(governor.PurgeOptions{Tokens: []governor.Token{shared}}, 2)
	w.undo(other)
	w.holds(tree{"a": "a0", "b": "b0", "c": "c0"})
	w.isSound()
}

func TestRepeatingTheRedoOfARunReportsAllOfIt(t *testing.T) {
	w := newWorld(t, tree{"a": "a", "b": "b"})
	w.do(remove("a"))
	w.do(remove("b"))
	shared := w.rewindRun()[0].UndoToken
	first := w.undo(shared)
	again := w.undoWith(shared, governor.UndoOptions{})
	if !again.Repeated || again.UndoToken != first.UndoToken || again.ID != first.ID || len(again.Requests) != 2 || len(again.Ops) != 2 {
		t.Fatalf("the redo was %+v, and its repeat is %+v", first, again)
	}
}

// rebuildStore loses the store, and has the doctor make another from the trash.
func (w *world) rebuildStore() {
	w.t.Helper()
	w.check(os.Remove(w.home("state.db")))
	w.restart()
	if findings := w.unsound(governor.DoctorOptions{Repair: true}); findings != "" {
		w.t.Fatalf("after the repair, doctor says %q", findings)
	}
}

func TestARebuiltStoreKeepsTheOrderOfJobs(t *testing.T) {
	w := newWorld(t, tree{"f": "0"})
	first := w.do(overwrite("f", "1"))
	w.do(overwrite("f", "2"))
	w.do(overwrite("f", "3"))
	w.undo(w.undoWith(first, forced).UndoToken)
	w.rebuildStore()
	shared := w.rewindRun()[0].UndoToken
	w.holds(tree{"f": "0"})

	w.rebuildStore()
	w.undo(shared)
	w.holds(tree{"f": "3"})
	if executed := w.list(governor.StatusExecuted); len(executed) != 3 {
		t.Fatalf("after the redo, only these are executed: %+v", executed)
	}
}

func TestARebuiltStoreLeavesAPersonsChangeAlone(t *testing.T) {
	w := newWatchedWorld(t, tree{"agent": "1", "person": "1"})
	w.session("r").sh("echo 2 >agent")
	w.shell("rm person")
	w.checkpoint()
	w.rebuildStore()
	_, err := w.rewindWith(governor.RewindOptions{InRootOf: w.root})
	w.check(err)
	w.holds(tree{"agent": "1"})
}

func TestPurgingARewoundRunReadsItsManifestAFewTimes(t *testing.T) {
	const requests = 12
	w := newWorld(t, tree{"f": "start"})
	for i := range requests {
		w.do(overwrite("f", strconv.Itoa(i)))
	}
	manifest := string(w.rewindRun()[0].UndoToken) + "/manifest.json"
	var calls atomic.Int64
	restore := fsys.Intercept(func(_, path string) error {
		if strings.HasSuffix(path, manifest) {
			calls.Add(1)
		}
		return nil
	})
	defer restore()
	w.purge(governor.PurgeOptions{All: true}, requests)
	if n := calls.Load(); n == 0 || n >= requests {
		t.Fatalf("purging %d requests made %d calls on the manifest that they share", requests, n)
	}
	w.leftNothing()
}
