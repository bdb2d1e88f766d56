package judge

import (
	"context"
	"errors"

	"github.com/filegov/filegov/governor/internal/ledger"
	"github.com/filegov/filegov/governor/internal/policy"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/pending"
)

var errSpent = errors.New("another call has spent the grant")

// spendOrPark uses up the grant that a person gave for this call, if its files are
// still as they were then. Otherwise it parks a request for one.
func (h *hearing) spendOrPark(ctx context.Context) (req model.Request, spent bool, err error) {
	h.draft.Ruling = policy.Ruling{Decision: model.Ask}
	grant, outdated, err := h.findGrants(ctx)
	if err != nil {
		return req, false, err
	}
	for _, old := range outdated {
		_ = h.ledger.FailCheck(ctx, old, failure.New(model.CodeStale, "", "the files at risk changed after the command was granted"))
	}
	if grant.ID != "" {
		req, err = h.spend(ctx, grant)
		if !errors.Is(err, errSpent) {
			return req, err == nil, err
		}
	}
	req, err = h.ledger.Park(ctx, h.draft)
	return req, false, err
}

// spend lets a granted call through. Its request then becomes the record of
// what it did or, if no checkpoint could bring that back, a snapshot.
func (h *hearing) spend(ctx context.Context, grant pending.Record) (model.Request, error) {
	consent := h.consent(grant.Decider)
	if !h.isCovered() {
		return h.snapshot(ctx, consent, func(tx *pending.Tx) (*ledger.Stored, error) {
			req, err := unspent(tx, grant.ID)
			if err != nil {
				return nil, err
			}
			req.Working = pending.NewToken()
			return req, tx.Put(model.StatusGranted, req.Record, pending.Event{})
		})
	}
	// The call is opened first, so that something is sure to end the request.
	consent.Grant = grant.ID
	if err := h.checkpoint.Open(ctx, consent); err != nil {
		return model.Request{}, err
	}
	var req *ledger.Stored
	err := h.ledger.Update(ctx, func(tx *pending.Tx) (err error) {
		if err := h.checkUndamaged(tx); err != nil {
			return err
		}
		req, err = unspent(tx, grant.ID)
		if err != nil {
			return err
		}
		return ledger.SetStatus(tx, &req.Record, model.StatusRunning, pending.Event{Actor: h.actor()})
	})
	if err != nil {
		return model.Request{}, err
	}
	return req.Request(), nil
}

func unspent(tx *pending.Tx, id model.ID) (*ledger.Stored, error) {
	req, err := ledger.Get(tx, func(pending.Record) error { return nil }, id)
	if err == nil && (req.Status != model.StatusGranted || ledger.IsDue(req.Record)) {
		return nil, errSpent
	}
	return req, err
}

// findGrants returns the grant that fits the draft, if there is one, and those
// for the same call on other file states.
func (h *hearing) findGrants(ctx context.Context) (grant pending.Record, outdated []*ledger.Stored, err error) {
	fingerprint := h.draft.Fingerprint()
	err = h.ledger.View(ctx, func(tx *pending.Tx) error {
		for rec, err := range tx.Records(model.StatusGranted) {
			if err != nil {
				return err
			}
			if rec.Fingerprint == fingerprint {
				grant = rec
			} else if rec.Scope == h.scope && rec.Working == "" {
				other, err := loadCall(tx, rec)
				if err != nil {
					return err
				}
				if other.Seal.Call == h.draft.Seal.Call {
					outdated = append(outdated, other)
				}
			}
		}
		return nil
	})
	return grant, outdated, err
}

func loadCall(tx *pending.Tx, rec pending.Record) (*ledger.Stored, error) {
	req, err := ledger.Load(tx, rec)
	if err != nil {
		return nil, err
	}
	return req, req.LoadSeal(tx) // a call has no content to close
}
