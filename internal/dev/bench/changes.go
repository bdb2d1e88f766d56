//go:build linux

package main

import (
	"bytes"
	"os"
	"runtime/debug"
	"time"

	"github.com/filegov/filegov/governor"
)

func (w *workspace) gioTrash(names ...string) time.Duration {
	return w.peer(gio, append([]string{"trash"}, names...)...).took
}

func approveOne(w *workspace) round {
	return func() []sample {
		// A new name each round, or gio would search its trash for a free one.
		name := numbered("one", w.round+1)[w.round]
		var ours, theirs time.Duration
		w.inTurn(func() {
			w.create(name)
			ours = w.approve(w.requestDelete(name)).took
			w.holds(name, 0)
		}, func() {
			w.create(name)
			theirs = w.gioTrash(name)
			w.holds(name, 0)
		})
		return []sample{times("Approve one delete", ours, "`gio trash`", theirs)}
	}
}

func approveMany(w *workspace) round {
	n := w.scaled(1000)
	return func() []sample {
		names := numbered("many", (w.round+1)*n)[w.round*n:]
		var steps []step
		for _, name := range names {
			steps = append(steps, step{Op: governor.OpDelete, Path: name})
		}
		var ours, theirs time.Duration
		w.inTurn(func() {
			w.create(names...)
			req := w.requestPlan(w.encode(map[string][]step{"ops": steps}))
			ours = req.took + w.approve(req).took
			w.holds("many", 0)
		}, func() {
			w.create(names...)
			theirs = w.gioTrash(names...)
			w.holds("many", 0)
		})
		return []sample{times("Request and approve "+comma(n)+" deletes as one plan", ours, "`gio trash` on them", theirs)}
	}
}

// cycle deletes the n files at name and brings them back.
func (w *workspace) cycle(name string, n int) (request, approve, undo time.Duration) {
	req := w.requestDelete(name)
	done := w.approve(req)
	w.holds(name, 0)
	undone := w.undo(done)
	w.holds(name, n)
	return req.took, done.took, undone.took
}

// deleteTree has three walks: two for the seal, and one that tells whether the tree was altered in the trash.
func deleteTree(w *workspace) round {
	n := w.scaled(100_000)
	w.create(numbered("tree", n)...)
	return func() []sample {
		var request, approve, undo, walk time.Duration
		w.inTurn(func() {
			request, approve, undo = w.cycle("tree", n)
		}, func() {
			o := w.peer(du, "-s", "tree")
			w.expect(bytes.HasSuffix(o.out, []byte("\ttree\n")), "du printed %q", o.out)
			walk = o.took
		})
		return []sample{
			times("Request the delete of a "+comma(n)+"-file tree", request, "`du -s` on it", walk),
			times("Approve that", approve, "`du -s` on it", walk),
			times("Undo that", undo, "`du -s` on it", walk),
		}
	}
}

func largePlan(w *workspace) round {
	large, small := w.scaled(100_000), w.scaled(10_000)
	w.create(append(numbered("large-a", large), numbered("small-a", small)...)...)
	return func() []sample {
		var ours, theirs outcome
		w.inTurn(func() { ours = w.moveAll("large", large) }, func() { theirs = w.moveAll("small", small) })
		beside := "a plan of " + comma(small)
		return []sample{
			times("Request and approve a plan of "+comma(large)+" moves", ours.took, beside, theirs.took),
			memory("Peak memory of that", ours.peak, beside, theirs.peak),
		}
	}
}

// moveAll moves n files one by one, there in one round and back in the next.
func (w *workspace) moveAll(name string, n int) outcome {
	from, to := name+"-a", name+"-b"
	if w.round%2 == 1 {
		from, to = to, from
	}
	steps := make([]step, n)
	for i, path := range numbered(from, n) {
		steps[i] = step{governor.OpMove, path, to + path[len(from):]}
	}
	plan := w.encode(map[string][]step{"ops": steps})
	w.shrink()
	req := w.requestPlan(plan)
	w.shrink()
	done := w.approve(req)
	w.holds(from, 0)
	w.holds(to, n)
	return outcome{took: req.took + done.took, peak: max(req.peak, done.peak)}
}

// shrink resets this process's peak memory, from which Linux starts a child's.
func (w *workspace) shrink() {
	w.stdout = bytes.Buffer{}
	debug.FreeOSMemory()
	w.check(os.WriteFile("/proc/self/clear_refs", []byte("5"), 0))
}
