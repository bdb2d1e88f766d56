package governor

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/filegov/filegov/internal/codec"
	"github.com/filegov/filegov/pending"
)

// A draft is a request that has passed the gate and is not stored yet.
type draft struct {
	scope   Scope
	preview preview
	seal    seal
	content *pending.Content
	ruling  ruling
	// toApprover says that it may be decided at once, so nobody is notified yet.
	toApprover bool
}

// draft simulates plan and captures its content.
func (g *Governor) draft(ctx context.Context, pol *policy, scope Scope, plan Plan) (*draft, error) {
	// A crashed approval is rolled back first, or the plan would be made for a half-changed tree.
	damaged, err := g.settled(ctx)
	if err != nil {
		return nil, err
	}
	sim := g.simulation(ctx, pol, scope)
	sim.dir, sim.content = plan.Dir, g.state.store.NewContent()
	d, err := sim.draft(plan)
	if err == nil {
		err = checkUndamaged(damaged, d.preview.Ops)
	}
	if err != nil {
		_ = sim.content.Close() // what it cannot remove is swept later
		return nil, err
	}
	return d, nil
}

func (s *simulation) draft(plan Plan) (*draft, error) {
	if err := s.run(plan.Ops); err != nil {
		return nil, err
	}
	if err := cmp.Or(s.checkKnown(s.roots...), refusalOf(s.refusals, len(plan.Ops))); err != nil {
		return nil, err
	}
	return &draft{
		scope: s.scope, content: s.content, ruling: s.ruling,
		preview: preview{Reason: plan.Reason, Ops: s.effects, Warnings: s.warnings.list, Roots: s.roots, RunByHost: s.atRisk},
		seal:    seal{Terms: s.terms, Facts: s.facts},
	}, nil
}

func (d *draft) close() { _ = d.content.Close() }

func (d *draft) fingerprint() string {
	return fingerprint(d.scope, d.seal.Call, d.preview.Ops, d.seal.Facts)
}

// record makes the draft ready for the store, so that little is left to do under its lock.
func (d *draft) record(expire time.Duration) (*stored, pending.Parts, error) {
	now := time.Now()
	req := &stored{decoded: &d.preview, Record: pending.Record{
		ID: pending.NewID(), Scope: d.scope, Status: StatusPending, Fingerprint: d.fingerprint(), Created: now, Updated: now, Expires: now.Add(expire),
	}}
	parts := pending.Parts{Preview: codec.Encode(d.preview.fields), Seal: codec.Encode(d.seal.fields)}
	if d.content == nil || d.content.Size() == 0 {
		return req, parts, nil
	}
	parts.Content = d.content
	return req, parts, d.content.Finish()
}

// errUnchanged ends a transaction that has nothing to write, which saves its syncs.
var errUnchanged = errors.New("nothing to write")

// park stores the draft, unless the same request is waiting already.
func (g *Governor) park(ctx context.Context, d *draft) (Request, error) {
	req, parts, err := d.record(g.opts.Expire)
	if err != nil {
		return Request{}, explain(err)
	}
	var quietAt uint64
	err = g.update(ctx, func(tx *pending.Tx) error {
		if working, err := tx.Working(); err == nil && len(working) == 0 {
			quietAt = tx.Generation()
		}
		switch earlier, err := tx.Latest(req.Fingerprint); {
		case errors.Is(err, pending.ErrNotFound):
		case err != nil:
			return err
		case isOpen(earlier) && !d.outlives(tx, earlier):
			if req, err = load(tx, earlier); err != nil {
				return err
			}
			return errUnchanged
		case earlier.Status == StatusDenied:
			d.preview.Warnings = append(d.preview.Warnings, deniedBefore(earlier))
			parts.Preview = codec.Encode(d.preview.fields)
		}
		return add(tx, req, parts)
	})
	if errors.Is(err, errUnchanged) {
		return req.repeated()
	} else if err != nil {
		return Request{}, explain(err)
	}
	g.quietAt.Store(quietAt)
	parked, err := req.request()
	if d.ruling.decision != Allow {
		g.emit(Event{Type: EventApprovalRequested}, req.Record)
		if !d.toApprover {
			g.notify(parked)
		}
	}
	return parked, err
}

// outlives reports whether the draft can be approved where its twin no longer
// can, because a root that was saved then has been removed.
func (d *draft) outlives(tx *pending.Tx, twin pending.Record) bool {
	var then seal
	if data, err := tx.Seal(twin.ID); err != nil || !codec.Decode(data, then.fields) {
		return false
	}
	return slices.ContainsFunc(d.preview.Roots, func(root string) bool {
		return slices.Contains(then.Terms.Saved, root) && !slices.Contains(d.seal.Terms.Saved, root)
	})
}

func add(tx *pending.Tx, req *stored, parts pending.Parts) error {
	return tx.Add(req.Record, parts, pending.Event{Time: req.Created, Type: "requested", Actor: "agent " + req.Scope.Agent})
}

// isOpen reports whether a request may yet run.
func isOpen(rec pending.Record) bool {
	return !isDue(rec) && slices.Contains([]Status{StatusPending, StatusGranted, StatusRunning}, rec.Status)
}

func deniedBefore(earlier pending.Record) Warning {
	const code = "denied_before"
	if earlier.Note == "" {
		return newWarning(code, "%s denied the same request before (%s)", earlier.Decider, earlier.ID)
	}
	return newWarning(code, "%s denied the same request before (%s): %s", earlier.Decider, earlier.ID, earlier.Note)
}

// refuse records a refusal in the audit log, and returns it.
func (g *Governor) refuse(ctx context.Context, scope Scope, err error) error {
	e := asError(err)
	if e.Code == CodeFailed || e.Code == CodeBusy || e.cause != nil && e.Code == CodeDamaged {
		return e // a fault, not a refusal
	}
	event := pending.Event{Type: "refused", Actor: "gate", Scope: scope, Detail: string(e.Code) + ": " + e.Message}
	for _, p := range e.Problems {
		event.Paths = append(event.Paths, p.Path)
	}
	g.audit(ctx, event)
	return e
}

// audit records something that changed nothing. It stands whether or not the log can be written.
func (g *Governor) audit(ctx context.Context, event pending.Event) {
	if st, err := g.open(); err == nil {
		_ = st.store.Update(ctx, func(tx *pending.Tx) error { return tx.Audit(event) })
	}
}
