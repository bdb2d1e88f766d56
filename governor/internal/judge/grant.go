package judge

import (
	"context"
	"errors"

	"github.com/filegov/filegov/confine"
	"github.com/filegov/filegov/governor/internal/ledger"
	"github.com/filegov/filegov/governor/internal/policy"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/pending"
	"github.com/filegov/filegov/trash"
)

var errSpent = errors.New("another call has spent the grant")

// snapshot saves the files of a call that the rules allow.
func (h *Judge) snapshot(ctx context.Context, pol *policy.Policy, d *ledger.Draft) (model.Request, error) {
	req, parts, err := d.ToStored(h.Ledger.Timeouts.Expire)
	if err != nil {
		return model.Request{}, err
	}
	return h.save(ctx, pol, d, func(tx *pending.Tx) (*ledger.Stored, error) {
		if err := ledger.Add(tx, req, parts); err != nil {
			return nil, err
		}
		return req, ledger.Start(tx, &req.Record, d.Ruling.Actor())
	})
}

// spendOrPark spends the grant for this very call on these very files, or else asks for one.
func (h *Judge) spendOrPark(ctx context.Context, pol *policy.Policy, d *ledger.Draft) (model.Request, error) {
	d.Ruling = policy.Ruling{Decision: model.Ask}
	granted, outdated, err := h.findGrants(ctx, d)
	if err != nil {
		return model.Request{}, err
	}
	for _, old := range outdated {
		_ = h.Ledger.FailCheck(ctx, old, failure.New(model.CodeStale, "", "the files at risk changed after the command was granted"))
	}
	if granted == "" {
		return h.Ledger.Park(ctx, d)
	}
	req, err := h.save(ctx, pol, d, func(tx *pending.Tx) (*ledger.Stored, error) {
		req, err := ledger.Get(tx, func(pending.Record) error { return nil }, granted)
		if err != nil {
			return nil, err
		} else if req.Status != model.StatusGranted || ledger.IsDue(req.Record) {
			return nil, errSpent
		}
		req.Working = pending.NewToken()
		return req, tx.Put(model.StatusGranted, req.Record, pending.Event{})
	})
	if errors.Is(err, errSpent) {
		return h.Ledger.Park(ctx, d)
	}
	return req, err
}

// findGrants returns the grant that fits the draft, and those for the same call on other file states.
func (h *Judge) findGrants(ctx context.Context, d *ledger.Draft) (granted model.ID, outdated []*ledger.Stored, err error) {
	fingerprint := d.Fingerprint()
	err = h.Ledger.View(ctx, func(tx *pending.Tx) error {
		for rec, err := range tx.Records(model.StatusGranted) {
			if err != nil {
				return err
			}
			if rec.Fingerprint == fingerprint {
				granted = rec.ID
			} else if rec.Scope == h.Scope && rec.Working == "" {
				other, err := loadCall(tx, rec)
				if err != nil {
					return err
				} else if other.Seal.Call == d.Seal.Call {
					outdated = append(outdated, other)
				}
			}
		}
		return nil
	})
	return granted, outdated, err
}

func loadCall(tx *pending.Tx, rec pending.Record) (*ledger.Stored, error) {
	req, err := ledger.Load(tx, rec)
	if err != nil {
		return nil, err
	}
	return req, req.LoadSeal(tx) // a call has no content to close
}

// save claims a request for the drafted call, and copies its files at risk to the trash.
func (h *Judge) save(ctx context.Context, pol *policy.Policy, d *ledger.Draft, claim func(*pending.Tx) (*ledger.Stored, error)) (model.Request, error) {
	var paths []confine.Path
	for _, atRisk := range pathsAtRisk(d.Preview.Ops) {
		path, err := pol.Gate.Resolve(atRisk, confine.ResolveOptions{})
		if err != nil {
			return model.Request{}, err
		}
		paths = append(paths, path)
	}
	unlock, err := h.Ledger.LockRoots(ctx, ledger.RootsOf(pending.Record{Roots: d.Preview.Roots}))
	if err != nil {
		return model.Request{}, err
	}
	defer unlock()
	var req *ledger.Stored
	err = h.Ledger.Update(ctx, func(tx *pending.Tx) error {
		damaged, err := ledger.LoadDamaged(tx)
		if err == nil {
			err = ledger.CheckUndamaged(damaged, d.Preview.Ops)
		}
		if err == nil {
			req, err = claim(tx)
		}
		return err
	})
	if err != nil {
		return model.Request{}, err
	}
	share := ledger.Share{Record: &req.Record, InEffect: true, Event: pending.Event{Actor: "agent " + h.Scope.Agent}}
	return req.Result(h.Ledger.RunJob(ctx, model.TaskSaving, []ledger.Share{share}, func(job trash.Job) error {
		return h.Ledger.Trash().Save(ctx, job, paths)
	}))
}
