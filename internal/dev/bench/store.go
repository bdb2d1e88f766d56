//go:build linux

package main

import (
	"bytes"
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
