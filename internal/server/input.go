package server

import (
	"context"
	"errors"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/server/tokens"
	"github.com/filegov/filegov/internal/server/wire"
	"github.com/filegov/filegov/internal/strictjson"
)

// decode reads a JSON object that has no field but those of Body, and none twice. An empty body has none.
func decode[Body any](c *call, hint string) (body Body, err error) {
	if err := c.query(nil); err != nil {
		return body, err
	}
	// Clients have always been free to write a field's name in any case.
	err = strictjson.Read(c.r.Body, &body, json.MatchCaseInsensitiveNames(true))
	if err != nil && !errors.Is(err, strictjson.ErrEmpty) {
		return body, failure.Invalid(hint, "cannot read the body: %v", err)
	}
	return body, c.recheck()
}

// decodeFor is decode for a route that names a request, and also returns its id.
func decodeFor[Body any](c *call, hint string) (Body, governor.ID, error) {
	body, err := decode[Body](c, hint)
	if err != nil {
		return body, "", err
	}
	id, err := c.id()
	return body, id, err
}

func (c *call) query(q wire.Query) error { return q.Decode(c.r.URL.RawQuery) }

// id returns the request that the URL names, by its id or a prefix of it.
func (c *call) id() (governor.ID, error) {
	digits := strings.TrimPrefix(strings.ToLower(c.r.PathValue("id")), "p-")
	if len(digits) < 4 || strings.Trim(digits, "0123456789abcdef") != "" {
		return "", failure.Invalid("give an id (P-…), or at least four of its first digits", "%q is not an id", c.r.PathValue("id"))
	}
	const idDigits = 32
	id := governor.ID("P-" + digits)
	var err error
	if len(digits) != idDigits {
		id, _, err = c.reviewer.Find(c.work(), string(id))
	}
	if errors.Is(err, governor.ErrInvalid) && c.who.Role == tokens.Agent { // the matches may be other agents'
		return "", failure.Invalid("give more digits", "%q is ambiguous", c.r.PathValue("id"))
	}
	exchangeOf(c.r.Context()).request = id
	return id, err
}

// work is the context for what must be finished once begun, whether or not
// the client stays or the server is stopping: a cancelled approval is a failed one.
func (c *call) work() context.Context { return context.WithoutCancel(c.r.Context()) }
