package cli

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/inbox"
)

// selects reports whether --agent and --run let a request through. The reviewer's handle applies --org.
func (a *app) selects(scope governor.Scope) bool {
	return (a.scope.Agent == "" || a.scope.Agent == scope.Agent) && (a.scope.Run == "" || a.scope.Run == scope.Run)
}

func (a *app) narrowed() bool { return a.scope.Agent != "" || a.scope.Run != "" }

func (a *app) selected(requests []governor.Request) []governor.Request {
	return slices.DeleteFunc(requests, func(req governor.Request) bool { return !a.selects(req.Scope) })
}

// list returns the selected requests that have one of statuses, or all of them if none is given.
func (a *app) list(ctx context.Context, r inbox.Reviewer, statuses ...governor.Status) ([]governor.Request, error) {
	return r.List(ctx, governor.ListOptions{Statuses: statuses, Agent: a.scope.Agent, Run: a.scope.Run, CheckStale: true})
}

// rejectEmptyFlags keeps an unset shell variable from widening what a command acts on.
func rejectEmptyFlags(cmd *cobra.Command, _ []string) error {
	for _, name := range []string{"org", "agent", "run", "fingerprint"} {
		if flag := cmd.Flags().Lookup(name); flag != nil && flag.Changed && flag.Value.String() == "" {
			return failure.Invalid("give it a value, or leave it out", "--%s is empty", name)
		}
	}
	return nil
}

// isWholeID lets a command skip a look-up, which would open the store once more.
func isWholeID(name string) bool {
	digits, ok := strings.CutPrefix(name, "P-")
	return ok && len(digits) == 32 && strings.Trim(digits, "0123456789abcdef") == ""
}

// findID resolves an id, a token or a prefix of either to a selected request.
func (a *app) findID(ctx context.Context, r inbox.Reviewer, name string) (governor.ID, error) {
	if isWholeID(name) && !a.narrowed() {
		return governor.ID(name), nil
	}
	id, _, err := a.find(ctx, r, name)
	return id, err
}

func (a *app) find(ctx context.Context, r inbox.Reviewer, name string) (governor.ID, governor.Token, error) {
	id, token, err := r.Find(ctx, name)
	if err != nil || !a.narrowed() {
		return id, token, err
	}
	req, err := r.Status(ctx, id)
	if err == nil && !a.selects(req.Scope) {
		err = failure.New(governor.CodeNotFound, "leave out --agent and --run", "request %s is not of that agent and run", id)
	}
	return id, token, err
}

// A watcher follows and withdraws requests. Agents and reviewers both can.
type watcher interface {
	Status(context.Context, governor.ID) (governor.Request, error)
	Wait(context.Context, governor.ID) (governor.Request, error)
	Cancel(context.Context, governor.ID) (governor.Request, error)
}

// A requester is a governor.Agent, here or behind a server.
type requester interface {
	Request(context.Context, governor.Plan) (governor.Request, error)
	watcher
}

// watch resolves name for status and cancel. They act as the server's agent if
// there is a server, as the agent that --agent names, or else as the local user.
func (a *app) watch(ctx context.Context, name string) (watcher, governor.ID, error) {
	if remote, err := remoteAgent(); err != nil || remote != nil {
		return remote, governor.ID(name), err
	}
	g, err := a.open()
	if err != nil {
		return nil, "", err
	}
	if a.scope.Agent == "" {
		r := g.Reviewer(a.principal())
		id, err := a.findID(ctx, r, name)
		return r, id, err
	}
	scope := a.requestScope()
	id, _, err := g.Reviewer(governor.Principal{Orgs: []string{scope.Org}}).Find(ctx, name)
	if errors.Is(err, governor.ErrForbidden) {
		err = failure.New(governor.CodeNotFound, failure.HintList, "there is no request %q", name)
	}
	return g.Agent(scope), id, err
}
