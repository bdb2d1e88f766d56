package governor_test

import (
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/disk/fsys"
)

// endless repeats text for ever.
type endless struct {
	text string
	read int
}

func (e *endless) Read(p []byte) (int, error) {
	n := copy(p, e.text[e.read%len(e.text):])
	e.read += n
	return n, nil
}

// sparse makes a file of size bytes that takes no space.
func (w *world) sparse(rel string, size int64) *os.File {
	f, err := os.Create(w.path(rel))
	w.check(err)
	w.t.Cleanup(func() { f.Close() })
	w.check(f.Truncate(size))
	return f
}

func TestLimitsAreRefusedBeforeAnyWork(t *testing.T) {
	w := newWorld(t, tree{"a": "a"})
	huge := w.sparse("huge", 1<<29+1)
	for name, plan := range map[string]governor.Plan{
		"operations": {Ops: make([]governor.Op, 100_001)},
		"reason":     {Reason: strings.Repeat("r", 4097), Ops: []governor.Op{remove("a")}},
		"content":    {Ops: []governor.Op{governor.Overwrite("a", huge), governor.Overwrite("b", huge)}},
	} {
		var err error
		if failing(faults["once"], 1, func() { _, err = w.agent.Request(ctx, plan) }) {
			t.Errorf("too much %s: the disk was touched", name)
		}
		w.failsWith(err, governor.ErrTooLarge, name)
	}
	w.refuses(edit("huge", "a", "b"), governor.ErrTooLarge)

	req, err := w.agent.Request(ctx, governor.Plan{Reason: strings.Repeat("r", 4096), Ops: []governor.Op{remove("a")}})
	w.check(err)
	_, err = w.reviewer.Deny(ctx, req.ID, strings.Repeat("r", 4097))
	w.failsWith(err, governor.ErrTooLarge)

	ops := &endless{text: `{"op": "delete", "path": "a"},`}
	_, err = governor.ParsePlan(io.MultiReader(strings.NewReader(`{"ops": [`), ops))
	if w.failsWith(err, governor.ErrTooLarge, "100,000"); ops.read > 101_000*len(ops.text) {
		t.Fatalf("read %d bytes of the plan", ops.read)
	}
}

func TestLimitsDeletingAHugeFileCostsWhatASmallOneDoes(t *testing.T) {
	w := newWorld(t, tree{"first": "", "small": "s"})
	w.sparse("huge", 1<<30)
	w.do(remove("first"))
	calls := map[string]int64{}
	for _, name := range []string{"small", "huge"} {
		var n atomic.Int64
		restore := fsys.Intercept(func(string, string) error { n.Add(1); return nil })
		w.undo(w.do(remove(name)))
		restore()
		calls[name] = n.Load()
	}
	if calls["huge"] > calls["small"] {
		t.Fatalf("disk calls: %v", calls)
	}
}

func TestLimitsContentIsStreamed(t *testing.T) {
	size := int64(64 << 20)
	if thorough {
		size = 1 << 30
	}
	w := newWorld(t, tree{"a": "a"})
	source := &endless{text: strings.Repeat("streamed", 1<<15)}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	w.do(governor.Overwrite("a", io.LimitReader(source, size)))
	runtime.ReadMemStats(&after)
	if info, err := os.Stat(w.path("a")); err != nil || info.Size() != size {
		t.Fatal(info, err)
	}
	if grown := int64(after.HeapSys) - int64(before.HeapSys); grown > 32<<20 {
		t.Fatalf("the heap grew by %d bytes", grown)
	}
	if thorough {
		w.refuses(governor.Overwrite("b", source), governor.ErrTooLarge, "1.0 GiB")
		w.purge(governor.PurgeOptions{All: true}, 1)
		w.leftNothing()
	}
}

func TestLimitsPendingRequestsOfAScope(t *testing.T) {
	if !thorough {
		t.Skip("it takes ten thousand requests; package pending checks the count itself")
	}
	inMemory(t)
	w := newWorld(t, nil)
	var last governor.Request
	for i := range 10_000 {
		last = w.request(overwrite("a", fmt.Sprint(i)))
	}
	if all := w.list(); len(all) != 10_000 || all[9999].ID != last.ID || all[0].Ops[0].Bytes != 1 {
		t.Fatalf("listed %d requests", len(all))
	}
	_, err := w.try(overwrite("a", "one more"))
	w.failsWith(err, governor.ErrTooLarge)
	w.approve(last)
	w.request(overwrite("a", "one more"))
}
