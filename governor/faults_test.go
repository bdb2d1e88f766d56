package governor_test

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/internal/disk/fsys"
)

// thorough is set by the disks suite, which has the time for every case of the long tests.
var thorough bool

// A scenario is a plan on a small tree, and the tree that it gives.
type scenario struct {
	before, after tree
	ops           func() []governor.Op
	// Paths under "far/" are in a second root, on another filesystem than the first.
	twoDisks bool
}

var mixed = scenario{
	before: tree{"a": "a", "b": "b", "doc": "old", "in/keep": "k", "in/junk": "j", "dir/x": "x", "dir/y": "y"},
	after:  tree{"a": "b", "b": "a", "doc": "new", "out/new/keep": "k", "moved/x": "X", "y": "y", "made": "m"},
	ops: func() []governor.Op {
		return []governor.Op{
			move("a", "t"), move("b", "a"), move("t", "b"), overwrite("doc", "new"), move("in/keep", "out/new/"), removeTree("in"),
			move("dir", "moved"), overwrite("moved/x", "X"), move("moved/y", "y"), overwrite("made", "m"),
		}
	},
}

func single(before, after tree, op func() governor.Op) scenario {
	return scenario{before: before, after: after, ops: func() []governor.Op { return []governor.Op{op()} }}
}

var acrossDisks = scenario{
	before: tree{"dir/a": "a", "dir/sub/b": "b", "far/c": "c", "far/doc": "old"},
	after:  tree{"far/dir/a": "a", "far/dir/sub/b": "b", "c": "c", "far/doc": "new"},
	ops: func() []governor.Op {
		return []governor.Op{move("dir", "far/"), move("far/c", "c"), overwrite("far/doc", "new")}
	},
	twoDisks: true,
}

var adding = scenario{
	before: tree{"d/a": "a", "d/e/b": "b", "twin": "a", "old": "o", "x.log": "x", "note": "cat cat"},
	after:  tree{"d/a": "a", "d/e/b": "b", "bak/d/a": "A", "bak/d/e/": "", "old": "b", "new/dir/": "", "x.log": "x", "x (2).log": "x", "note": "dog dog"},
	ops: func() []governor.Op {
		return []governor.Op{
			copyTo("d", "bak/"), overwrite("bak/d/a", "A"), remove("bak/d/e/b"), replacing(copyTo("d/e/b", "old")), mkdir("new/dir"),
			removeCopy("twin", "d/a"), keepingBoth(selecting(governor.OpCopy, governor.Selector{Glob: "*.log"}, "{name}")),
			everywhere(edit("note", "cat", "dog")),
		}
	},
}

func scenarios() map[string]scenario {
	if !thorough {
		return map[string]scenario{"mixed": mixed}
	}
	return map[string]scenario{
		"mixed":        mixed,
		"across disks": acrossDisks,
		"adding":       adding,
		"delete":       single(tree{"a": "a"}, tree{}, func() governor.Op { return remove("a") }),
		"delete tree":  single(tree{"d/e/a": "a"}, tree{}, func() governor.Op { return removeTree("d") }),
		"move":         single(tree{"a": "a"}, tree{"d/a": "a"}, func() governor.Op { return move("a", "d/") }),
		"replace":      single(tree{"a": "a", "b": "b"}, tree{"b": "a"}, func() governor.Op { return replace("a", "b") }),
		"overwrite":    single(tree{"a": "old"}, tree{"a": "new"}, func() governor.Op { return overwrite("a", "new") }),
		"create":       single(tree{}, tree{"a": "new"}, func() governor.Op { return overwrite("a", "new") }),
	}
}

// inMemory puts the test's worlds on tmpfs, where a sync costs nothing, unless a suite has chosen their disks.
func inMemory(t *testing.T) {
	if _, err := os.Stat("/dev/shm"); err == nil && os.Getenv(rootParentEnv) == "" {
		t.Setenv(rootParentEnv, "/dev/shm")
		t.Setenv(homeParentEnv, "/dev/shm")
	}
}

// A trial is a scenario, set up in a world of its own.
type trial struct {
	*world
	scenario
	far   string
	start tree
	req   governor.Request
}

// newTrial sets s up. A second root, if it has one, goes in farParent.
func newTrial(t filetest.TB, s scenario, farParent string) *trial {
	t.Helper()
	tr := &trial{world: newWorld(t, nil), scenario: s}
	if s.twoDisks {
		tr.far = filetest.TempDir(t, farParent)
		tr.reopen(func(o *governor.Options) { o.Roots = append(o.Roots, tr.far) })
	}
	for path, content := range s.before {
		filetest.Write(t, "/", tree{tr.locate(path): content})
	}
	tr.start = tr.both(filetest.Snapshot)
	return tr
}

