package governor

import (
	"context"
	"errors"
	"slices"

	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/pending"
)

// skip replaces a pending request by one without the operations that opts skips.
func (r *Reviewer) skip(ctx context.Context, id ID, opts ApproveOptions) (Request, error) {
	var req, replacement *stored
	var old *sealed
	defer func() { old.close() }()
	err := r.g.view(ctx, func(tx *pending.Tx) (err error) {
		if req, err = get(tx, r.sees, id); err != nil {
			return err
		}
		switch err = checkApprovable(req.Record, opts.Fingerprint); {
		case err == nil:
			old, err = loadSealed(tx, req)
		case errors.Is(err, errUnchanged):
			err = errEnded(req.Record)
		case errors.Is(err, ErrDecided) && req.ReplacedBy != "":
			replacement, err = get(tx, r.sees, req.ReplacedBy)
		}
		return err
	})
	switch {
	case err != nil:
		return req.result(err)
	case replacement != nil && replacement.isWithout(req, opts):
		return replacement.request()
	case replacement != nil:
		return req.result(errEnded(req.Record))
	}
	d, err := r.g.draftWithout(ctx, old, opts)
	if err != nil {
		return req.result(r.g.failCheck(ctx, req, err))
	}
	defer d.close()
	next, parts, err := d.record(r.g.opts.Expire)
	if err != nil {
		return req.result(err)
	}
	err = r.g.record(ctx, &req.Record, func(tx *pending.Tx, rec *pending.Record) error {
		rec.Decider, rec.ReplacedBy, rec.Note = r.name, next.ID, "replaced by "+string(next.ID)
		if err := move(tx, rec, StatusCancelled, pending.Event{Actor: r.name, Detail: rec.Note}); err != nil {
			return err
		}
		return add(tx, next, parts)
	})
	if err != nil {
		return req.result(err)
	}
	r.g.emit(Event{Type: EventApprovalResolved, Message: req.Note}, req.Record)
	return next.request()
}

// isWithout reports whether s is what skipping as in opts makes of old, so that a retry repeats.
func (s *stored) isWithout(old *stored, opts ApproveOptions) bool {
	was, wasErr := old.preview()
	now, nowErr := s.preview()
	if wasErr != nil || nowErr != nil {
		return false
	}
	kept, err := keptOps(was, opts)
	return err == nil && slices.EqualFunc(kept, now.Ops, func(i int, e Effect) bool {
		return was.Ops[i].Op == e.Op && was.Ops[i].Path == e.Path && was.Ops[i].To == e.To
	})
}

func (g *Governor) draftWithout(ctx context.Context, old *sealed, opts ApproveOptions) (*draft, error) {
	p, err := old.unseal()
	if err != nil {
		return nil, err
	}
	kept, err := keptOps(p, opts)
	if err != nil {
		return nil, err
	}
	all := old.ops(p)
	var ops []Op
	var effects []Effect
	var facts []fact
	for _, i := range kept {
		if span := old.seal.Facts[i].Content; span != nil {
			all[i].Content = span.reader(old.content)
		}
		ops, effects, facts = append(ops, all[i]), append(effects, p.Ops[i]), append(facts, old.seal.Facts[i])
	}
	pol, err := g.sealedPolicy(old, p)
	if err != nil {
		return nil, err
	}
	sim := g.simulation(ctx, pol, old.Scope)
	sim.content = g.state.store.NewContent()
	d, err := sim.draft(Plan{Reason: p.Reason, Ops: ops})
	// What is left must still do just what the reviewer was shown: skipping a
	// move out of a folder must not send that file to the trash with the folder.
	if err == nil || len(sim.refusals) > 0 {
		if changed := sim.departures(effects, facts); len(changed) > 0 {
			if _, err = g.recheck(ctx, old, pol, p); err == nil {
				err = problemsError(CodeConflict, "nothing was changed; skip that path too, or deny the request and say what to leave out", "other operations depend on the skipped ones", changed)
			}
		}
	}
	if err != nil {
		_ = sim.content.Close()
		return nil, err
	}
	d.preview.MadeFrom, d.preview.Exact = old.ID, p.Exact
	return d, nil
}

// keptOps returns the indexes of the operations that opts does not skip.
func keptOps(p *preview, opts ApproveOptions) (kept []int, err error) {
	if p.RunByHost {
		return nil, newError(CodeInvalid, "approve or deny it whole", "nothing can be skipped in a command that the host runs")
	}
	skip, err := realEntries(opts.Skip)
	if err != nil {
		return nil, err
	}
	byIndex := make([]bool, len(p.Ops))
	for _, n := range opts.SkipOps {
		if n < 1 || n > len(p.Ops) {
			return nil, newError(CodeInvalid, "count from 1", "the request has no operation %d", n)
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
					used[path], skipped = true, true
				}
			}
		}
		if !skipped {
			kept = append(kept, i)
		}
	}
	for _, path := range skip {
		if !used[path] {
			return nil, newError(CodeInvalid, "only whole operations can be skipped; `files show ID` lists them", "no operation of the request is at or below %q", path)
		}
	}
	if len(kept) == 0 {
		return nil, newError(CodeInvalid, "deny the request instead", "that skips every operation")
	}
	return kept, nil
}
