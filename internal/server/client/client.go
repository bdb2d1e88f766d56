// Package client is an agent's handle on a governor that a server runs. It needs
// no key, store or config: the token says who is asking.
package client

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"os"
	"time"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/failure"
)

// The variables that point a process at a server.
const (
	URLVar   = "FILEGOV_URL"
	TokenVar = "FILEGOV_TOKEN"
)

const (
	longPoll      = 30 * time.Second
	answerTimeout = time.Minute // for a call that does no work on the disk
	retryPause    = 250 * time.Millisecond
)

// A Client has the methods of a [governor.Agent]. Every error that they return
// is, or wraps, a *governor.Error.
type Client struct {
	address string // as it was given
	base    string
	token   string
	http    *http.Client
}

// FromEnv returns a client for the server that the environment names, or nil if it names none.
func FromEnv() (*Client, error) {
	address := os.Getenv(URLVar)
	if address == "" {
		return nil, nil
	}
	return New(address, os.Getenv(TokenVar))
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
	req, err := c.call(ctx, http.MethodPost, "/v1/requests", body.contentType, body.reader)
	if e, ok := errors.AsType[*governor.Error](err); ok && e.Code == governor.CodeOutsideRoot {
		e.Hint = "name a path inside a root as the server sees it, which may differ from where it is mounted here"
	}
	return req, err
}

// Status is like [governor.Agent.Status], and also takes a prefix of an id.
func (c *Client) Status(ctx context.Context, id governor.ID) (governor.Request, error) {
	return c.about(ctx, http.MethodGet, id, "")
}

// Cancel is like [governor.Agent.Cancel], and also takes a prefix of an id.
func (c *Client) Cancel(ctx context.Context, id governor.ID) (governor.Request, error) {
	return c.about(ctx, http.MethodPost, id, "/cancel")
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
		now, err := c.about(ctx, http.MethodGet, req.ID, "?wait="+longPoll.String())
		if _, unanswered := errors.AsType[*causedError](err); err != nil && !unanswered && !errors.Is(err, governor.ErrBusy) {
			return req, err
		}
		if err == nil && now.Status != req.Status {
			req = now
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

func (c *Client) about(ctx context.Context, method string, id governor.ID, rest string) (governor.Request, error) {
	if id == "" || id == "." || id == ".." {
		return governor.Request{}, failure.Invalid("give the id of a request (P-…)", "%q is not an id", id)
	}
	ctx, cancel := context.WithTimeout(ctx, longPoll+answerTimeout)
	defer cancel()
	return c.call(ctx, method, "/v1/requests/"+url.PathEscape(string(id))+rest, "", nil)
}

func (c *Client) call(ctx context.Context, method, path, contentType string, body io.Reader) (governor.Request, error) {
	r, err := http.NewRequestWithContext(ctx, method, c.base+path, body)
	if err != nil {
		return governor.Request{}, c.unanswered(err)
	}
	r.Header.Set("Authorization", "Bearer "+c.token)
	if body != nil {
		r.Header.Set("Content-Type", contentType)
	}
	resp, err := c.http.Do(r)
	if err != nil {
		return governor.Request{}, c.unanswered(err)
	}
	defer resp.Body.Close()
	text, err := io.ReadAll(resp.Body)
	if err != nil {
		return governor.Request{}, c.unanswered(err)
	}
	var answer struct {
		governor.Request
		Error *governor.Error `json:"error"`
	}
	switch err := json.Unmarshal(text, &answer); {
	case err == nil && answer.Error != nil && answer.Error.Code != "":
		if resp.StatusCode == http.StatusUnauthorized {
			answer.Error.Hint = "set " + TokenVar + " to a token that the server's operator made with `files token create --role agent`"
		}
		return governor.Request{}, answer.Error
	case err != nil || resp.StatusCode >= http.StatusMultipleChoices || answer.ID == "":
		return governor.Request{}, failedBy(err, "check that "+URLVar+" is the address that `files serve` printed",
			"%s answered %q, but not as a filegov server does", c.address, resp.Status)
	}
	return withRawPaths(answer.Request), nil
}

// withRawPaths puts back the bytes that JSON could not carry in a string.
func withRawPaths(req governor.Request) governor.Request {
	restore := func(path *string, raw []byte) {
		if raw != nil {
			*path = string(raw)
		}
	}
	for i := range req.Ops {
		op := &req.Ops[i]
		restore(&op.Path, op.PathBase64)
		restore(&op.To, op.ToBase64)
		restore(&op.Via, op.ViaBase64)
	}
	return req
}

func (c *Client) unanswered(err error) error {
	if ours, ok := errors.AsType[*causedError](err); ok {
		return ours
	}
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	return failedBy(err, hintFor(err), "no answer from the server at %s: %v", c.address, err)
}

// A causedError is a failure on this side, as opposed to an answer of the server's.
type causedError struct {
	failure *governor.Error
	cause   error
}

func (e *causedError) Error() string { return e.failure.Error() }

func (e *causedError) Unwrap() []error {
	if e.cause == nil {
		return []error{e.failure}
	}
	return []error{e.failure, e.cause}
}

func failedBy(cause error, hint, format string, args ...any) error {
	return &causedError{failure.New(governor.CodeFailed, hint, format, args...), cause}
}
