package machine

import (
	"context"
	"errors"
	"time"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/hub/protocol"
	"github.com/filegov/filegov/internal/inbox"
	"github.com/filegov/filegov/internal/text/secrets"
)

// obey waits for orders, and carries them out in turn.
func (s *session) obey(ctx context.Context) error {
	if err := s.sendResult(ctx); err != nil {
		return err
	}
	waiting, err := call[bool](ctx, s.hub, protocol.RouteWait, nil)
	if err != nil || !waiting {
		return err
	}
	orders, err := call[[]protocol.Order](ctx, s.hub, protocol.RouteTake, nil)
	if err != nil {
		return err
	}
	for _, o := range orders {
		r, err := s.reviewer(o.By)
		if err != nil {
			return err
		}
		// A cancelled approval is a failed one.
		result, err := carryOut(context.WithoutCancel(ctx), r, o)
		if errors.Is(err, governor.ErrBusy) { // the hub hands the order out again
			return err
		}
		if err != nil {
			refusal := *failure.From(err)
			refusal.Message, _ = secrets.Mask(refusal.Message) // which may repeat the reason for a denial
			result = protocol.Result{Error: &refusal}
		}
		result.Number = o.Number
		result.ID = o.ID
		result.Again = o.Again
		fitResult(&result)
		s.Log.Info("decided on the hub", "action", o.Action, "request", o.ID, "name", o.By, "refused", err != nil)
		s.unsent = []protocol.Result{result}
		if err := s.sendResult(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (s *session) sendResult(ctx context.Context) error {
	if s.unsent == nil {
		return nil
	}
	_, err := s.report(ctx, s.unsent)
	if err == nil {
		s.unsent = nil
	}
	return err
}

// carryOut does all that a hub can have a machine do. An order comes again if
// its result was lost, and then changes nothing: a request is decided only once,
// and an undo is bound to the request as it stood.
func carryOut(ctx context.Context, r inbox.Reviewer, o protocol.Order) (protocol.Result, error) {
	req, err := r.Status(ctx, o.ID)
	if err != nil {
		return protocol.Result{}, err
	}
	if req.Fingerprint != o.Fingerprint {
		return protocol.Result{}, failure.New(governor.CodeConflict, "nothing was changed; look at it again", "request %s does not have the fingerprint %q", o.ID, o.Fingerprint)
	}
	switch o.Action {
	case governor.ActionApprove:
		req, err = r.Approve(ctx, o.ID, governor.ApproveOptions{Fingerprint: o.Fingerprint, Skip: o.Skip, SkipOps: o.SkipOps})
	case governor.ActionDeny:
		req, err = r.Deny(ctx, o.ID, o.Reason)
	case governor.ActionUndo:
		undos, err := undoOnce(ctx, r, o, req)
		return protocol.Result{Undos: undos}, err
	default:
		err = failure.Invalid("nothing was changed; upgrade the machine", "this machine does not know the decision %q", o.Action)
	}
	mask(&req)
	return protocol.Result{Request: &req}, err
}

func undoOnce(ctx context.Context, r inbox.Reviewer, o protocol.Order, req governor.Request) ([]governor.Undo, error) {
	unchanged := req.UpdatedAt.Equal(o.Version)
	if o.DryRun || unchanged && o.Run == "" {
		return undo(ctx, r, o)
	}
	trial := o
	trial.DryRun = true
	undos, err := undo(ctx, r, trial)
	switch {
	case errors.Is(err, governor.ErrBusy), err != nil && unchanged:
		return nil, err
	case err == nil && undos[0].Repeated:
		undos[0].DryRun = false
		return undos, nil
	case errors.Is(err, governor.ErrNotFound) && o.Run != "" && req.Status == governor.StatusUndone:
		// Nothing of the run is in effect any more.
		return []governor.Undo{{Undone: req.UndoToken, UndoToken: req.RedoToken, ID: req.ID, Status: req.Status, Ops: []governor.Effect{}, Repeated: true}}, nil
	case !unchanged:
		return nil, errChanged(req)
	}
	if err := checkNoneNewer(ctx, r, undos, o.Version); err != nil {
		return nil, err
	}
	return undo(ctx, r, o)
}

// checkNoneNewer keeps the undo of a run from taking back what ran, or was redone, after it was ordered.
func checkNoneNewer(ctx context.Context, r inbox.Reviewer, undos []governor.Undo, version time.Time) error {
	version = version.Add(time.Microsecond) // the hub tells which request is the latest no more finely
	for _, one := range undos {
		req, err := r.Status(ctx, one.ID)
		if err != nil {
			return err
		}
		if req.Status == governor.StatusExecuted && req.UpdatedAt.After(version) {
			return errChanged(req)
		}
	}
	return nil
}

func errChanged(req governor.Request) error {
	return failure.New(governor.CodeConflict, "look at it again, and undo it if that is still wanted", "request %s has changed since the undo was ordered, and is now %s", req.ID, req.Status)
}

func undo(ctx context.Context, r inbox.Reviewer, o protocol.Order) ([]governor.Undo, error) {
	if o.Run == "" {
		one, err := r.Undo(ctx, o.Token, governor.UndoOptions{Only: o.Only, DryRun: o.DryRun})
		return []governor.Undo{one}, err
	}
	var undos []governor.Undo
	for one, err := range r.Rewind(ctx, governor.RewindOptions{Run: o.Run, Agent: o.Agent, Only: o.Only, DryRun: o.DryRun}) {
		if err != nil {
			return nil, err
		}
		undos = append(undos, one)
	}
	return undos, nil
}
