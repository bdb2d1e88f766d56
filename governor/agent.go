package governor

import (
	"context"
	"errors"

	"github.com/filegov/filegov/governor/internal/input"
	"github.com/filegov/filegov/governor/internal/ledger"
	"github.com/filegov/filegov/governor/internal/policy"
	"github.com/filegov/filegov/governor/internal/review"
	"github.com/filegov/filegov/internal/failure"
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
func (g *Governor) Agent(scope Scope) *Agent { return &Agent{g, ledger.WithDefaults(scope)} }

// Request gates and simulates plan, and parks it. When it returns a pending
// request, that survives a power cut and no file has changed. Asking again for
// the same operations on the same files returns the same request.
//
// The request runs at once only if the operator's rules allow all of it, or
// Options.Approver does. A refusal parks nothing and lists every refused operation.
func (a *Agent) Request(ctx context.Context, plan Plan) (Request, error) {
	if err := input.CheckPlan(plan); err != nil {
		return Request{}, err
	}
	pol, err := a.g.ledger.Settings.Current()
	if err != nil {
		return Request{}, failure.Explain(err)
	}
	defer pol.Close()
	draft, err := a.g.ledger.NewDraft(ctx, pol, a.scope, plan)
	if err != nil {
		return Request{}, a.g.ledger.Refuse(ctx, a.scope, err)
	}
	defer draft.Close()
	parked, err := a.g.ledger.Submit(ctx, draft)
	if err != nil || parked.Status != StatusPending {
		return parked, err
	}
	req, err := a.decideAtOnce(ctx, parked, draft.Ruling)
	if req.Status == StatusPending && !parked.Repeated {
		a.g.ledger.Listeners.Notify(req)
	}
	return req, err
}

// decideAtOnce lets the rules or the Approver decide a parked request, if either can.
func (a *Agent) decideAtOnce(ctx context.Context, parked Request, ruling policy.Ruling) (Request, error) {
	if ruling.Decision != Allow {
		if a.g.opts.Approver == nil {
			return parked, nil
		}
		return a.g.consult(ctx, parked)
	}
	rule := a.g.Reviewer(Principal{Name: ruling.Actor(), Orgs: []string{a.scope.Org}})
	req, err := rule.Approve(ctx, parked.ID, ApproveOptions{})
	if req.Status == StatusPending && !parked.Repeated { // its root was busy, say, so now it waits for a person
		a.g.ledger.Listeners.Emit(Event{Type: EventApprovalRequested}, pending.Record{ID: req.ID, Status: req.Status, Scope: req.Scope, Fingerprint: req.Fingerprint})
	}
	return req, err
}

// Status returns one of the agent's requests as it stands. A pending one has
// the warning "stale" if its files are found to have changed.
func (a *Agent) Status(ctx context.Context, id ID) (Request, error) {
	req, err := a.g.ledger.Status(ctx, a.authorize, id)
	return a.checked(ctx, req), err
}

// checked adds what the disk and the history say of a request that the agent may see.
func (a *Agent) checked(ctx context.Context, req Request) Request {
	a.g.Reviewer(Principal{Orgs: []string{a.scope.Org}}).history().AddUndos(ctx, &req)
	requests := []Request{req}
	review.WarnIfStale(ctx, a.g.ledger, requests)
	return requests[0]
}

// Wait returns the request once it has been decided and is no longer running,
// by this process or any other. If ctx ends first it returns the request as it
// last stood, and an error that matches ctx's.
func (a *Agent) Wait(ctx context.Context, id ID) (Request, error) {
	req, err := a.g.ledger.Wait(ctx, a.authorize, id)
	if err == nil || errors.Is(err, context.DeadlineExceeded) {
		req = a.checked(context.WithoutCancel(ctx), req)
	}
	return req, err
}

// Cancel withdraws a request that has not run.
func (a *Agent) Cancel(ctx context.Context, id ID) (Request, error) {
	return a.g.ledger.End(ctx, a.authorize, id, StatusCancelled, "agent "+a.scope.Agent, "")
}

func (a *Agent) authorize(rec pending.Record) error {
	if rec.Scope.Org != a.scope.Org || rec.Scope.Agent != a.scope.Agent {
		return ledger.ErrNoSuch(string(rec.ID))
	}
	return nil
}
