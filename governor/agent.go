package governor

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/filegov/filegov/pending"
)

// An Agent is the handle to give to an agent. It can ask, watch and withdraw,
// and sees only the requests of its own org and name.
type Agent struct {
	g     *Governor
	scope Scope
}

// Agent returns a handle that makes requests in scope. An empty org is "local"
// and an empty name is "agent".
func (g *Governor) Agent(scope Scope) *Agent { return &Agent{g, completed(scope)} }

func completed(scope Scope) Scope {
	scope.Org, scope.Agent = cmp.Or(scope.Org, "local"), cmp.Or(scope.Agent, "agent")
	return scope
}

// Request gates and simulates plan, and parks it. When it returns a pending
// request, that survives a power cut and no file has changed. Asking again for
// the same operations on the same files returns the same request.
//
// The request runs at once only if the operator's rules allow all of it, or
// Options.Approver does. A refusal parks nothing and lists every refused operation.
func (a *Agent) Request(ctx context.Context, plan Plan) (Request, error) {
	if err := plan.check(); err != nil {
		return Request{}, err
	}
	pol, err := a.g.policy(a.g.todays())
	if err != nil {
		return Request{}, explain(err)
	}
	defer pol.close()
	d, err := a.g.draft(ctx, pol, a.scope, plan)
	if err != nil {
		return Request{}, a.g.refuse(ctx, a.scope, err)
	}
	defer d.close()
	d.toApprover = a.g.opts.Approver != nil
	req, err := a.g.park(ctx, d)
	switch {
	case err != nil || req.Status != StatusPending:
		return req, err
	case d.ruling.decision == Allow:
		return a.g.Reviewer(Principal{Name: d.ruling.actor(), Orgs: []string{a.scope.Org}}).Approve(ctx, req.ID, ApproveOptions{})
	case !d.toApprover:
		return req, nil
	}
	if req, err = a.g.consult(ctx, req); req.Status == StatusPending && !req.Repeated {
		a.g.notify(req)
	}
	return req, err
}

// Status returns one of the agent's requests as it stands.
func (a *Agent) Status(ctx context.Context, id ID) (Request, error) {
	return a.g.status(ctx, a.sees, id)
}

// Wait returns the request once it has been decided and is no longer running,
// by this process or any other. If ctx ends first it returns the request as it
// last stood, and an error that matches ctx's.
func (a *Agent) Wait(ctx context.Context, id ID) (Request, error) { return a.g.wait(ctx, a.sees, id) }

// Cancel withdraws a request that has not run.
func (a *Agent) Cancel(ctx context.Context, id ID) (Request, error) {
	return a.g.end(ctx, a.sees, id, StatusCancelled, "agent "+a.scope.Agent, "")
}

// A sight says whether a handle may know of a request, and if not, how it is told.
type sight func(pending.Record) error

func (a *Agent) sees(rec pending.Record) error {
	if rec.Scope.Org != a.scope.Org || rec.Scope.Agent != a.scope.Agent {
		return errNoSuch(string(rec.ID))
	}
	return nil
}

func errNoSuch(name string) error {
	return newError(CodeNotFound, hintList, "there is no request %q", name)
}

// get loads a request that the handle may see.
func get(tx *pending.Tx, sees sight, id ID) (*stored, error) {
	rec, err := tx.Get(id)
	if errors.Is(err, pending.ErrNotFound) {
		return nil, errNoSuch(string(id))
	} else if err != nil {
		return nil, err
	}
	if err := sees(rec); err != nil {
		return nil, err
	}
	return load(tx, rec)
}

func (g *Governor) status(ctx context.Context, sees sight, id ID) (Request, error) {
	var req *stored
	err := g.view(ctx, func(tx *pending.Tx) (err error) {
		req, err = get(tx, sees, id)
		return err
	})
	return req.result(err)
}

func (g *Governor) wait(ctx context.Context, sees sight, id ID) (Request, error) {
	// Even a wait that has no time left reports where the request stands.
	req, err := g.status(context.WithoutCancel(ctx), sees, id)
	if err != nil || !waiting(req.Status) {
		return req, err
	}
	for pause := 5 * time.Millisecond; ; pause = min(2*pause, 100*time.Millisecond) {
		select {
		case <-ctx.Done():
			return req, explain(ctx.Err())
		case <-time.After(pause):
		}
		var rec pending.Record
		err := g.view(ctx, func(tx *pending.Tx) (err error) {
			rec, err = tx.Get(id)
			return err
		})
		switch {
		case err == nil && (!waiting(rec.Status) || isDue(rec)):
			return g.status(context.WithoutCancel(ctx), sees, id)
		case err == nil:
			req.Status = rec.Status
		case ctx.Err() == nil && !errors.Is(err, pending.ErrBusy):
			return req, explain(err)
		}
	}
}

func waiting(s Status) bool { return s == StatusPending || s == StatusRunning }
