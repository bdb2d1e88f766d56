package server

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/server/tokens"
	"github.com/filegov/filegov/internal/strictjson"
)

// decode reads a JSON object that has no field but those of Body, and none twice. An empty body has none.
func decode[Body any](c *call, hint string) (body Body, err error) {
	if _, err := c.query(); err != nil {
		return body, err
	}
	// Clients have always been free to write a field's name in any case.
	err = strictjson.Read(c.r.Body, &body, json.MatchCaseInsensitiveNames(true))
	if err != nil && !errors.Is(err, strictjson.ErrEmpty) {
		return body, failure.Invalid(hint, "cannot read the body: %v", err)
	}
	return body, c.recheck()
}

// A givenList is nil only if its field was left out: null makes it empty.
type givenList[T string | []byte] []T

func (l *givenList[T]) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	var items []T
	err := json.UnmarshalDecode(dec, &items)
	*l = append(givenList[T]{}, items...)
	return err
}

// query returns the URL's parameters, if all are known: one that is passed over could change what a call means.
func (c *call) query(known ...string) (url.Values, error) {
	hint := "this route takes no parameters"
	if len(known) > 0 {
		hint = "this route takes " + strings.Join(known, " and ")
	}
	values, err := url.ParseQuery(c.r.URL.RawQuery)
	if err != nil {
		return nil, failure.Invalid(hint, "cannot read the query: %v", err)
	}
	for name := range values {
		if !slices.Contains(known, name) {
			return nil, failure.Invalid(hint, "unknown parameter %q", name)
		}
	}
	return values, nil
}

// id returns the request that the URL names, by its id or a prefix of it.
func (c *call) id() (governor.ID, error) {
	digits := strings.TrimPrefix(strings.ToLower(c.r.PathValue("id")), "p-")
	if len(digits) < 4 || strings.Trim(digits, "0123456789abcdef") != "" {
		return "", failure.Invalid("give an id (P-…), or at least four of its first digits", "%q is not an id", c.r.PathValue("id"))
	}
	const idDigits = 32
	id, err := governor.ID("P-"+digits), error(nil)
	if len(digits) != idDigits {
		id, _, err = c.reviewer().Find(c.work(), string(id))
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

func (c *call) agent() *governor.Agent { return c.gov.Agent(c.who.Scope()) }

func (c *call) reviewer() *governor.Reviewer { return c.gov.Reviewer(c.who.Principal()) }

// withRaw joins a list of paths and its twin in base64, which is for those that are not UTF-8.
func withRaw(paths []string, raw [][]byte) []string {
	for _, path := range raw {
		paths = append(paths, string(path))
	}
	return paths
}
