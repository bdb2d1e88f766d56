package ledger

import (
	"context"
	"errors"
	"slices"

	"github.com/filegov/filegov/governor/internal/effects"
	"github.com/filegov/filegov/governor/internal/simulate"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/text/view"
	"github.com/filegov/filegov/internal/text/words"
	"github.com/filegov/filegov/pending"
)

// Skip replaces a pending request by one without the operations that opts skips.
func (l *Ledger) Skip(ctx context.Context, who Authority, id model.ID, opts model.ApproveOptions) (model.Request, error) {
	var req, replacement *Stored
	defer func() { req.Close() }()
	err := l.View(ctx, func(tx *pending.Tx) (err error) {
		if req, err = Get(tx, who.Authorize, id); err != nil {
			return err
		}
		if err := checkFingerprint(req.Record, opts.Fingerprint); err != nil {
			return err
		}
		if req.ReplacedBy != "" {
			replacement, err = Get(tx, who.Authorize, req.ReplacedBy)
			return err
		}
		if err := checkPending(req.Record); err != nil {
			return err
		}
		return req.LoadSeal(tx)
	})
	switch {
	case err != nil:
		return req.Result(err)
	case replacement != nil && replacement.isWithout(req, opts):
		return replacement.Request(), nil
	case replacement != nil:
		return req.Result(ErrEnded(req.Record))
	}
	d, err := l.draftWithout(ctx, req, opts)
	if err != nil {
		return req.Result(l.FailCheck(ctx, req, err))
	}
	defer d.Close()
	d.Preview.Warnings = append(d.Preview.Warnings, leftOutWarning(req.Request(), d.Preview.Ops, who.Name))
	next, parts, err := d.ToStored(l.Timeouts.Expire)
	if err != nil {
		return req.Result(err)
	}
	err = l.Rewrite(ctx, &req.Record, func(tx *pending.Tx, rec *pending.Record) error {
		rec.Decider = who.Name
		rec.ReplacedBy = next.ID
		rec.Note = "replaced by " + string(next.ID)
		if err := SetStatus(tx, rec, model.StatusCancelled, pending.Event{Actor: who.Name, Detail: rec.Note}); err != nil {
			return err
		}
		return Add(tx, next, parts)
	})
	if err != nil {
		return req.Result(err)
	}
	l.Listeners.Emit(model.Event{Type: model.EventApprovalResolved, Message: req.Note}, req.Record)
	return next.Request(), nil
}

// leftOutWarning stays on the approved part, so that nobody takes it for the whole.
func leftOutWarning(whole model.Request, kept []model.Effect, by string) model.Warning {
	total := len(whole.Ops)
	whole.Ops = effects.Without(whole.Ops, kept)
	return effects.NewWarning(view.WarnLeftOut, "%s left out %s of the %s in request %.10s: %s",
		by, words.Number(len(whole.Ops)), words.Count(total, "operation"), whole.ID, whole.Summary())
}

// isWithout reports whether s is what skipping as in opts makes of old, so that a retry repeats.
func (s *Stored) isWithout(old *Stored, opts model.ApproveOptions) bool {
	was, now := &old.Preview, &s.Preview
	kept, err := keptOps(was, opts)
	return err == nil && slices.EqualFunc(kept, now.Ops, func(i int, e model.Effect) bool {
		return was.Ops[i].Op == e.Op && was.Ops[i].Path == e.Path && was.Ops[i].To == e.To
	})
}

func (l *Ledger) draftWithout(ctx context.Context, old *Stored, opts model.ApproveOptions) (*Draft, error) {
	p := &old.Preview
	kept, err := keptOps(p, opts)
	if err != nil {
		return nil, err
	}
	pol, err := l.SealedPolicy(old)
	if err != nil {
		return nil, err
	}
	sim := simulate.New(ctx, pol, old.Scope, l.Listeners)
	content := l.store.NewContent()
	if err := sim.Narrow(p.Ops, old.Seal.Preconditions, kept, old.Content, content); err != nil {
		_ = content.Close()
		return nil, l.whyNotNarrowed(ctx, old, kept, err)
	}
	d := draftOf(sim, pol, old.Scope, content)
	d.Preview.Reason = p.Reason
	d.Preview.MadeFrom = old.ID
	d.Preview.Exact = old.Command()
	return d, nil
}

// whyNotNarrowed tells a request that is stale from one whose operations depend on the skipped ones.
func (l *Ledger) whyNotNarrowed(ctx context.Context, old *Stored, kept []int, cause error) error {
	if !errors.Is(cause, model.ErrStale) {
		return cause
	}
	if err := l.Recheck(ctx, old); err != nil {
		return err
	}
	problems := failure.From(cause).Problems
	for i := range problems { // the reviewer knows the operations by their numbers in the whole request
		problems[i].Op = kept[problems[i].Op-1] + 1
	}
	const hint = "nothing was changed; leave that operation out too (`files review` can, without all that lies below its path), or deny the request and say what to leave out"
	e := failure.OfProblems(model.CodeConflict, hint, "other operations depend on the skipped ones", problems)
	e.Reason = model.ReasonDependsOnSkipped
	return e
}

// keptOps returns the indexes of the operations that opts does not skip.
func keptOps(p *Preview, opts model.ApproveOptions) (kept []int, err error) {
	if p.RunByHost {
		return nil, failure.New(model.CodeInvalid, "approve or deny it whole", "nothing can be skipped in a command that the host runs")
	}
	skip, err := effects.RealEntries(opts.Skip)
	if err != nil {
		return nil, err
	}
	byIndex := make([]bool, len(p.Ops))
	for _, n := range opts.SkipOps {
		if n < 1 || n > len(p.Ops) {
			return nil, failure.New(model.CodeInvalid, "count from 1", "the request has no operation %d", n)
		}
		byIndex[n-1] = true
	}
	used := map[string]bool{}
	for _, path := range skip {
		used[path] = false
	}
	for i, e := range p.Ops {
		skipped := byIndex[i]
		for _, end := range []string{e.Path, e.To, e.Via} {
			for _, path := range append(slices.Collect(paths.Ancestors(end)), end) {
				if _, ok := used[path]; ok {
					used[path] = true
					skipped = true
				}
			}
		}
		if !skipped {
			kept = append(kept, i)
		}
	}
	for _, path := range skip {
		if !used[path] {
			return nil, failure.New(model.CodeInvalid, "only whole operations can be skipped; `files show ID` lists them", "no operation of the request is at or below %q", path)
		}
	}
	if len(kept) == 0 {
		return nil, failure.New(model.CodeInvalid, "deny the request instead", "that skips every operation")
	}
	return kept, nil
}
