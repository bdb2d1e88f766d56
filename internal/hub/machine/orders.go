package machine

import (
	"context"
	"errors"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/hub/protocol"
	"github.com/filegov/filegov/internal/inbox"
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
			result = protocol.Result{Error: failure.From(err)}
		}
		result.Number = o.Number
		result.ID = o.ID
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
	if o.DryRun || req.UpdatedAt.Equal(o.Version) {
		return undo(ctx, r, o)
	}
	o.DryRun = true
	if undos, err := undo(ctx, r, o); err == nil && undos[0].Repeated {
		undos[0].DryRun = false
		return undos, nil
	}
	return nil, failure.New(governor.CodeConflict, "look at it again, and undo it if that is still wanted", "request %s has changed since the undo was ordered, and is now %s", o.ID, req.Status)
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
