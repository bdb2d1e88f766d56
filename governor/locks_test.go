package governor_test

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
)

// twoRoots makes the directories "one" and "two" the roots.
func twoRoots(t filetest.TB, files tree) *world {
	w := newWorld(t, files, allowEdits)
	w.reopen(func(o *governor.Options) { o.Roots = []string{w.path("one"), w.path("two")} })
	return w
}

func movesSlow(op, path string) bool { return op == "rename" && strings.HasSuffix(path, "slow") }

func TestAJobHoldsUpOnlyItsOwnRoots(t *testing.T) {
	w := twoRoots(t, tree{"one/slow": "s", "one/inner/doc": "old", "two/doc": "old"})
	req := w.request(remove(w.path("one/slow")))
	reviewer := w.reviewer
	var err error
	finish := pausedAt(t, movesSlow, func() { _, err = reviewer.Approve(ctx, req.ID, governor.ApproveOptions{}) })

	w.editsAtOnce(w.path("two/doc"))
	w.purge(governor.PurgeOptions{All: true}, 1)
	w.isNow(req.ID, governor.StatusRunning) // and not taken for dead

	for _, root := range []string{w.path("one"), w.path("one/inner"), w.root} {
		var events []governor.EventType
		var mu sync.Mutex
		w.reopen(func(o *governor.Options) {
			o.Roots = []string{root}
			o.OnEvent = func(e governor.Event) {
				mu.Lock()
				defer mu.Unlock()
				events = append(events, e.Type)
			}
		})
		parked, editErr := w.try(overwrite(w.path("one/inner/doc"), root))
		if e := w.failsWith(editErr, governor.ErrBusy, w.root); strings.Contains(e.Message, "state.db") {
			t.Errorf("%q names the wrong lock", e.Message)
		}
		eventually(t, func() bool {
			mu.Lock()
			defer mu.Unlock()
			return len(events) == 1 && events[0] == governor.EventApprovalRequested
		})
		w.isNow(parked.ID, governor.StatusPending)
	}
	finish()
	w.check(err)
	w.isSound()
}

func eventually(t *testing.T, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("it never happened")
		}
	}
}

func TestAnAllowedRequestThatMissesTheLockIsNotified(t *testing.T) {
	w := newWorld(t, tree{"slow": "s", "doc": "old"}, allowEdits)
	req := w.request(remove("slow"))
	reviewer := w.reviewer
	pausedAt(t, movesSlow, func() { _, _ = reviewer.Approve(ctx, req.ID, governor.ApproveOptions{}) })
	notices := filetest.TempDir(t, "")
	w.reopen(func(o *governor.Options) { o.Notify = []string{"sh", "-c", `echo "$1" >"$0"`, notices + "/notice"} })
	parked, err := w.try(overwrite("doc", "new"))
	w.failsWith(err, governor.ErrBusy)
	eventually(t, func() bool { return strings.HasPrefix(filetest.Read(t, notices)["notice"], string(parked.ID[:10])) })
}

func TestAPurgeLeavesWhatALiveJobIsStaging(t *testing.T) {
	w := newWorld(t, tree{"doc": "old"})
	req := w.request(overwrite("doc", "new"))
	var err error
	finish := pausedAt(t, func(op, path string) bool { return op == "rename" && strings.HasSuffix(path, ".scrap") }, func() {
		_, err = w.reviewer.Approve(ctx, req.ID, governor.ApproveOptions{})
	})
	w.purge(governor.PurgeOptions{All: true}, 0)
	finish()
	w.check(err)
	w.holds(tree{"doc": "new"})
}

func TestADeadJobInTwoRootsIsRecoveredBeforeWorkInEither(t *testing.T) {
	w := twoRoots(t, tree{"one/a": "a", "two/b": "b", "two/c": "c"})
	next := w.request(remove(w.path("two/c")))
	dead := w.request(remove(w.path("one/a")), remove(w.path("two/b")))
	dyingAt(1, func(op, path string) bool { return op == "rename" && strings.Contains(path, "manifest") }, func() {
		_, _ = w.reviewer.Approve(ctx, dead.ID, governor.ApproveOptions{})
	})
	w.approve(next)
	w.isNow(dead.ID, governor.StatusFailed)
	w.holds(tree{"one/a": "a", "two/b": "b"})
}

func TestARedoThatRecoveryFinishesIsLoggedAsRedone(t *testing.T) {
	w := newWorld(t, tree{"a": "a"})
	redo := w.undo(w.do(remove("a"))).UndoToken
	dyingAt(2, func(op, _ string) bool { return op == "commit" }, func() { _, _ = w.reviewer.Undo(ctx, redo, governor.UndoOptions{}) })
	log, err := w.reviewer.Log(ctx, governor.LogOptions{Limit: 1})
	w.check(err)
	if log[0].Event != "redone" || log[0].Actor != governor.ActorRecovery {
		t.Fatalf("the log ends with %+v", log[0])
	}
	w.holds(tree{})
}

// It fails if any edit is refused, and reports how many went ahead and the slowest.
func BenchmarkEditsBesideALongApproval(b *testing.B) {
	files := tree{"two/doc": "old"}
	for i := range 100_000 {
		files[fmt.Sprintf("one/%d/%d", i/1000, i)] = ""
	}
	w := twoRoots(b, files)
	w.reopen(func(o *governor.Options) { o.LockTimeout = 2 * time.Second })
	var moves []governor.Op
	for i := range 100_000 {
		path := w.path(fmt.Sprintf("one/%d/%d", i/1000, i))
		moves = append(moves, move(path, path+".moved"))
	}
	var edits int
	var slowest time.Duration
	for b.Loop() {
		req := w.request(moves...)
		var done atomic.Bool
		var err error
		go func() {
			defer done.Store(true)
			_, err = w.reviewer.Approve(ctx, req.ID, governor.ApproveOptions{})
		}()
		for ; !done.Load(); edits++ {
			start := time.Now()
			w.editsAtOnce(w.path("two/doc"))
			slowest = max(slowest, time.Since(start))
		}
		w.check(err)
		for i, op := range moves {
			moves[i] = move(op.To, op.Path)
		}
	}
	b.ReportMetric(float64(edits), "edits")
	b.ReportMetric(slowest.Seconds(), "s/slowest-edit")
}
