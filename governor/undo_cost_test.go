package governor_test

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/disk/fsys"
)

// Disk calls stand for time here, which a test cannot rely on.
func TestUndoMakesDiskCallsInProportionToItsWork(t *testing.T) {
	inMemory(t)
	for name, prepare := range undoWorkloads {
		calls := func(n int) int64 {
			undo := prepare(newWorld(t, nil), n)
			var count atomic.Int64
			defer fsys.Intercept(func(string, string) error {
				count.Add(1)
				return nil
			})()
			undo()
			return count.Load()
		}
		if few, many := calls(6), calls(60); many > 12*few {
			t.Errorf("%s: %d calls for 6, and %d for 60", name, few, many)
		}
	}
}

// undoWorkloads each make n requests, and return the undo of them all.
var undoWorkloads = map[string]func(w *world, n int) (undo func()){
	"a run whose folders are gone": func(w *world, n int) func() {
		for i := range n {
			w.write(tree{fmt.Sprint(i, "/f"): "content"})
			w.do(remove(fmt.Sprint(i, "/f")))
			w.check(os.Remove(w.path(fmt.Sprint(i))))
		}
		return func() { w.rewindRun() }
	},
	"a run that edits one file": func(w *world, n int) func() {
		for i := range n {
			w.do(overwrite("f", fmt.Sprint(i)))
		}
		return func() { w.rewindRun() }
	},
	"paths of many requests": func(w *world, n int) func() {
		var opts governor.RewindOptions
		for i := range n {
			w.write(tree{fmt.Sprint(i): "content"})
			w.do(remove(fmt.Sprint(i)))
			opts.Only = append(opts.Only, w.path(fmt.Sprint(i)))
		}
		return func() {
			_, err := w.rewind(opts)
			w.check(err)
		}
	},
	"a tenth of one request's paths": func(w *world, n int) func() {
		var opts governor.RewindOptions
		var ops []governor.Op
		for i := range 10 * n {
			w.write(tree{fmt.Sprint(i): "content"})
			ops = append(ops, remove(fmt.Sprint(i)))
			if i < n {
				opts.Only = append(opts.Only, w.path(fmt.Sprint(i)))
			}
		}
		w.do(ops...)
		return func() {
			_, err := w.rewind(opts)
			w.check(err)
		}
	},
}

func BenchmarkUndo(b *testing.B) {
	for _, name := range slices.Sorted(maps.Keys(undoWorkloads)) {
		for _, n := range []int{50, 500} {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				for b.Loop() {
					b.StopTimer()
					undo := undoWorkloads[name](newWorld(b, nil), n)
					b.StartTimer()
					undo()
				}
			})
		}
	}
}