func (tr *trial) locate(path string) string {
	if rest, ok := strings.CutPrefix(path, "far/"); ok {
		return tr.far + "/" + rest
	}
	return tr.root + "/" + path
}

func (tr *trial) plan() (ops []governor.Op) {
	for _, op := range tr.ops() {
		for _, path := range []*string{&op.Path, &op.To, &op.SameAs} {
			if *path != "" {
				*path = tr.locate(*path)
			}
		}
		ops = append(ops, op)
	}
	return ops
}

// both reads the two roots as one tree.
func (tr *trial) both(read func(filetest.TB, string) tree) tree {
	all := read(tr.t, tr.root)
	if tr.twoDisks {
		for path, entry := range read(tr.t, tr.far) {
			all["far/"+path] = entry
		}
	}
	return all
}

// settle recovers as the next command would, with a repair if that is what it
// takes, and checks that the tree is exactly what the request's status says.
func (tr *trial) settle() governor.Request {
	tr.t.Helper()
	tr.reopen()
	req := tr.status(tr.req.ID)
	if req.Status == governor.StatusDamaged {
		tr.g.Doctor(ctx, governor.DoctorOptions{Repair: true})
		req = tr.status(tr.req.ID)
	}
	switch req.Status {
	case governor.StatusExecuted:
		filetest.Equal(tr.t, "executed", tr.both(filetest.Read), tr.after)
	case governor.StatusPending, governor.StatusFailed, governor.StatusUndone:
		filetest.Equal(tr.t, string(req.Status), tr.both(filetest.Snapshot), tr.start)
	default:
		tr.t.Fatalf("the request is %s: %s", req.Status, req.Note)
	}
	if ran := req.Status == governor.StatusExecuted || req.Status == governor.StatusUndone; ran != (req.UndoToken != "") {
		tr.t.Fatalf("the request is %s, with the token %q", req.Status, req.UndoToken)
	}
	return req
}

// finish checks that an undo still leads to the start, and that a purge then leaves nothing behind.
func (tr *trial) finish(req governor.Request) {
	tr.t.Helper()
	if req.Status == governor.StatusExecuted {
		tr.undo(req.UndoToken)
	}
	tr.purgeByName()
	filetest.Equal(tr.t, "in the end", tr.both(filetest.Snapshot), tr.start)
	tr.leftNothing()
	tr.isSound()
}

// A fault says whether to fail a disk call, given how many calls after the chosen one it comes.
type fault func(after int64, isStore bool) bool

var faults = map[string]fault{
	"once":                func(after int64, _ bool) bool { return after == 0 },
	"from then on":        func(after int64, _ bool) bool { return after >= 0 }, // as if the process had died
	"on files from there": func(after int64, isStore bool) bool { return after >= 0 && !isStore },
}

// failing runs act with f aimed at its nth disk call, and reports whether it made that many.
func failing(f fault, n int64, act func()) (reached bool) {
	var calls atomic.Int64
	defer fsys.Intercept(func(_, path string) error {
		if f(calls.Add(1)-n, strings.HasSuffix(path, "state.db")) {
			return syscall.EIO
		}
		return nil
	})()
	act()
	return calls.Load() >= n
}

// An attempt is a test that cleans up as soon as it is over, and names itself when it fails.
type attempt struct {
	*testing.T
	name     string
	cleanups []func()
}

func (a *attempt) Cleanup(f func()) { a.cleanups = append(a.cleanups, f) }

func (a *attempt) Fatalf(format string, args ...any) {
	a.Helper()
	a.T.Fatalf("%s: %s", a.name, fmt.Sprintf(format, args...))
}

// untilDone calls try with 1, 2, 3… until it returns false.
func untilDone(t *testing.T, try func(t filetest.TB, n int64) bool) {
	t.Helper()
	for n, more := int64(1), true; more; n++ {
		func() {
			a := &attempt{T: t, name: fmt.Sprint("at ", n)}
			defer func() {
				for _, f := range slices.Backward(a.cleanups) {
					f()
				}
			}()
			more = try(a, n)
		}()
	}
}

// sweep tries each scenario with each fault at each disk call.
func sweep(t *testing.T, try func(tr *trial, fail func(act func()) bool) bool) {
	inMemory(t)
	for name, s := range scenarios() {
		for how, f := range faults {
			if !thorough && how != "from then on" {
				continue
			}
			t.Run(name+"/"+how, func(t *testing.T) {
				untilDone(t, func(t filetest.TB, n int64) bool {
					tr := newTrial(t, s, "")
					tr.req = tr.request(tr.plan()...)
					return try(tr, func(act func()) bool {
						reached := failing(f, n, act)
						if n == 1 && !reached {
							t.Fatalf("no disk call passed the seam")
						}
						return reached
					})
				})
			})
		}
	}
}

