package ledger

import (
	"context"
	"errors"
	"slices"

	"github.com/filegov/filegov/governor/internal/effects"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/pending"
)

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
			parts.Preview = req.Preview.encode()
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
