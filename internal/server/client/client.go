// Package client has an agent's and a reviewer's handle on a governor that a
// server runs. They need no key, store or config: the token says who is asking.
package client

import (
	"context"
	"errors"
	"net/http"
	"os"
	"time"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/server/wire"
)

// The variables that point a process at a server.
const (
	URLVar         = "FILEGOV_URL"
	TokenVar       = "FILEGOV_TOKEN" // an agent's
	ReviewTokenVar = "FILEGOV_REVIEW_TOKEN"
)

const (
	longPoll      = 30 * time.Second
	answerTimeout = time.Minute // for a call that does no work on the disk
	retryPause    = 250 * time.Millisecond
)

// A Client has the methods of a [governor.Agent]. Every error that they return
// is, or wraps, a *governor.Error.
type Client struct{ *connection }

// NewAgent returns a client for the server at address: an https URL, an http
// URL on loopback, or "unix:PATH". It does not connect yet.
func NewAgent(address, token string, source Source) (*Client, error) {
	c, err := connect(address, token, source)
	if err != nil {
		return nil, err
	}
	return &Client{c}, nil
}

// FromEnv returns a client for the server that the environment names, or nil if it names none.
func FromEnv() (*Client, error) {
	address := os.Getenv(URLVar)
	if address == "" {
		return nil, nil
	}
	return NewAgent(address, os.Getenv(TokenVar), variables(TokenVar, "agent"))
}

// Request is like [governor.Agent.Request]. Content is streamed.
//
// The server resolves paths as it sees them. A leading "~/" and plan.Dir are
// this side's, and are spelled out first; without Dir, a relative path starts
// at the server's root, wherever this side has it mounted.
func (c *Client) Request(ctx context.Context, plan governor.Plan) (governor.Request, error) {
	body, err := encode(ctx, plan)
	if err != nil {
		return governor.Request{}, err
	}
	defer body.close()
	req, err := c.received(call[governor.Request](ctx, c.connection, http.MethodPost, "/v1/requests", body.contentType, body.reader))
	if e, ok := errors.AsType[*governor.Error](err); ok && e.Code == governor.CodeOutsideRoot {
		e.Hint = "name a path inside a root as the server sees it, which may differ from where it is mounted here"
	}
	return req, err
}

// Status is like [governor.Agent.Status], and also takes a prefix of an id.
func (c *Client) Status(ctx context.Context, id governor.ID) (governor.Request, error) {
	review, err := c.getRequest(ctx, id, wire.ShowOptions{})
	return review.Request, err
}

// Cancel is like [governor.Agent.Cancel], and also takes a prefix of an id.
func (c *Client) Cancel(ctx context.Context, id governor.ID) (governor.Request, error) {
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	return act(ctx, c.connection, id, "cancel", struct{}{})
}

// Wait is like [governor.Agent.Wait]. It goes on waiting while the server restarts.
func (c *Client) Wait(ctx context.Context, id governor.ID) (governor.Request, error) {
	// Even a wait that has no time left reports where the request stands.
	req, err := c.Status(context.WithoutCancel(ctx), id)
	if err != nil {
		return req, err
	}
	for req.Status == governor.StatusPending || req.Status == governor.StatusRunning {
		pause := time.After(retryPause)
		now, err := c.getRequest(ctx, req.ID, wire.ShowOptions{Wait: longPoll})
		if err != nil && !IsTemporary(err) {
			return req, err
		}
		if err == nil && now.Status != req.Status {
			req = now.Request
			continue
		}
		select {
		case <-ctx.Done():
			return req, failedBy(ctx.Err(), "", "%v", ctx.Err())
		case <-pause:
		}
	}
	return req, nil
}
