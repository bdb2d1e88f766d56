package hub

import (
	"context"
	"slices"
	"time"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/hub/protocol"
	"github.com/filegov/filegov/internal/hub/store"
	"github.com/filegov/filegov/internal/text/words"
)

const (
	// resultWait is how long a decision waits for its machine, before it is answered as queued.
	resultWait = 4 * time.Second
	// maxOrder bounds a reason and the paths that a decision lists.
	maxOrder = 1 << 20
)

func (r reviewer) Approve(ctx context.Context, id governor.ID, opts governor.ApproveOptions) (governor.Request, error) {
	return r.decide(ctx, id, func(req governor.Request) (*protocol.Order, error) {
		approved := []governor.Status{governor.StatusGranted, governor.StatusRunning, governor.StatusExecuted, governor.StatusUndone}
		isShortened := func(w governor.Warning) bool { return w.Code == protocol.WarnShortened }
		switch {
		case opts.Fingerprint != "" && opts.Fingerprint != req.Fingerprint:
			return nil, failure.New(governor.CodeConflict, "nothing was changed; look at it again with `files show "+string(id)+"`", "request %s does not have the fingerprint %q", id, opts.Fingerprint)
		case slices.Contains(approved, req.Status) && len(opts.Skip)+len(opts.SkipOps) == 0:
			return nil, nil
		case req.Status != governor.StatusPending:
			return nil, errEnded(req)
		case slices.ContainsFunc(req.Warnings, isShortened):
			return nil, failure.New(governor.CodeTooLarge, "review it on the machine "+req.Machine, "the hub has only a part of request %s, and cannot approve it", id)
		}
		return r.order(req, protocol.Order{Action: governor.ActionApprove, Skip: opts.Skip, SkipOps: opts.SkipOps})
	})
}

func (r reviewer) Deny(ctx context.Context, id governor.ID, reason string) (governor.Request, error) {
	return r.decide(ctx, id, func(req governor.Request) (*protocol.Order, error) {
		switch req.Status {
		case governor.StatusDenied:
			return nil, nil
		case governor.StatusPending:
			return r.order(req, protocol.Order{Action: governor.ActionDeny, Reason: reason})
		}
		return nil, errEnded(req)
	})
}

// Cancel withdraws a queued decision. Only its machine can cancel a request.
func (r reviewer) Cancel(ctx context.Context, id governor.ID) (governor.Request, error) {
	return r.store.Withdraw(ctx, r.who, id)
}

// order puts the reviewer's name on o, and binds it to req.
func (r reviewer) order(req governor.Request, o protocol.Order) (*protocol.Order, error) {
	o.By = r.who.Name
	o.ID = req.ID
	o.Fingerprint = req.Fingerprint
	// A machine could not read a longer one, and it would block those behind it.
	if len(protocol.Encode(o)) > maxOrder || max(len(o.Skip), len(o.SkipOps), len(o.Only)) > protocol.MaxList {
		return nil, failure.New(governor.CodeTooLarge, "give a shorter reason, or fewer paths", "the decision is over %s", words.Size(maxOrder))
	}
	return &o, nil
}

// decide places an order. If orderFor makes none, the decision had been made before.
func (r reviewer) decide(ctx context.Context, id governor.ID, orderFor func(governor.Request) (*protocol.Order, error)) (governor.Request, error) {
	req, ticket, err := r.store.Place(ctx, r.who, id, orderFor)
	if err != nil {
		return req, err
	}
	if ticket.Number == 0 {
		req.Repeated = true
		return req, nil
	}
	result, err := r.await(ctx, req, ticket)
	if err != nil {
		now, _ := r.Status(ctx, id) // for those who show it beside the error
		return now, err
	}
	if result != nil && result.Request != nil {
		req = store.FromMachine(*result.Request, req.Machine)
	}
	req.Repeated = req.Repeated || ticket.Repeated
	return req, nil
}

// await returns the machine's result, or nil if the order is still queued.
func (r reviewer) await(ctx context.Context, req governor.Request, ticket store.Ticket) (*protocol.Result, error) {
	if ticket.Away {
		return nil, nil
	}
	result, err := r.store.Result(ctx, req.ID, ticket, resultWait)
	if err != nil || result == nil || result.Error == nil {
		return result, err
	}
	e := result.Error
	e.Fingerprint = "" // it serves only to force an undo, which a hub never does
	return nil, e
}

// errEnded tells someone who came too late what became of a request.
func errEnded(req governor.Request) error {
	hint := "nothing was changed; `files show " + string(req.ID) + "` shows where it stands"
	switch {
	case req.ReplacedBy != "":
		e := failure.New(governor.CodeDecided, hint, "request %s was already approved in part by %s, as request %s", req.ID, req.DecidedBy, req.ReplacedBy)
		e.Reason = governor.ReasonPartlyApproved
		return e
	case req.Status == governor.StatusExpired:
		return failure.New(governor.CodeExpired, hint, "request %s has expired", req.ID)
	case req.Status == governor.StatusStale:
		return failure.New(governor.CodeStale, hint, "%s: %s", req.ID, req.Note)
	}
	return failure.New(governor.CodeDecided, hint, "request %s is already %s (decided by %s)", req.ID, req.Status, req.DecidedBy)
}
