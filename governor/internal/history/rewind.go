package history

import (
	"cmp"
	"context"
	"slices"

	"github.com/filegov/filegov/governor/internal/effects"
	"github.com/filegov/filegov/governor/internal/ledger"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/text/escape"
	"github.com/filegov/filegov/internal/text/words"
	"github.com/filegov/filegov/pending"
	"github.com/filegov/filegov/trash"
)

// Rewind undoes the requests that opts selects as one job, and returns a result for each, latest first.
func (h *History) Rewind(ctx context.Context, opts model.RewindOptions) ([]model.Undo, error) {
	named, err := newNamedPaths(opts.Only)
	if err != nil {
		return nil, err
	}
	a := &attempt{force: opts.Force, dryRun: opts.DryRun, fingerprint: opts.Fingerprint}
	a.selection, err = h.lock(ctx, func(tx *pending.Tx) ([]*ledger.Stored, error) {
		if opts.Run == "" {
			return h.latest(tx, opts, named)
		}
		return h.ofRun(tx, opts)
	})
	if err != nil {
		return nil, err
	}
	defer a.unlock()

	a.command = withOnly(flags(opts), opts.Only)
	a.dropPurged()
	switch {
	case len(opts.Only) > 0:
		return h.rewindPaths(ctx, a, named, opts.Run)
	case opts.Run != "":
		return h.rewindRun(ctx, a, opts.Run)
	case len(a.requests) == 0:
		return nil, failure.New(model.CodeNotFound, h.ledger.HintNoHistory(), "there is nothing to undo here")
	}
	a.token = originOf(a.requests[0])
	return h.undoToken(ctx, a, nil)
}

func (h *History) rewindRun(ctx context.Context, a *attempt, run string) ([]model.Undo, error) {
	if err := a.checkRequests(); err != nil {
		return nil, err
	}
	targets := make([]trash.Target, len(a.requests))
	for i, req := range a.requests {
		targets[i].Origin = originOf(req)
	}
	plan, err := h.ledger.Trash().PlanRewind(ctx, targets, h.planOptions(ctx, a.requests, a.force))
	switch {
	case err != nil:
		return nil, h.explain(ctx, a, err)
	case !plan.Repeated:
		return h.carryOut(ctx, a, plan)
	case a.purged > 0:
		return nil, failure.New(model.CodeNotFound, failure.HintList, "all that is still in effect of run %q, %s, has been purged from the trash", run, words.Count(a.purged, "request"))
	}
	return nil, failure.New(model.CodeNotFound, failure.HintList, "nothing that run %q did is still in effect", run)
}

// flags selects the same requests on the command line.
func flags(opts model.RewindOptions) (flags []string) {
	if opts.Agent != "" {
		flags = append(flags, "--agent", escape.Shell(opts.Agent))
	}
	if opts.Run != "" {
		flags = append(flags, "--run", escape.Shell(opts.Run))
	}
	return flags
}

// ofRun returns the requests of a run that have been carried out, undone or not, latest first.
func (h *History) ofRun(tx *pending.Tx, opts model.RewindOptions) (requests []*ledger.Stored, err error) {
	inRoot := h.inRootOf(opts.InRootOf)
	exists := false
	for rec, err := range tx.InRun(opts.Run) {
		if err != nil {
			return nil, err
		} else if !h.maySee(rec) {
			continue
		}
		exists = true
		if len(rec.Tokens) == 0 || !ledger.IsOf(rec, opts.Agent, "") {
			continue
		}
		req, err := ledger.Load(tx, rec)
		if err != nil {
			return nil, err
		} else if inRoot(req) {
			requests = append(requests, req)
		}
	}
	if !exists {
		return nil, failure.New(model.CodeNotFound, "`files runs` lists the runs", "nothing is recorded for run %q: there is no such run, or it changed nothing that can be undone", opts.Run)
	}
	slices.SortFunc(requests, func(a, b *ledger.Stored) int { return cmp.Compare(b.JobSeqs[0], a.JobSeqs[0]) })
	return requests, nil
}

func (h *History) maySee(rec pending.Record) bool { return h.who.MayReview(rec.Scope.Org) }

// inRootOf returns a test for requests that changed something in the root of
// path, or anywhere. A command that had no files at risk left nothing to undo.
func (h *History) inRootOf(path string) func(*ledger.Stored) bool {
	root := h.ledger.Settings.RootOf(path)
	return func(req *ledger.Stored) bool {
		return slices.ContainsFunc(req.Preview.Ops, func(e model.Effect) bool { return root == "" || effects.Touches(e, root) })
	}
}

// latest returns the request in effect that ran or was redone last. If paths
// are named it returns all that may concern them, latest first.
func (h *History) latest(tx *pending.Tx, opts model.RewindOptions, named *namedPaths) (requests []*ledger.Stored, err error) {
	inRoot := h.inRootOf(opts.InRootOf)
	seen := map[model.ID]bool{}
	for job, err := range tx.Jobs() {
		if err != nil {
			return nil, err
		}
		rec := job.Record
		// What changed while no call was open is most likely a person's own work.
		unattributed := rec.Observed && rec.Scope == model.Scope{}
		if seen[rec.ID] || rec.Status != model.StatusExecuted || rec.Purged || unattributed || !h.maySee(rec) || !ledger.IsOf(rec, opts.Agent, "") {
			continue
		}
		if job.Token != rec.Tokens[0] {
			if e, err := eventAt(tx, job.Seq); err != nil {
				return nil, err
			} else if e.Type == ledger.EventPartlyUndone { // which does not make the rest any later
				continue
			}
		}
		seen[rec.ID] = true
		req, err := ledger.Load(tx, rec)
		if err != nil {
			return nil, err
		} else if !inRoot(req) {
			continue
		}
		requests = append(requests, req)
		if len(opts.Only) == 0 {
			return requests, nil
		}
	}
	return named.concerning(requests), nil
}
