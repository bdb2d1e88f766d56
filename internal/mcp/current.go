package mcp

import (
	"cmp"
	"context"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/skills"
)

// A currentAgent finds the agent anew for each call, so that one set of tools
// serves every caller and follows changes to the config.
type currentAgent func(context.Context) (skills.Agent, error)

func (current currentAgent) Request(ctx context.Context, plan governor.Plan) (governor.Request, error) {
	agent, err := current(ctx)
	if err != nil {
		return governor.Request{}, err
	}
	req, err := agent.Request(ctx, plan)
	if p, ok := ctx.Value(parkedKey{}).(*parked); ok && err == nil && req.Status == governor.StatusPending {
		p.id = req.ID
	}
	return req, err
}

// An agentIn starts the relative paths of its requests at dir, if that is set.
type agentIn struct {
	currentAgent
	dir string
}

func (a agentIn) Request(ctx context.Context, plan governor.Plan) (governor.Request, error) {
	plan.Dir = cmp.Or(plan.Dir, a.dir)
	return a.currentAgent.Request(ctx, plan)
}

func (current currentAgent) Status(ctx context.Context, id governor.ID) (governor.Request, error) {
	return current.with(ctx, skills.Agent.Status, id)
}

func (current currentAgent) Wait(ctx context.Context, id governor.ID) (governor.Request, error) {
	return current.with(ctx, skills.Agent.Wait, id)
}

func (current currentAgent) Cancel(ctx context.Context, id governor.ID) (governor.Request, error) {
	return current.with(ctx, skills.Agent.Cancel, id)
}

func (current currentAgent) with(ctx context.Context, method func(skills.Agent, context.Context, governor.ID) (governor.Request, error), id governor.ID) (governor.Request, error) {
	agent, err := current(ctx)
	if err != nil {
		return governor.Request{}, err
	}
	return method(agent, ctx, id)
}