func TestFaultsDuringApproval(t *testing.T) {
	sweep(t, func(tr *trial, fail func(func()) bool) bool {
		var err error
		reached := fail(func() { _, err = tr.reviewer.Approve(ctx, tr.req.ID, governor.ApproveOptions{}) })
		req := tr.settle()
		if err == nil && req.Status != governor.StatusExecuted || !reached && err != nil {
			tr.t.Fatalf("approval said %v, but the request is %s", err, req.Status)
		}
		tr.finish(req)
		return reached
	})
}

func TestFaultsDuringUndo(t *testing.T) {
	sweep(t, func(tr *trial, fail func(func()) bool) bool {
		token := tr.approve(tr.req).UndoToken
		var err error
		reached := fail(func() { _, err = tr.reviewer.Undo(ctx, token, governor.UndoOptions{}) })
		req := tr.settle()
		if err == nil && req.Status != governor.StatusUndone || !reached && err != nil {
			tr.t.Fatalf("undo said %v, but the request is %s", err, req.Status)
		}
		tr.finish(req)
		return reached
	})
}

func TestFaultsDuringPurge(t *testing.T) {
	sweep(t, func(tr *trial, fail func(func()) bool) bool {
		token := tr.approve(tr.req).UndoToken
		reached := fail(func() { _, _ = tr.reviewer.Purge(ctx, governor.PurgeOptions{Tokens: []governor.Token{token}}) })
		tr.settle()
		// Either it all comes back, or the undo says that it is too late and changes nothing.
		if _, err := tr.reviewer.Undo(ctx, token, governor.UndoOptions{}); err != nil {
			tr.failsWith(err, governor.ErrExpired)
		} else if !reached {
			tr.t.Fatalf("undone after a purge")
		}
		tr.settle()
		tr.purgeByName()
		tr.leftNothing()
		return reached
	})
}

// dyingAt runs act as if its process died just before its nth call of a kind, and reports whether it did.
func dyingAt(n int64, isKind func(op, path string) bool, act func()) (died bool) {
	var calls atomic.Int64
	defer fsys.Intercept(func(op, path string) error {
		if calls.Load() >= n || isKind(op, path) && calls.Add(1) == n {
			return syscall.EIO
		}
		return nil
	})()
	act()
	return calls.Load() >= n
}

// changesPhase picks the moments at which a job has gone furthest in each phase.
func changesPhase(op, path string) bool {
	return op == "commit" || op == "rename" && (strings.Contains(path, "manifest") || strings.HasSuffix(path, "-doc"))
}

func TestFaultsDuringRecovery(t *testing.T) {
	for crash := int64(2); crash <= 5; crash++ {
		if !thorough && crash != 4 {
			continue
		}
		t.Run(fmt.Sprint("after crash ", crash), func(t *testing.T) {
			sweep(t, func(tr *trial, fail func(func()) bool) bool {
				died := dyingAt(crash, changesPhase, func() { _, _ = tr.reviewer.Approve(ctx, tr.req.ID, governor.ApproveOptions{}) })
				reached := fail(func() { _, _ = tr.reviewer.Status(ctx, tr.req.ID) })
				tr.finish(tr.settle())
				return reached && died // a simple job has fewer phases
			})
		})
	}
}

func TestFaultsOfCancellingRollBack(t *testing.T) {
	inMemory(t)
	untilDone(t, func(t filetest.TB, n int64) bool {
		tr := newTrial(t, mixed, "")
		tr.req = tr.request(tr.plan()...)
		interrupted, cancel := context.WithCancel(ctx)
		defer cancel()
		var calls atomic.Int64
		restore := fsys.Intercept(func(op, _ string) error {
			if op != "stat" && op != "open" && calls.Add(1) == n {
				cancel()
			}
			return nil
		})
		req, err := tr.reviewer.Approve(interrupted, tr.req.ID, governor.ApproveOptions{})
		restore()
		if err != nil { // no recovery is needed
			filetest.Equal(t, "after cancelling", tr.both(filetest.Snapshot), tr.start)
			tr.failsWith(err, context.Canceled)
		}
		if settled := tr.settle(); settled.Status != req.Status || (err == nil) != (req.Status == governor.StatusExecuted) {
			t.Fatalf("approval said %s, %v; the request is %s", req.Status, err, settled.Status)
		}
		return calls.Load() >= n
	})
}

