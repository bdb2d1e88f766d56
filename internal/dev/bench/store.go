//go:build linux

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"syscall"
	"time"

	"github.com/filegov/filegov/governor"
)

// library opens the workspace's store, to fill it faster than processes could.
func (w *workspace) library() *governor.Governor {
	g, err := governor.Open(governor.Options{Home: w.store, Roots: []string{w.root}, SavedRoots: []string{w.root}})
	w.check(err)
	return g
}

func (w *workspace) park(g *governor.Governor, run int, op governor.Op) governor.ID {
	req, err := g.Agent(governor.Scope{Agent: "bench", Run: fmt.Sprint(run)}).Request(w.ctx, governor.Plan{Ops: []governor.Op{op}})
	w.check(err)
	return req.ID
}

func listPending(w *workspace) round {
	names := numbered("list", w.scaled(10_000))
	w.create(names...)
	w.gioTrash(names...)
	w.create(names...)
	g := w.library()
	for i := 0; i < len(names) && w.err == nil; i++ {
		w.park(g, 0, governor.Delete(names[i]))
	}
	return func() []sample {
		var ours, theirs outcome
		w.inTurn(func() { ours = w.run(w.command(w.binary, "approvals", "--json"), nil) }, func() { theirs = w.peer(trashList) })
		var listed []reply
		w.check(json.Unmarshal(ours.out, &listed))
		w.expect(len(listed) == len(names), "files listed %d of %d requests", len(listed), len(names))
		items := bytes.Count(theirs.out, []byte(w.root))
		w.expect(items == len(names), "trash-list listed %d of %d items", items, len(names))
		n := comma(len(names))
		return []sample{times("`files approvals --json`, "+n+" pending", ours.took, "`trash-list`, "+n+" items", theirs.took, 0.25)}
	}
}

func longHistory(w *workspace) round {
	n := w.scaled(100_000)
	w.create("past.txt", "single.txt")
	w.makeHistory(n)
	syscall.Sync()
	full, empty := w.store, w.newStore("empty")
	return func() []sample {
		var ours, theirs [3]time.Duration
		in := func(store string, took *[3]time.Duration) func() {
			return func() {
				w.store = store
				took[0], took[1], took[2] = w.cycle("single.txt", 1)
			}
		}
		w.inTurn(in(full, &ours), in(empty, &theirs))
		var samples []sample
		for i, verb := range []string{"Request", "Approve", "Undo"} {
			samples = append(samples, times(verb+" with "+comma(n)+" past requests", ours[i], "an empty store", theirs[i], 1.2))
		}
		return samples
	}
}

// makeHistory ends n requests. One in ten is executed and keeps a slot in the
// trash; the rest are denied, which is quicker.
func (w *workspace) makeHistory(n int) {
	g := w.library()
	for i := 0; i < n && w.err == nil; i++ {
		id := w.park(g, i/100, governor.Overwrite("past.txt", bytes.NewReader(fmt.Append(nil, i))))
		reviewer := g.Reviewer(governor.Principal{Name: "bench", AllOrgs: true})
		var err error
		if i%10 == 0 {
			_, err = reviewer.Approve(w.ctx, id, governor.ApproveOptions{})
		} else {
			_, err = reviewer.Deny(w.ctx, id, "")
		}
		w.check(err)
	}
}
