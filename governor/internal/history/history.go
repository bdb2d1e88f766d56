package history

import (
	"cmp"
	"context"
	"slices"

	"github.com/filegov/filegov/governor/internal/ledger"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/pending"
	"github.com/filegov/filegov/trash"
)

// A History is the requests that have run, as one reviewer may see and undo them.
type History struct {
	ledger *ledger.Ledger
	who    ledger.Authority
}

// New returns the History of who.
func New(l *ledger.Ledger, who ledger.Authority) *History { return &History{l, who} }

// A selection is the requests that an undo concerns, with their roots locked.
type selection struct {
	requests []*ledger.Stored
	damaged  []*ledger.Stored
	unlock   func()
}

// lock calls choose, and locks the roots of what it returns. If anything
// happened while it waited for the lock, it chooses again.
func (h *History) lock(ctx context.Context, choose func(*pending.Tx) ([]*ledger.Stored, error)) (*selection, error) {
	sel := &selection{unlock: func() {}}
	var locked []string
	var chosenAt uint64
	for {
		err := h.ledger.View(ctx, func(tx *pending.Tx) (err error) {
			if locked != nil && tx.Generation() == chosenAt {
				return nil
			}
			chosenAt = tx.Generation()
			if sel.requests, err = choose(tx); err != nil {
				return err
			}
			sel.damaged, err = ledger.LoadDamaged(tx)
			return err
		})
		if err != nil {
			sel.unlock()
			return nil, failure.Explain(err)
		}
		roots := ledger.RootsOf(recordsOf(sel.requests)...)
		if !slices.ContainsFunc(roots, func(root string) bool { return !slices.Contains(locked, root) }) {
			return sel, nil
		}
		sel.unlock()
		if sel.unlock, err = h.ledger.LockRoots(ctx, roots); err != nil {
			return nil, err
		}
		locked = roots
	}
}

func recordsOf(requests []*ledger.Stored) []pending.Record {
	recs := make([]pending.Record, len(requests))
	for i, req := range requests {
		recs[i] = req.Record
	}
	return recs
}

// originOf returns the token of the job that carried a request out.
func originOf(req *ledger.Stored) model.Token { return req.Tokens[0] }

// planOptions gives the trash the order in which the requests' jobs, and later ones, ran.
func (h *History) planOptions(ctx context.Context, requests []*ledger.Stored, force bool) trash.UndoOptions {
	seqs := map[model.Token]uint64{}
	var tokens []model.Token
	for _, req := range requests {
		for i, token := range req.Tokens {
			if _, seen := seqs[token]; !seen {
				tokens = append(tokens, token)
			}
			seqs[token] = req.JobSeqs[i]
		}
	}
	slices.SortStableFunc(tokens, func(a, b model.Token) int { return cmp.Compare(seqs[a], seqs[b]) })
	return trash.UndoOptions{History: tokens, Force: force, Since: func(first model.Token) ([]model.Token, error) { return h.jobsSince(ctx, first) }}
}

// jobsSince lists the jobs of every org that finished after first, oldest first.
func (h *History) jobsSince(ctx context.Context, first model.Token) (tokens []model.Token, err error) {
	err = h.ledger.Store().View(ctx, func(tx *pending.Tx) error {
		for job, err := range tx.Jobs() {
			if err != nil || job.Token == first {
				return err
			}
			tokens = append(tokens, job.Token)
		}
		return nil
	})
	slices.Reverse(tokens)
	return slices.Compact(tokens), err // a job that several requests share comes once for each
}

// eventAt returns the audit record with a sequence number.
func eventAt(tx *pending.Tx, seq uint64) (pending.Event, error) {
	for e, err := range tx.EventsAfter(seq - 1) {
		return e, err
	}
	return pending.Event{}, nil
}
