package remote

import (
	"context"
	"iter"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/server/client"
)

// source words the errors about the arguments of NewAgent and NewReviewer.
func source() client.Source {
	return client.Source{Address: "the address", Token: "the second argument", Advice: "ask the server's operator for a token"}
}

// An Agent is a [governor.Agent] on a server, and can stand in for one in
// package skills. Its token sets its scope. Every error that it returns is, or
// wraps, a *governor.Error, and it is safe to repeat a call that got no answer.
type Agent struct{ c *client.Client }

// NewAgent returns an agent of the server at address: an https URL, an http URL
// on loopback, or "unix:PATH". It does not connect yet. If SSL_CERT_FILE is set,
// only the certificates in that file are trusted.
func NewAgent(address, token string) (*Agent, error) {
	c, err := client.NewAgent(address, token, source())
	if err != nil {
		return nil, err
	}
	return &Agent{c}, nil
}

// Request is like [governor.Agent.Request]. Paths mean what they do on the server, and content is streamed.
func (a *Agent) Request(ctx context.Context, plan governor.Plan) (governor.Request, error) {
	return a.c.Request(ctx, plan)
}

// Status is like [governor.Agent.Status].
func (a *Agent) Status(ctx context.Context, id governor.ID) (governor.Request, error) {
	return a.c.Status(ctx, id)
}

// Wait is like [governor.Agent.Wait]. It goes on waiting while the server restarts.
func (a *Agent) Wait(ctx context.Context, id governor.ID) (governor.Request, error) {
	return a.c.Wait(ctx, id)
}

// Cancel is like [governor.Agent.Cancel].
func (a *Agent) Cancel(ctx context.Context, id governor.ID) (governor.Request, error) {
	return a.c.Cancel(ctx, id)
}

// A Reviewer is a [governor.Reviewer] on a server, for the org of its token.
// Another org's request is ErrNotFound. It cannot purge, or reveal secrets.
//
// Cancelling a context only stops the wait: the server finishes a decision that it has begun.
type Reviewer struct{ c *client.Reviewer }

// NewReviewer is like [NewAgent], for a reviewer's token.
func NewReviewer(address, token string) (*Reviewer, error) {
	c, err := client.NewReviewer(address, token, source())
	if err != nil {
		return nil, err
	}
	return &Reviewer{c}, nil
}

// List is like [governor.Reviewer.List].
func (r *Reviewer) List(ctx context.Context, opts governor.ListOptions) ([]governor.Request, error) {
	return r.c.List(ctx, opts)
}

// Status is like [governor.Reviewer.Status].
func (r *Reviewer) Status(ctx context.Context, id governor.ID) (governor.Request, error) {
	return r.c.Status(ctx, id)
}

// Review is like [governor.Reviewer.Review].
func (r *Reviewer) Review(ctx context.Context, id governor.ID, opts governor.ReviewOptions) (governor.Review, error) {
	return r.c.Review(ctx, id, opts)
}

// Approve is like [governor.Reviewer.Approve].
func (r *Reviewer) Approve(ctx context.Context, id governor.ID, opts governor.ApproveOptions) (governor.Request, error) {
	return r.c.Approve(ctx, id, opts)
}

// Deny is like [governor.Reviewer.Deny].
func (r *Reviewer) Deny(ctx context.Context, id governor.ID, reason string) (governor.Request, error) {
	return r.c.Deny(ctx, id, reason)
}

// Cancel is like [governor.Reviewer.Cancel].
func (r *Reviewer) Cancel(ctx context.Context, id governor.ID) (governor.Request, error) {
	return r.c.Cancel(ctx, id)
}

// Undo is like [governor.Reviewer.Undo].
func (r *Reviewer) Undo(ctx context.Context, token governor.Token, opts governor.UndoOptions) (governor.Undo, error) {
	return r.c.Undo(ctx, token, opts)
}

// Rewind is like [governor.Reviewer.Rewind].
func (r *Reviewer) Rewind(ctx context.Context, opts governor.RewindOptions) iter.Seq2[governor.Undo, error] {
	return r.c.Rewind(ctx, opts)
}

// Log is like [governor.Reviewer.Log].
func (r *Reviewer) Log(ctx context.Context, opts governor.LogOptions) ([]governor.LogEntry, error) {
	return r.c.Log(ctx, opts)
}

// Events is like [governor.Reviewer.Events].
func (r *Reviewer) Events(ctx context.Context, opts governor.EventsOptions) ([]governor.LogEntry, error) {
	return r.c.Events(ctx, opts)
}

// Runs is like [governor.Reviewer.Runs].
func (r *Reviewer) Runs(ctx context.Context, opts governor.RunsOptions) ([]governor.Run, error) {
	return r.c.Runs(ctx, opts)
}

// Diff is like [governor.Reviewer.Diff].
func (r *Reviewer) Diff(ctx context.Context, opts governor.DiffOptions) (governor.Changes, error) {
	return r.c.Diff(ctx, opts)
}
