package judge

import (
	"context"
	"slices"

	"github.com/filegov/filegov/confine"
	"github.com/filegov/filegov/governor/internal/ledger"
	"github.com/filegov/filegov/governor/internal/observe"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/pending"
	"github.com/filegov/filegov/trash"
)

// A call's files are saved in one of two ways before it runs. If a checkpoint
// holds them all, nothing more is copied, and the call is recorded once it has
// ended. Otherwise they are copied to the trash as a snapshot.

// isCovered reports whether a checkpoint holds all the files at risk.
func (h *hearing) isCovered() bool { return h.checkpoint.Holds(pathsAtRisk(h.draft.Preview.Ops)) }

// consent returns what the call may do, now that a rule or a person has agreed to it.
func (h *hearing) consent(by string) observe.Consent {
	consent := observe.Consent{By: by, CommandRule: h.risk.Commands.Rule}
	removals := slices.DeleteFunc(slices.Clone(h.draft.Preview.Ops), func(e model.Effect) bool { return e.Op == model.OpOverwrite })
	consent.Removes = pathsAtRisk(removals)
	for _, e := range removals {
		if e.Op == model.OpMove && !h.checkpoint.MadeByRun(e.Path) {
			consent.Arrivals = append(consent.Arrivals, e.To)
		}
	}
	for _, op := range h.call.Searched {
		if op.Kind != model.OpOverwrite {
			consent.Removes = append(consent.Removes, paths.Real(op.Path))
		}
	}
	return consent
}

// allow lets through a call that the rules allow.
func (h *hearing) allow(ctx context.Context) (model.Request, error) {
	by := h.draft.Ruling.Actor()
	if h.isCovered() {
		if err := h.ledger.View(ctx, h.checkUndamaged); err != nil {
			return model.Request{}, err
		}
		return model.Request{}, h.checkpoint.Open(ctx, h.consent(by))
	}
	req, parts, err := h.draft.ToStored(h.ledger.Timeouts.Expire)
	if err != nil {
		return model.Request{}, err
	}
	return h.snapshot(ctx, h.consent(by), func(tx *pending.Tx) (*ledger.Stored, error) {
		if err := ledger.Add(tx, req, parts); err != nil {
			return nil, err
		}
		return req, ledger.Start(tx, &req.Record, by)
	})
}

func (h *hearing) checkUndamaged(tx *pending.Tx) error {
	damaged, err := ledger.LoadDamaged(tx)
	if err != nil {
		return err
	}
	return ledger.CheckUndamaged(damaged, h.draft.Preview.Ops)
}

func (h *hearing) actor() string { return "agent " + h.scope.Agent }

// A claim finds or adds the request that a snapshot belongs to, and marks it as working.
type claim func(*pending.Tx) (*ledger.Stored, error)

// snapshot copies the files at risk to the trash. Whatever else the call changes
// is still observed, where there are checkpoints.
func (h *hearing) snapshot(ctx context.Context, consent observe.Consent, claim claim) (model.Request, error) {
	consent.Snapshot = pathsAtRisk(h.draft.Preview.Ops)
	req, err := h.copyToTrash(ctx, consent.Snapshot, claim)
	if err != nil {
		return req, err
	}
	return req, h.checkpoint.Open(ctx, consent)
}

func (h *hearing) copyToTrash(ctx context.Context, atRisk []string, claim claim) (model.Request, error) {
	var admitted []confine.Path
	for _, typed := range atRisk {
		path, err := h.policy.Gate.Resolve(typed, confine.ResolveOptions{})
		if err != nil {
			return model.Request{}, err
		}
		admitted = append(admitted, path)
	}
	unlock, err := h.ledger.LockRoots(ctx, ledger.RootsOf(pending.Record{Roots: h.draft.Preview.Roots}))
	if err != nil {
		return model.Request{}, err
	}
	defer unlock()
	var req *ledger.Stored
	err = h.ledger.Update(ctx, func(tx *pending.Tx) (err error) {
		err = h.checkUndamaged(tx)
		if err == nil {
			req, err = claim(tx)
		}
		return err
	})
	if err != nil {
		return model.Request{}, err
	}
	share := ledger.Share{Record: &req.Record, InEffect: true, Event: pending.Event{Actor: h.actor()}}
	return req.Result(h.ledger.RunJob(ctx, model.TaskSaving, []ledger.Share{share}, func(job trash.Job) error {
		return h.ledger.Trash().Save(ctx, job, admitted)
	}))
}
