package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/server/wire"
)

// get calls a route that only reads, and so answers soon or when its wait is over.
func get[Answer any](ctx context.Context, c *connection, path string) (Answer, error) {
	ctx, cancel := context.WithTimeout(ctx, longPoll+answerTimeout)
	defer cancel()
	return call[Answer](ctx, c, http.MethodGet, path, "", nil)
}

// post calls a route that does work, which takes as long as it takes.
func post[Answer, Body any](ctx context.Context, c *connection, path string, body Body) (Answer, error) {
	text, err := json.Marshal(body)
	if err != nil {
		var none Answer
		return none, failure.Explain(err)
	}
	return call[Answer](ctx, c, http.MethodPost, path, "application/json", bytes.NewReader(text))
}

func call[Answer any](ctx context.Context, c *connection, method, path, contentType string, body io.Reader) (Answer, error) {
	var answer Answer
	reply, err := c.send(ctx, method, path, contentType, body)
	if err != nil {
		return answer, err
	}
	defer reply.Close()
	text, err := io.ReadAll(reply)
	if err != nil {
		return answer, c.unanswered(err)
	}
	if err := json.Unmarshal(text, &answer); err != nil {
		return answer, c.notFilegov("200 OK")
	}
	return answer, nil
}

// send returns the body of a success, for the caller to close.
func (c *connection) send(ctx context.Context, method, path, contentType string, body io.Reader) (io.ReadCloser, error) {
	r, err := http.NewRequestWithContext(ctx, method, c.base+path, body)
	if err != nil {
		return nil, c.unanswered(err)
	}
	r.Header.Set("Authorization", "Bearer "+c.token)
	if body != nil {
		r.Header.Set("Content-Type", contentType)
	}
	resp, err := c.http.Do(r)
	if err != nil {
		return nil, c.unanswered(err)
	}
	if resp.StatusCode < http.StatusMultipleChoices {
		return resp.Body, nil
	}
	defer resp.Body.Close()
	var answer wire.Refusal
	if json.NewDecoder(resp.Body).Decode(&answer) != nil || answer.Error == nil || answer.Error.Code == "" {
		return nil, c.notFilegov(resp.Status)
	}
	if resp.StatusCode == http.StatusUnauthorized {
		answer.Error.Hint = c.source.Advice
	}
	return nil, withRawProblems(answer.Error)
}

func (c *connection) notFilegov(status string) error {
	return failedBy(nil, "check that "+c.source.Address+" is what `files serve` printed", "%s answered %q, but not as a filegov server does", c.address, status)
}

// requestPath returns the route of one request. The server judges the id, unless it would change the route.
func requestPath(id governor.ID) (string, error) {
	if id == "" || id == "." || id == ".." {
		return "", failure.Invalid("give the id of a request (P-…)", "%q is not an id", id)
	}
	return "/v1/requests/" + url.PathEscape(string(id)), nil
}

func (c *connection) getRequest(ctx context.Context, id governor.ID, opts wire.ShowOptions) (governor.Review, error) {
	path, err := requestPath(id)
	if err != nil {
		return governor.Review{}, err
	}
	review, err := get[governor.Review](ctx, c, path+wire.ShowQuery(&opts).Encode())
	review.Request, err = c.received(review.Request, err)
	return review, err
}

// act posts to a route of one request that answers with the request.
func act[Body any](ctx context.Context, c *connection, id governor.ID, action string, body Body) (governor.Request, error) {
	path, err := requestPath(id)
	if err != nil {
		return governor.Request{}, err
	}
	return c.received(post[governor.Request](ctx, c, path+"/"+action, body))
}

// received finishes a call that was answered with a request.
func (c *connection) received(req governor.Request, err error) (governor.Request, error) {
	if err != nil {
		return governor.Request{}, err
	}
	if req.ID == "" {
		return governor.Request{}, c.notFilegov("200 OK")
	}
	restoreEffects(req.Ops)
	return req, nil
}

// restore puts back the bytes that JSON could not carry in a string.
func restore(path *string, raw []byte) {
	if raw != nil {
		*path = string(raw)
	}
}

func restoreEffects(effects []governor.Effect) {
	for i := range effects {
		e := &effects[i]
		restore(&e.Path, e.PathBase64)
		restore(&e.To, e.ToBase64)
		restore(&e.Via, e.ViaBase64)
		restore(&e.SameAs, e.SameAsBase64)
	}
}

func withRawProblems(e *governor.Error) *governor.Error {
	for i := range e.Problems {
		restore(&e.Problems[i].Path, e.Problems[i].PathBase64)
	}
	return e
}

func (c *connection) unanswered(err error) error {
	if ours, ok := errors.AsType[*causedError](err); ok {
		return ours
	}
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	return failedBy(err, hintFor(err), "no answer from the server at %s: %v", c.address, err)
}

// IsTemporary reports whether the server was busy or did not answer, so that a
// caller who is waiting for something may as well ask again.
func IsTemporary(err error) bool {
	_, unanswered := errors.AsType[*causedError](err)
	return unanswered || errors.Is(err, governor.ErrBusy)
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
