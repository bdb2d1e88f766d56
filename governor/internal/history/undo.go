package history

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/filegov/filegov/governor/internal/effects"
	"github.com/filegov/filegov/governor/internal/ledger"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/pending"
	"github.com/filegov/filegov/trash"
)

// An attempt is one undo, however it was asked for.
type attempt struct {
	*selection
	force, dryRun bool
	fingerprint   string
	// token is what the undo was asked for by, if it was by one.
	token model.Token
	// only holds, for each request, the real paths that its undo is limited to.
	only map[model.ID][]string
	// purged counts the requests that were selected, but can no longer be undone.
	purged int
	// command repeats the undo, for hints.
	command []string
}

// Undo takes back what token did.
func (h *History) Undo(ctx context.Context, token model.Token, opts model.UndoOptions) (model.Undo, error) {
	a := &attempt{force: opts.Force, dryRun: opts.DryRun, fingerprint: opts.Fingerprint, token: token}
	var refused model.ID
	var err error
	a.selection, err = h.lock(ctx, func(tx *pending.Tx) (owners []*ledger.Stored, err error) {
		owners, refused, err = h.ownersOf(tx, token)
		return owners, err
	})
	if err != nil {
		return model.Undo{}, h.ledger.Refused(ctx, h.who, refused, err)
	}
	defer a.unlock()

	results, err := h.undoToken(ctx, a, opts.Only)
	if err != nil {
		return model.Undo{}, err
	}
	return combine(results), nil
}

// ownersOf returns the requests that have token, which are several if it rewound a run.
func (h *History) ownersOf(tx *pending.Tx, token model.Token) (owners []*ledger.Stored, refused model.ID, err error) {
	for rec, err := range tx.Match(string(token)) {
		if err != nil {
			return nil, "", err
		} else if !slices.Contains(rec.Tokens, token) {
			continue
		}
		if err := h.who.Authorize(rec); err != nil {
			return nil, rec.ID, err
		}
		req, err := ledger.Load(tx, rec)
		if err != nil {
			return nil, "", err
		}
		owners = append(owners, req)
	}
	if len(owners) == 0 {
		return nil, "", failure.New(model.CodeNotFound, failure.HintList, "no request has the token %q", token)
	}
	return owners, "", nil
}

func (h *History) undoToken(ctx context.Context, a *attempt, typed []string) ([]model.Undo, error) {
	a.dropPurged()
	if len(a.requests) == 0 {
		return nil, failure.Explain(fmt.Errorf("%s was %w", a.token, trash.ErrPurged))
	}
	if err := a.checkRequests(); err != nil {
		return nil, err
	}
	latest := a.requests[0]
	if latest.Preview.RunByHost && !latest.Observed && len(latest.Preview.Ops) == 0 && len(a.requests) == 1 {
		return nil, failure.New(model.CodeConflict, "nothing was changed; `files show "+string(latest.ID)+"` shows the command", "request %s saved no files: what its command did is beyond undo", latest.ID)
	}
	opts := h.planOptions(ctx, a.requests, a.force)
	var err error
	if opts.Only, err = effects.EntriesBefore(latest.Request(), typed); err != nil {
		return nil, err
	}
	a.command = withOnly([]string{string(a.token)}, opts.Only)
	a.only = map[model.ID][]string{}
	for _, req := range a.requests {
		a.only[req.ID] = opts.Only
		opts.Along = append(opts.Along, otherNames(req, opts.Only)...)
	}
	plan, err := h.ledger.Trash().PlanUndo(ctx, a.token, opts)
	if err != nil {
		return nil, h.explain(ctx, a, err)
	}
	if plan.Repeated {
		return a.repeated(plan), nil
	}
	return h.carryOut(ctx, a, plan)
}

func (a *attempt) dropPurged() {
	a.requests = slices.DeleteFunc(a.requests, func(req *ledger.Stored) bool {
		if req.Purged && (a.token != "" || req.Status == model.StatusExecuted) {
			a.purged++
		}
		return req.Purged
	})
}

