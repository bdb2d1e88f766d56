package ledger

import (
	"context"
	"time"

	"github.com/filegov/filegov/governor/internal/policy"
	"github.com/filegov/filegov/governor/internal/simulate"
	"github.com/filegov/filegov/governor/model"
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
		req.Preview.Exact = KeptCommand(command)
		req.Preview.Cut = true
	}
	parts := pending.Parts{Preview: req.Preview.encode(), Seal: req.Seal.encode()}
	if d.content == nil || d.content.Size() == 0 {
		return req, parts, nil
	}
	parts.Content = d.content
	return req, parts, d.content.Finish()
}