// before calls f once, just before the first disk call op on a path that ends in suffix.
func before(t *testing.T, op, suffix string, f func()) {
	var done atomic.Bool
	t.Cleanup(fsys.Intercept(func(gotOp, path string) error {
		if gotOp == op && strings.HasSuffix(path, suffix) && !done.Swap(true) {
			f()
		}
		return nil
	}))
}

func TestAChangeAfterTheLastCheckIsStillCaught(t *testing.T) {
	for name, c := range map[string]struct {
		op    governor.Op
		later tree
	}{
		"the file to delete is edited":    {remove("a"), tree{"a": "edited"}},
		"the file to overwrite is edited": {overwrite("a", "new"), tree{"a": "edited"}},
		"the destination appears":         {move("a", "b"), tree{"b": "theirs"}},
		"the file to create appears":      {overwrite("b", "new"), tree{"b": "theirs"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, tree{"a": "a", "z": "z"})
			req := w.request(remove("z"), c.op)
			before(t, "rename", ".scrap", func() { w.write(c.later) })
			_, err := w.reviewer.Approve(ctx, req.ID, governor.ApproveOptions{})
			w.failsWith(err, governor.ErrStale)
			want := tree{"a": "a", "z": "z"}
			maps.Copy(want, c.later)
			w.holds(want)
			w.leftNothing()
		})
	}
}

func TestWorkDoneAfterACrashIsNeverRolledOver(t *testing.T) {
	w := newWorld(t, tree{"a": "a", "doc": "old", "sub/b": "b", "other": "o"})
	req := w.request(remove("a"), overwrite("doc", "new"), remove("sub/b"), overwrite("made/x", "x"))
	dyingAt(1, func(op, path string) bool { return op == "rename" && strings.HasSuffix(path, "placing.json") }, func() {
		_, _ = w.reviewer.Approve(ctx, req.ID, governor.ApproveOptions{})
	})
	w.write(tree{"a": "theirs", "doc": "their edit", "made/y": "y"})
	w.check(os.Remove(w.path("sub")))

	w.isNow(req.ID, governor.StatusDamaged)
	w.refuses(remove("doc"), governor.ErrDamaged, string(req.ID))
	w.do(remove("other"))
	w.purge(governor.PurgeOptions{All: true}, 1)
	if findings := w.unsound(governor.DoctorOptions{}); !strings.Contains(findings, "--repair") {
		t.Fatalf("doctor says %q", findings)
	}
	if findings := w.unsound(governor.DoctorOptions{Repair: true}); findings != "" {
		t.Fatalf("doctor says %q", findings)
	}
	w.isNow(req.ID, governor.StatusFailed)
	got := tree{}
	for path, content := range filetest.Read(t, w.root) {
		name, _, aside := strings.Cut(path, ".conflict-")
		got[fmt.Sprint(name, " ", aside)] = content
	}
	filetest.Equal(t, "repaired", got, tree{"a false": "a", "a true": "theirs", "doc false": "old", "doc true": "their edit", "sub/b false": "b", "made/y false": "y"})
}

func TestWorkOnWhatACrashedJobPlacedIsNeverLost(t *testing.T) {
	lastStep := func(op, path string) bool { return op == "rename" && strings.HasSuffix(path, "placing.json") }
	t.Run("restored by an undo", func(t *testing.T) {
		w := newWorld(t, tree{"dir/a": "a"})
		req := w.approve(w.request(removeTree("dir")))
		dyingAt(1, lastStep, func() { _, _ = w.reviewer.Undo(ctx, req.UndoToken, governor.UndoOptions{}) })
		w.write(tree{"dir/new": "later work"})
		w.purge(governor.PurgeOptions{All: true}, 0)
		w.isNow(req.ID, governor.StatusDamaged)
		w.holds(tree{"dir/a": "a", "dir/new": "later work"})
	})
	t.Run("edited keeping size and mtime", func(t *testing.T) {
		large := strings.Repeat("x", 4<<20+1)
		w := newWorld(t, nil)
		req := w.request(overwrite("vault", large))
		dyingAt(1, lastStep, func() { _, _ = w.reviewer.Approve(ctx, req.ID, governor.ApproveOptions{}) })
		w.editKeepingTimes("vault", "y"+large[1:])
		w.isNow(req.ID, governor.StatusDamaged)
		w.holds(tree{"vault": "y" + large[1:]})
	})
}

func TestALongLivedGovernorNoticesAnotherProcessCrash(t *testing.T) {
	w := newWorld(t, tree{"a": "a"})
	req, server := w.request(move("a", "b")), w.agent
	w.reopen()
	dyingAt(2, changesPhase, func() { _, _ = w.reviewer.Approve(ctx, req.ID, governor.ApproveOptions{}) })
	w.holds(nil) // it is in the slot
	w.agent = server
	w.request(remove("a"))
}
