package ledger

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/filegov/filegov/governor/internal/effects"
	"github.com/filegov/filegov/governor/internal/policy"
	"github.com/filegov/filegov/governor/internal/simulate"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/codec"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/pending"
)

// A Draft is a request that has passed the gate and is not stored yet.
type Draft struct {
	scope   model.Scope
	Preview Preview
	Seal    Seal
	content *pending.Content
	Ruling  policy.Ruling
}

// NewDraft simulates plan and captures its content.
func (l *Ledger) NewDraft(ctx context.Context, pol *policy.Policy, scope model.Scope, plan model.Plan) (*Draft, error) {
	// A crashed approval is rolled back first, or the plan would be made for a half-changed tree.
	damaged, err := l.Settled(ctx)
	if err != nil {
		return nil, err
	}
	sim := simulate.New(ctx, pol, scope, l.Listeners)
	content := l.store.NewContent()
	err = sim.Draft(plan, content)
	if err == nil {
		err = CheckUndamaged(damaged, sim.Effects)
	}
	if err != nil {
		_ = content.Close() // what it cannot remove is swept later
		return nil, err
	}
	d := draftOf(sim, pol, scope, content)
	d.Preview.Reason = plan.Reason
	return d, nil
}

// NewHostDraft drafts the request of a call that the host would run, and that
// puts the files of atRisk at risk. unruled decides those that no rule matches.
func (l *Ledger) NewHostDraft(ctx context.Context, pol *policy.Policy, scope model.Scope, atRisk []model.Op, unruled policy.Ruling) (*Draft, error) {
	sim := simulate.New(ctx, pol, scope, l.Listeners)
	if err := sim.Assess(atRisk, unruled); err != nil {
		return nil, err
	}
	d := draftOf(sim, pol, scope, nil)
	d.Preview.RunByHost = true
	return d, nil
}

func draftOf(sim *simulate.Simulation, pol *policy.Policy, scope model.Scope, content *pending.Content) *Draft {
	return &Draft{
		scope: scope, content: content, Ruling: sim.Ruling,
		Preview: Preview{Ops: sim.Effects, Warnings: sim.Warnings, Roots: sim.Roots},
		Seal:    Seal{Terms: pol.Terms, Preconditions: sim.Preconditions},
	}
}

// Close drops the content, unless it has been stored.
func (d *Draft) Close() { _ = d.content.Close() }

// Fingerprint covers the scope, the operations, their content and the state of their targets.
func (d *Draft) Fingerprint() string {
	return fingerprint(d.scope, d.Seal.Call, d.Preview.Ops, d.Seal.Preconditions)
}

// ToStored makes the draft ready for the store, so that little is left to do under its lock.
func (d *Draft) ToStored(expire time.Duration) (*Stored, pending.Parts, error) {
	now := time.Now()
	req := &Stored{Preview: d.Preview, Seal: d.Seal, Record: pending.Record{
		ID: pending.NewID(), Scope: d.scope, Status: model.StatusPending, Fingerprint: d.Fingerprint(), Created: now, Updated: now, Expires: now.Add(expire),
		Roots: d.Preview.Roots,
	}}
	if command := d.Preview.Exact; len(command) > maxKeptCommand {
		req.Seal.Command = command
		req.Preview.Exact = commandStart(command)
		req.Preview.Cut = true
	}
	parts := pending.Parts{Preview: codec.Encode(req.Preview), Seal: codec.Encode(req.Seal)}
	if d.content == nil || d.content.Size() == 0 {
		return req, parts, nil
	}
	parts.Content = d.content
	return req, parts, d.content.Finish()
}

// Park is Submit for a request that only a person can decide, and notifies them.
func (l *Ledger) Park(ctx context.Context, d *Draft) (model.Request, error) {
	req, err := l.Submit(ctx, d)
	if err == nil && !req.Repeated {
		l.Listeners.Notify(req)
	}
	return req, err
}

// Submit stores the draft as a pending request, unless the same one is
// waiting already. The draft has no fingerprint afterwards.
func (l *Ledger) Submit(ctx context.Context, d *Draft) (model.Request, error) {
	req, parts, err := d.ToStored(l.Timeouts.Expire)
	if err != nil {
		return model.Request{}, failure.Explain(err)
	}
	// A large plan needs the memory, so each piece is let go once it is in the next form.
	d.Seal.Preconditions = nil
	req.Seal.Preconditions = nil
	var waiting *Stored
	var quietAt uint64
	err = l.Update(ctx, func(tx *pending.Tx) error {
		earlier, err := tx.Latest(req.Fingerprint)
		switch {
		case errors.Is(err, pending.ErrNotFound):
		case err != nil:
			return err
		case hasSeal(earlier.Status) && !IsDue(earlier) && !d.lostItsRoot(tx, earlier):
			waiting, err = Load(tx, earlier)
			return err
		case earlier.Status == model.StatusDenied:
			req.Preview.Warnings = append(req.Preview.Warnings, deniedBefore(earlier))
			parts.Preview = codec.Encode(req.Preview)
		}
		if working, err := tx.Working(); err == nil && len(working) == 0 {
			quietAt = tx.Generation()
		}
		err = Add(tx, req, parts)
		parts = pending.Parts{}
		return err
	})
	if err != nil {
		return model.Request{}, failure.Explain(err)
	}
	if waiting != nil {
		return waiting.Repeated()
	}
	l.quietAt.Store(quietAt)
	if d.Ruling.Decision != model.Allow {
		l.Listeners.Emit(model.Event{Type: model.EventApprovalRequested}, req.Record)
	}
	return req.Request(), nil
}

// lostItsRoot reports whether an earlier request for the same operations was
// made in a saved root that has since been removed. It would be refused, while
// the draft, whose maker named that root for this once, can be approved.
func (d *Draft) lostItsRoot(tx *pending.Tx, earlier pending.Record) bool {
	then, err := readSeal(tx, earlier.ID)
	return err == nil && slices.ContainsFunc(d.Preview.Roots, func(root string) bool {
		return slices.Contains(then.Terms.Saved, root) && !slices.Contains(d.Seal.Terms.Saved, root)
	})
}

// Add stores what ToStored returned.
func Add(tx *pending.Tx, req *Stored, parts pending.Parts) error {
	return tx.Add(req.Record, parts, pending.Event{Time: req.Created, Type: "requested", Actor: "agent " + req.Scope.Agent})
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
	return l.RefuseCall(ctx, scope, "", err)
}

// RefuseCall is Refuse for a hooked command or tool call, whose start the log keeps.
func (l *Ledger) RefuseCall(ctx context.Context, scope model.Scope, call string, err error) error {
	e := failure.From(err)
	if e.Code == model.CodeFailed || e.Code == model.CodeBusy || e.Cause != nil && e.Code == model.CodeDamaged {
		return e // a failure, not a refusal
	}
	event := pending.Event{Type: "refused", Actor: "gate", Scope: scope, Detail: string(e.Code) + ": " + mask(e.Message)}
	if call != "" {
		event.Detail += fmt.Sprintf("; the call was %.200q", mask(call))
	}
	for _, p := range e.Problems {
		event.Paths = append(event.Paths, p.Path)
	}
	l.audit(ctx, event)
	return e
}

// audit records something that changed nothing. It stands whether or not the log can be written.
func (l *Ledger) audit(ctx context.Context, event pending.Event) {
	if l.Open() == nil {
		_ = l.store.Update(ctx, func(tx *pending.Tx) error { return tx.Audit(event) })
	}
}
