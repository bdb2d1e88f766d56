package ledger

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/filegov/filegov/governor/internal/effects"
	"github.com/filegov/filegov/governor/internal/policy"
	"github.com/filegov/filegov/governor/internal/simulate"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/codec"
	"github.com/filegov/filegov/internal/disk/codec/format1"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/pending"
)

// A Draft is a request that has passed the gate and is not stored yet.
type Draft struct {
	scope   model.Scope
	Preview Preview
	Seal    seal
	content *pending.Content
	Ruling  policy.Ruling
	// ToApprover says that it may be decided at once, so nobody is notified yet.
	ToApprover bool
}

// NewDraft simulates plan and captures its content.
func (l *Ledger) NewDraft(ctx context.Context, pol *policy.Policy, scope model.Scope, plan model.Plan) (*Draft, error) {
	// A crashed approval is rolled back first, or the plan would be made for a half-changed tree.
	damaged, err := l.Settled(ctx)
	if err != nil {
		return nil, err
	}
	sim := simulate.New(ctx, pol, scope, l.Listeners)
	sim.Dir, sim.Content = plan.Dir, l.Opened.Store.NewContent()
	d, err := Simulated(sim, plan)
	if err == nil {
		err = CheckUndamaged(damaged, d.Preview.Ops)
	}
	if err != nil {
		_ = sim.Content.Close() // what it cannot remove is swept later
		return nil, err
	}
	return d, nil
}

// Simulated runs plan in s, and drafts the request if nothing is refused.
func Simulated(s *simulate.Simulation, plan model.Plan) (*Draft, error) {
	if err := s.Run(plan.Ops); err != nil {
		return nil, err
	}
	if err := cmp.Or(s.CheckKnown(s.Roots...), simulate.RefusalOf(s.Refusals, len(plan.Ops))); err != nil {
		return nil, err
	}
	return &Draft{
		scope: s.Scope, content: s.Content, Ruling: s.Ruling,
		Preview: Preview{Reason: plan.Reason, Ops: s.Effects, Warnings: s.Warnings.List, Roots: s.Roots, RunByHost: s.AtRisk},
		Seal:    seal{Terms: s.Terms, Preconditions: s.Preconditions},
	}, nil
}

func (d *Draft) Close() { _ = d.content.Close() }

func (d *Draft) Fingerprint() string {
	return fingerprint(d.scope, d.Seal.Call, d.Preview.Ops, d.Seal.Preconditions)
}

// ToStored makes the draft ready for the store, so that little is left to do under its lock.
func (d *Draft) ToStored(expire time.Duration) (*Stored, pending.Parts, error) {
	now := time.Now()
	req := &Stored{decoded: &d.Preview, Record: pending.Record{
		ID: pending.NewID(), Scope: d.scope, Status: model.StatusPending, Fingerprint: d.Fingerprint(), Created: now, Updated: now, Expires: now.Add(expire),
		Roots: d.Preview.Roots,
	}}
	parts := pending.Parts{Preview: codec.Encode(d.Preview), Seal: codec.Encode(d.Seal)}
	if d.content == nil || d.content.Size() == 0 {
		return req, parts, nil
	}
	parts.Content = d.content
	return req, parts, d.content.Finish()
}

// ErrUnchanged ends a transaction that has nothing to write, which saves its syncs.
var ErrUnchanged = errors.New("nothing to write")

// Park stores the draft, unless the same request is waiting already.
func (l *Ledger) Park(ctx context.Context, d *Draft) (model.Request, error) {
	req, parts, err := d.ToStored(l.Timeouts.Expire)
	if err != nil {
		return model.Request{}, failure.Explain(err)
	}
	var quietAt uint64
	err = l.update(ctx, func(tx *pending.Tx) error {
		if working, err := tx.Working(); err == nil && len(working) == 0 {
			quietAt = tx.Generation()
		}
		switch earlier, err := tx.Latest(req.Fingerprint); {
		case errors.Is(err, pending.ErrNotFound):
		case err != nil:
			return err
		case isOpen(earlier) && !d.outlives(tx, earlier):
			if req, err = Load(tx, earlier); err != nil {
				return err
			}
			return ErrUnchanged
		case earlier.Status == model.StatusDenied:
			d.Preview.Warnings = append(d.Preview.Warnings, deniedBefore(earlier))
			parts.Preview = codec.Encode(d.Preview)
		}
		return Add(tx, req, parts)
	})
	if errors.Is(err, ErrUnchanged) {
		return req.Repeated()
	} else if err != nil {
		return model.Request{}, failure.Explain(err)
	}
	l.quietAt.Store(quietAt)
	parked, err := req.request()
	if d.Ruling.Decision != model.Allow {
		l.Listeners.Emit(model.Event{Type: model.EventApprovalRequested}, req.Record)
		if !d.ToApprover {
			l.Listeners.Notify(parked)
		}
	}
	return parked, err
}

// outlives reports whether the draft can be approved where its twin no longer
// can, because a root that was saved then has been removed.
func (d *Draft) outlives(tx *pending.Tx, twin pending.Record) bool {
	var then seal
	if data, err := tx.Seal(twin.ID); err != nil || decodePart(twin.ID, data, format1.Seal, &then) != nil {
		return false
	}
	return slices.ContainsFunc(d.Preview.Roots, func(root string) bool {
		return slices.Contains(then.Terms.Saved, root) && !slices.Contains(d.Seal.Terms.Saved, root)
	})
}

func Add(tx *pending.Tx, req *Stored, parts pending.Parts) error {
	return tx.Add(req.Record, parts, pending.Event{Time: req.Created, Type: "requested", Actor: "agent " + req.Scope.Agent})
}

// isOpen reports whether a request may yet run.
func isOpen(rec pending.Record) bool {
	return !IsDue(rec) && slices.Contains([]model.Status{model.StatusPending, model.StatusGranted, model.StatusRunning}, rec.Status)
}

func deniedBefore(earlier pending.Record) model.Warning {
	const code = "denied_before"
	if earlier.Note == "" {
		return effects.NewWarning(code, "%s denied the same request before (%s)", earlier.Decider, earlier.ID)
	}
	return effects.NewWarning(code, "%s denied the same request before (%s): %s", earlier.Decider, earlier.ID, earlier.Note)
}

// Refuse records a refusal in the audit log, and returns it.
func (l *Ledger) Refuse(ctx context.Context, scope model.Scope, err error) error {
	e := failure.From(err)
	if e.Code == model.CodeFailed || e.Code == model.CodeBusy || e.Cause != nil && e.Code == model.CodeDamaged {
		return e // a fault, not a refusal
	}
	event := pending.Event{Type: "refused", Actor: "gate", Scope: scope, Detail: string(e.Code) + ": " + e.Message}
	for _, p := range e.Problems {
		event.Paths = append(event.Paths, p.Path)
	}
	l.audit(ctx, event)
	return e
}

// audit records something that changed nothing. It stands whether or not the log can be written.
func (l *Ledger) audit(ctx context.Context, event pending.Event) {
	if st, err := l.Open(); err == nil {
		_ = st.Store.Update(ctx, func(tx *pending.Tx) error { return tx.Audit(event) })
	}
}
