package governor

import (
	"context"
	"errors"

	"github.com/filegov/filegov/confine"
	"github.com/filegov/filegov/pending"
	"github.com/filegov/filegov/trash"
)

// snapshot saves the files of a call that the rules allow.
func (h *Hook) snapshot(ctx context.Context, pol *policy, d *draft) (Request, error) {
	req, parts, err := d.record(h.g.opts.Expire)
	if err != nil {
		return Request{}, err
	}
	return h.save(ctx, pol, d, func(tx *pending.Tx) (*stored, error) {
		if err := add(tx, req, parts); err != nil {
			return nil, err
		}
		return req, start(tx, &req.Record, d.ruling.actor())
	})
}

// spendOrPark spends the grant for this very call on these very files, or else asks for one.
func (h *Hook) spendOrPark(ctx context.Context, pol *policy, d *draft) (Request, error) {
	d.ruling = ruling{decision: Ask}
	granted, outdated, err := h.findGrants(ctx, d)
	if err != nil {
		return Request{}, err
	}
	for _, old := range outdated {
		_ = h.g.failCheck(ctx, old, newError(CodeStale, "", "the files at risk changed after the command was granted"))
	}
	if granted == "" {
		return h.g.park(ctx, d)
	}
	req, err := h.save(ctx, pol, d, func(tx *pending.Tx) (*stored, error) {
		req, err := get(tx, func(pending.Record) error { return nil }, granted)
		if err != nil {
			return nil, err
		} else if req.Status != StatusGranted || isDue(req.Record) {
			return nil, errUnchanged
		}
		req.Working = pending.NewToken()
		return req, tx.Put(StatusGranted, req.Record, pending.Event{})
	})
	if errors.Is(err, errUnchanged) { // another call has spent it
		return h.g.park(ctx, d)
	}
	return req, err
}

// findGrants returns the grant that fits the draft, and those for the same call on other file states.
func (h *Hook) findGrants(ctx context.Context, d *draft) (granted ID, outdated []*stored, err error) {
	fingerprint := d.fingerprint()
	err = h.g.view(ctx, func(tx *pending.Tx) error {
		for rec, err := range tx.Records(StatusGranted) {
			if err != nil {
				return err
			}
			if rec.Fingerprint == fingerprint {
				granted = rec.ID
			} else if rec.Scope == h.scope && rec.Working == "" {
				other, err := loadCall(tx, rec)
				if err != nil {
					return err
				} else if other.seal.Call == d.seal.Call {
					outdated = append(outdated, other.stored)
				}
			}
		}
		return nil
	})
	return granted, outdated, err
}

func loadCall(tx *pending.Tx, rec pending.Record) (*sealed, error) {
	req, err := load(tx, rec)
	if err != nil {
		return nil, err
	}
	call, err := loadSealed(tx, req) // a call has no content to close
	if err == nil {
		_, err = call.unseal()
	}
	return call, err
}

// save claims a request for the drafted call, and copies its files at risk to the trash.
func (h *Hook) save(ctx context.Context, pol *policy, d *draft, claim func(*pending.Tx) (*stored, error)) (Request, error) {
	var paths []confine.Path
	for _, atRisk := range pathsAtRisk(d.preview.Ops) {
		path, err := pol.gate.Resolve(atRisk, confine.ResolveOptions{})
		if err != nil {
			return Request{}, err
		}
		paths = append(paths, path)
	}
	unlock, err := h.g.lockWork(ctx)
	if err != nil {
		return Request{}, err
	}
	defer unlock()
	var req *stored
	err = h.g.claim(ctx, func(tx *pending.Tx) error {
		damaged, err := loadDamaged(tx)
		if err == nil {
			err = checkUndamaged(damaged, d.preview.Ops)
		}
		if err == nil {
			req, err = claim(tx)
		}
		return err
	})
	if err != nil {
		return Request{}, err
	}
	return req.result(h.g.runJob(ctx, &req.Record, TaskSaving, true, pending.Event{Actor: "agent " + h.scope.Agent}, func(job trash.Job) error {
		return h.g.state.trash.Save(ctx, job, paths)
	}))
}
