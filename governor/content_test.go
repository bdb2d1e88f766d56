package governor_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/filegov/filegov/governor"
)

func allowing(ops ...governor.OpKind) func(*governor.Options) {
	return func(o *governor.Options) {
		o.Rules = append(o.Rules, governor.Rule{Decision: governor.Allow, Ops: ops})
	}
}

// gets checks the status that a new request of op has.
func (w *world) gets(want governor.Status, op governor.Op) governor.Request {
	w.t.Helper()
	req, err := w.try(op)
	w.check(err)
	if req.Status != want {
		w.t.Fatalf("%s %s is %s, want %s", op.Kind, op.Path, req.Status, want)
	}
	return req
}

func (w *world) bytesInHome() (total int64) {
	w.check(filepath.Walk(w.opts.Home, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().IsRegular() {
			total += info.Size()
		}
		return err
	}))
	return total
}

// manyEdits returns a file of about size bytes, an operation for each of its n marks, and the result.
func manyEdits(size, n int) (before string, ops []governor.Op, after string) {
	filler := strings.Repeat("x", size/n)
	var was, now strings.Builder
	for i := range n {
		fmt.Fprintf(&was, "<old %d>%s", i, filler)
		fmt.Fprintf(&now, "<new %d>%s", i, filler)
		ops = append(ops, edit("big", fmt.Sprintf("<old %d>", i), fmt.Sprintf("<new %d>", i)))
	}
	return was.String(), ops, now.String()
}

func TestLimitsManyEditsToOneFileTakeTheSpaceOfOne(t *testing.T) {
	const size = 15 << 20
	before, ops, after := manyEdits(size, 30)
	var mostLive uint64
	w := newWorld(t, tree{"big": before}, func(o *governor.Options) {
		o.OnProgress = func(p governor.Progress) {
			if p.Task == governor.TaskChecking && p.Bytes > 25*size {
				mostLive = max(mostLive, liveHeap())
			}
		}
	})
	atStart := liveHeap()
	req := w.request(ops...)
	if mostLive == 0 || mostLive > atStart+3*size {
		t.Errorf("%d MiB were in use, against %d MiB before", mostLive>>20, atStart>>20)
	}
	if parked := w.bytesInHome(); parked > size*3/2 {
		t.Errorf("%d MiB are parked", parked>>20)
	}
	w.approve(req)
	if got, err := os.ReadFile(w.path("big")); err != nil || string(got) != after {
		t.Fatalf("the file does not have all the edits: %v", err)
	}
	runtime.KeepAlive(before)
}

func liveHeap() uint64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}

func TestLeavingOutAnEditNeedsTheVersionBeforeIt(t *testing.T) {
	skip := func(w *world, req governor.Request, op int) error {
		_, err := w.reviewer.Approve(ctx, req.ID, governor.ApproveOptions{SkipOps: []int{op}})
		return err
	}
	w := newWorld(t, tree{"a": "one two"})
	w.check(skip(w, w.request(edit("a", "one", "1"), edit("a", "two", "2")), 2))
	w.holds(tree{"a": "1 two"})

	before, ops, after := manyEdits(900<<10, 7)
	w = newWorld(t, tree{"big": before, "other": ""})
	req := w.request(append(ops, remove("other"))...)
	review, err := w.reviewer.Review(ctx, req.ID, governor.ReviewOptions{})
	w.check(err)
	if len(review.Diffs) == 0 || len(review.Diffs) >= len(ops) {
		t.Fatalf("%d diffs for %d edits, of which some versions were dropped", len(review.Diffs), len(ops))
	}
	w.failsWith(skip(w, req, 7), governor.ErrConflict, "only the result of all its edits")
	w.check(skip(w, req, 8))
	w.holds(tree{"big": after, "other": ""})
}

func TestAnEditWithAllReplacesEachOccurrence(t *testing.T) {
	all := func(old, replacement string) governor.Op {
		return governor.Op{Kind: governor.OpOverwrite, Path: "a", Edits: []governor.Edit{{Old: old, New: replacement, All: true}}}
	}
	w := newWorld(t, tree{"a": strings.Repeat("thw ", 1000)})
	w.refuses(all("absent", ""), governor.ErrInvalid, "does not occur")
	w.refuses(all("thw", strings.Repeat("x", 1<<20)), governor.ErrTooLarge, "larger than")
	w.do(all("thw", "the thw"))
	w.holds(tree{"a": strings.Repeat("the thw ", 1000)})
	w.do(all("the thw ", ""))
	w.holds(tree{"a": ""})
}

func TestAReadOnlyFileAsksAndASetuidOneWarns(t *testing.T) {
	w := newWorld(t, tree{"locked": "1", "tool": "2", "plain": "3"}, allowing(governor.OpOverwrite, governor.OpMove))
	w.needs(modes)
	w.check(os.Chmod(w.path("locked"), 0o444))
	w.check(os.Chmod(w.path("tool"), 0o755|fs.ModeSetuid))

	w.warns(w.gets(governor.StatusExecuted, overwrite("tool", "x")).Warnings, "setuid")
	for _, op := range []governor.Op{replace("plain", "locked"), {Kind: governor.OpCopy, Path: "plain", To: "locked", Replace: true}, overwrite("locked", "x")} {
		w.warns(w.gets(governor.StatusPending, op).Warnings, "read_only")
	}
	call := governor.Call{Tool: "Write", Dir: w.root, AtRisk: []governor.Op{overwrite(w.path("locked"), "x")}}
	if verdict := w.g.Hook(acme).Judge(ctx, call).Verdict; verdict != governor.VerdictGrant {
		t.Fatalf("a host's edit gets the verdict %s", verdict)
	}
}

func TestAllTheEditsThatCannotBeTheLastAreNamedAtOnce(t *testing.T) {
	before, ops, _ := manyEdits(1200<<10, 7)
	w := newWorld(t, tree{"big": before})
	req := w.request(ops...)
	opts := governor.ApproveOptions{SkipOps: []int{len(req.Ops)}}
	_, err := w.reviewer.Approve(ctx, req.ID, opts)
	for _, problem := range w.failsWith(err, governor.ErrConflict, "only the result of all its edits").Problems {
		opts.SkipOps = append(opts.SkipOps, problem.Op)
	}
	_, err = w.reviewer.Approve(ctx, req.ID, opts)
	w.check(err)
}
