package client

import (
	"bytes"
	"context"
	"io"
	"net/http"
)

// maxAnswer bounds what a Caller holds in memory.
const maxAnswer = 64 << 20

// A Caller calls routes whose bodies this package does not know, such as a
// hub's, with the same care for the token and the same errors.
type Caller struct{ c *connection }

// NewCaller is like [NewAgent].
func NewCaller(address, token string, source Source) (*Caller, error) {
	c, err := connect(address, token, source)
	if err != nil {
		return nil, err
	}
	return &Caller{c}, nil
}

// Address returns the server's, as it was given.
func (c *Caller) Address() string { return c.c.address }

// Post returns the body of a success.
func (c *Caller) Post(ctx context.Context, path, contentType string, body []byte) ([]byte, error) {
	reply, err := c.c.send(ctx, http.MethodPost, path, contentType, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	defer reply.Close()
	answer, err := io.ReadAll(io.LimitReader(reply, maxAnswer))
	if err != nil {
		return nil, c.c.unanswered(err)
	}
	return answer, nil
}
