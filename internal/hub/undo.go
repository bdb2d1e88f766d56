package hub

import (
	"cmp"
	"context"
	"errors"
	"iter"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/hub/protocol"
	"github.com/filegov/filegov/internal/hub/store"
	"github.com/filegov/filegov/internal/text/escape"
	"github.com/filegov/filegov/internal/text/view"
)

func (r reviewer) Undo(ctx context.Context, token governor.Token, opts governor.UndoOptions) (governor.Undo, error) {
	if !protocol.IsName("U-", string(token)) {
		return governor.Undo{}, failure.New(governor.CodeNotFound, failure.HintList, "no request has the token %q", token)
	}
	id, _, err := r.Find(ctx, string(token))
	if err != nil {
		return governor.Undo{}, err
	}
	undos, err := r.undo(ctx, id, opts.Force, protocol.Order{Token: token, Only: opts.Only, DryRun: opts.DryRun})
	if err != nil {
		return governor.Undo{}, err
	}
	return undos[0], nil
}

// Rewind needs a run. Among many machines, the latest request is seldom the one that a person has in mind.
func (r reviewer) Rewind(ctx context.Context, opts governor.RewindOptions) iter.Seq2[governor.Undo, error] {
	return func(yield func(governor.Undo, error) bool) {
		undos, err := r.rewind(ctx, opts)
		if err != nil {
			yield(governor.Undo{}, err)
		}
		for _, undo := range undos {
			if !yield(undo, nil) {
				return
			}
		}
	}
}

func (r reviewer) rewind(ctx context.Context, opts governor.RewindOptions) ([]governor.Undo, error) {
	if opts.Run == "" {
		return nil, failure.Invalid("give a request's id or token, or --run RUN", "a hub has many machines, and does not guess what to undo")
	}
	run, latest, err := r.store.FindRun(ctx, r.who, opts)
	if err != nil {
		return nil, err
	}
	return r.undo(ctx, latest, opts.Force, protocol.Order{Run: run, Agent: opts.Agent, Only: opts.Only, DryRun: opts.DryRun})
}

// forceCommand names all that o selects, since a bare undo would take back the machine's latest request.
func forceCommand(o protocol.Order) string {
	command := "files undo --force " + string(o.Token)
	if o.Run != "" {
		command += "--run " + escape.Shell(o.Run)
	}
	if o.Agent != "" {
		command += " --agent " + escape.Shell(o.Agent)
	}
	for _, path := range o.Only {
		command += " --only " + escape.Shell(path)
	}
	return command
}

// undo returns at least one result, or an error.
func (r reviewer) undo(ctx context.Context, id governor.ID, force bool, o protocol.Order) ([]governor.Undo, error) {
	req, ticket, err := r.store.Place(ctx, r.who, id, func(req governor.Request) (*protocol.Order, error) {
		if force {
			return nil, failure.Invalid("nothing was changed; run `"+forceCommand(o)+"` on the machine "+req.Machine, "a hub never forces an undo")
		}
		if req.Status == governor.StatusPending {
			return nil, failure.New(governor.CodeConflict, "only a request that ran can be undone", "request %s is %s", id, req.Status)
		}
		o.Action = governor.ActionUndo
		o.Version = req.UpdatedAt
		return r.order(req, o)
	})
	if err != nil {
		return nil, err
	}
	result, err := r.await(ctx, req, ticket)
	if e, ok := errors.AsType[*governor.Error](err); ok && e.Reason == governor.ReasonLaterWork {
		e.Hint = "nothing was changed; a hub never forces an undo, but `" + forceCommand(o) + "` on the machine " + req.Machine + " does"
	}
	switch {
	case err != nil:
		return nil, err
	case result != nil && len(result.Undos) > 0:
		for _, undo := range result.Undos {
			store.AddRawPaths(undo.Ops, undo.Stays)
		}
		return result.Undos, nil
	case o.DryRun:
		return nil, failure.New(governor.CodeBusy, "nothing was changed; try again when it is back", "only the machine %q can make a dry run, and it does not answer", req.Machine)
	}
	return []governor.Undo{{
		Undone: cmp.Or(o.Token, view.Reversal(req)), ID: id, Status: req.Status, Ops: []governor.Effect{},
		Queued: governor.ActionUndo, Repeated: ticket.Repeated,
	}}, nil
}