// checkRequests refuses requests that are damaged, or whose roots are not there.
func (a *attempt) checkRequests() error {
	for _, req := range a.requests {
		if req.Status == model.StatusDamaged {
			return ledger.ErrEnded(req.Record)
		}
		if err := ledger.CheckRootsExist(req.Record); err != nil && (a.token != "" || req.Status == model.StatusExecuted) {
			return err
		}
	}
	return nil
}

// carryOut runs a plan as one job, unless this is a dry run, and returns a result for each request.
func (h *History) carryOut(ctx context.Context, a *attempt, plan *trash.Undo) ([]model.Undo, error) {
	var conflicts []trash.Conflict
	for _, share := range plan.Shares {
		conflicts = append(conflicts, share.Conflicts...)
	}
	if a.fingerprint != "" && len(conflicts) > 0 && a.fingerprint != fingerprintOf(conflicts) {
		return nil, h.explain(ctx, a, &trash.ConflictError{Conflicts: conflicts})
	}
	if err := ledger.CheckUndamaged(a.damaged, effectsOfUndo(plan.Entries)); err != nil {
		return nil, err
	}
	warnings := h.warnOfLastCopies(ctx, a, plan)
	var token model.Token
	if !a.dryRun {
		var err error
		if token, err = h.run(ctx, a, plan); err != nil {
			return nil, h.explain(ctx, a, err)
		}
	}
	results := h.results(ctx, a, plan, token, conflicts)
	if len(results) > 0 {
		results[0].Warnings = append(results[0].Warnings, warnings...)
	}
	return results, nil
}

func (h *History) run(ctx context.Context, a *attempt, plan *trash.Undo) (model.Token, error) {
	byOrigin := a.byOrigin()
	var shares []ledger.Share
	var recs []*pending.Record
	for _, share := range plan.Shares {
		if !share.Recorded {
			continue
		}
		req := byOrigin[share.Origin]
		event := pending.Event{Actor: h.who.Name, Type: eventOf(share), Detail: "undoes " + string(a.undone(req)), Paths: a.only[req.ID]}
		event.Warnings = lastingWarnings(req, share)
		shares = append(shares, ledger.Share{Record: &req.Record, InEffect: share.InEffect, Event: event})
		recs = append(recs, &req.Record)
	}
	token, err := h.ledger.Claim(ctx, recs...)
	if err != nil {
		return "", err
	}
	return token, h.ledger.RunJob(ctx, model.TaskUndoing, shares, func(job trash.Job) error { return h.ledger.Trash().Undo(ctx, job, plan) })
}

func (a *attempt) byOrigin() map[model.Token]*ledger.Stored {
	byOrigin := map[model.Token]*ledger.Stored{}
	for _, req := range a.requests {
		byOrigin[originOf(req)] = req
	}
	return byOrigin
}

// undone returns the token that the attempt takes back for a request.
func (a *attempt) undone(req *ledger.Stored) model.Token {
	if a.token != "" {
		return a.token
	}
	return originOf(req)
}

func eventOf(share *trash.Share) string {
	switch {
	case !share.InEffect:
		return "undone"
	case share.Redoes:
		return "redone"
	}
	return ledger.EventPartlyUndone
}

// explain words an error of the trash.
func (h *History) explain(ctx context.Context, a *attempt, err error) error {
	if errors.Is(err, trash.ErrChanged) {
		return failure.New(model.CodeConflict, "nothing was changed; try again", "%v", err)
	}
	if missing, ok := errors.AsType[*trash.RootError](err); ok {
		return failure.New(model.CodeConflict, "nothing was changed; "+ledger.HintMissingRoot(missing.Root), "%v", err)
	}
	if conflict, ok := errors.AsType[*trash.ConflictError](err); ok {
		return h.blocked(ctx, a, conflict)
	}
	return failure.Explain(err)
}
