package governor_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"testing"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
)

// A runTrial is a run whose requests build on each other, ready to be rewound.
type runTrial struct {
	*world
	start, final tree
	ids          []governor.ID
}

// newRunTrial makes a run whose rewind moves items between slots, into other
// items and back to the root. If observed, a command also changes files and modes.
func newRunTrial(t filetest.TB, observed bool) *runTrial {
	files := tree{"doc": "v0", "dir/x": "x0", "dir/y": "y", "a": "a", "old/o": "o"}
	r := &runTrial{world: newWorld(t, files)}
	if observed {
		r.restart(func(o *governor.Options) { o.Checkpoint = o.Roots })
		r.checkpoint()
	}
	r.start = filetest.Read(t, r.root)
	for _, ops := range [][]governor.Op{
		{overwrite("doc", "v1"), move("a", "new/a"), copyTo("dir", "copy")},
		{overwrite("doc", "v2"), overwrite("dir/x", "x1"), overwrite("copy/x", "x2")},
		{removeTree("dir")},
	} {
		r.ids = append(r.ids, r.approve(r.request(ops...)).ID)
	}
	if observed {
		s := r.session(acme.Run)
		call := s.begin()
		r.check(errors.Join(os.RemoveAll(r.path("old")), os.Chmod(r.path("new/a"), 0o600)))
		r.write(tree{"doc": "by a script"})
		r.ids = append(r.ids, s.end(call)[0].ID)
	}
	r.final = r.snapshot()
	return r
}

func (r *runTrial) tryRewind() error {
	_, err := r.rewind(governor.RewindOptions{Run: acme.Run})
	return err
}

// settle recovers, and checks that the whole run is undone or none of it, as its tree says.
func (r *runTrial) settle() (undone bool) {
	r.t.Helper()
	r.restart()
	if r.status(r.ids[0]).Status == governor.StatusDamaged {
		r.g.Doctor(ctx, governor.DoctorOptions{Repair: true})
	}
	status := r.status(r.ids[0]).Status
	for _, id := range r.ids {
		r.isNow(id, status)
	}
	if status == governor.StatusUndone {
		r.holds(r.start)
		return true
	}
	r.isNow(r.ids[0], governor.StatusExecuted)
	r.isAsIt(r.final)
	return false
}

// finish checks that the run still goes both ways.
func (r *runTrial) finish(undone bool) {
	r.t.Helper()
	if !undone {
		r.check(r.tryRewind())
	}
	r.holds(r.start)
	r.undo(r.status(r.ids[0]).RedoToken)
	if doc := filetest.Read(r.t, r.root); doc["copy/x"] != "x2" || doc["new/a"] != "a" || doc["dir/y"] != "" {
		r.t.Fatalf("the redo left %v", doc)
	}
	r.isSound()
}

// every is the stride between the faults that the quick suite tries.
func every(n int64) int64 {
	if thorough {
		return 1
	}
	return n
}

func TestFaultsDuringRewind(t *testing.T) {
	inMemory(t)
	for how, f := range faults {
		for _, observed := range []bool{false, true} {
			if !thorough && how != "from then on" {
				continue
			}
			stride := every(11)
			if observed { // most of its calls are the checkpoint's, which has a sweep of its own
				stride *= 7
			}
			if how != "from then on" {
				stride *= 5
			}
			t.Run(fmt.Sprint(how, "/observed=", observed), func(t *testing.T) {
				untilDone(t, func(t filetest.TB, n int64) bool {
					r := newRunTrial(t, observed)
					var err error
					reached := failing(f, n*stride, func() { err = r.tryRewind() })
					undone := r.settle()
					if err == nil && !undone || !reached && err != nil {
						t.Fatalf("the rewind said %v, but undone is %t", err, undone)
					}
					r.finish(undone)
					return reached
				})
			})
		}
	}
}

// dieRewinding rewinds the run, and is killed just before its nth change to the disk.
func dieRewinding(w *world, args []string) {
	killAt(w, args[0])
	w.rewindRun()
}

func TestKilledRewindsLeaveTheWholeRunOrNone(t *testing.T) {
	inMemory(t)
	outcomes := map[bool]int{}
	untilDone(t, func(t filetest.TB, n int64) bool {
		r := newRunTrial(t, false)
		out, err := r.child("rewind", fmt.Sprint(n*every(11))).CombinedOutput()
		if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || exit.Exited()) {
			t.Fatalf("%v\n%s", err, out)
		}
		undone := r.settle()
		outcomes[undone]++
		r.finish(undone)
		return err != nil
	})
	if outcomes[false] == 0 || outcomes[true] == 0 {
		t.Fatalf("the outcomes are %v", outcomes)
	}
}
