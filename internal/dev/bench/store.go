//go:build linux

package main

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/disk/own"
	"github.com/filegov/filegov/pending"
)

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
			samples = append(samples, times(verb+" with "+comma(n)+" past requests", ours[i], "an empty store", theirs[i]))
		}
		return samples
	}
}

// makeHistory ends n requests. One in 50 is executed and keeps a slot in the
// trash. The rest are denied, and share transactions, or this would take many minutes.
func (w *workspace) makeHistory(n int) {
	const group = 50
	g, err := governor.Open(governor.Options{Home: w.store, Roots: []string{w.root}, SavedRoots: []string{w.root}})
	w.check(err)
	store, err := pending.Open(pending.Options{Dir: w.store, KeyFile: filepath.Join(w.store, own.Key)})
	w.check(err)
	for i := 0; i < n && w.err == nil; i += group {
		agent := g.Agent(governor.Scope{Agent: "bench", Run: fmt.Sprint(i / 100)})
		overwrite := governor.Overwrite("past.txt", strings.NewReader(fmt.Sprint(i)))
		req, err := agent.Request(w.ctx, governor.Plan{Ops: []governor.Op{overwrite}})
		w.check(err)
		w.check(store.Update(w.ctx, func(tx *pending.Tx) error { return denyCopies(tx, req.ID, min(group, n-i)-1) }))
		_, err = g.Reviewer(governor.Principal{Name: "bench", AllOrgs: true}).Approve(w.ctx, req.ID, governor.ApproveOptions{})
		w.check(err)
	}
}

// denyCopies adds n requests like a pending one, and denies each.
func denyCopies(tx *pending.Tx, id pending.ID, n int) error {
	like, err := tx.Get(id)
	if err != nil {
		return err
	}
	preview, err := tx.Preview(id)
	if err != nil {
		return err
	}
	for range n {
		rec := like
		rec.ID = pending.NewID()
		rec.Fingerprint = fmt.Sprintf("%x", sha256.Sum256([]byte(rec.ID)))
		if err := tx.Add(rec, pending.Parts{Preview: preview}, pending.Event{Type: "requested", Actor: "agent bench"}); err != nil {
			return err
		}
		rec.Status = pending.Denied
		rec.Decider = "bench"
		if err := tx.Put(pending.Pending, rec, pending.Event{Actor: rec.Decider}); err != nil {
			return err
		}
	}
	return nil
}
