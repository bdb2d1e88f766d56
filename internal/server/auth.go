package server

import (
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/server/tokens"
	"github.com/filegov/filegov/internal/server/web"
)

const hintToken = "send `Authorization: Bearer TOKEN`; the server's operator makes one with `files token create`"

// guard lets only the given roles through to next, which finds the caller in its exchange.
func (s *server) guard(next http.Handler, roles ...tokens.Role) http.Handler {
	origins := http.NewCrossOriginProtection()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		who, err := s.bearer(r)
		switch {
		case err != nil:
		case !slices.Contains(roles, who.Role):
			err = refuse(http.StatusForbidden, governor.CodeForbidden, "this needs a token with the role "+string(roles[0]), "the token has the role %s", who.Role)
		case origins.Check(r) != nil:
			err = refuse(http.StatusForbidden, governor.CodeForbidden, "call the server from a program, or use its own page", "the request comes from another site's page")
		case !s.inFlight.enter(who.ID, weightOf(r)):
			err = refuse(http.StatusTooManyRequests, governor.CodeBusy, "try again when some have been answered", "this token has too many requests in progress")
		}
		if err != nil {
			writeError(w, r, err)
			return
		}
		defer s.inFlight.leave(who.ID, weightOf(r))
		next.ServeHTTP(w, r)
	})
}

func (s *server) bearer(r *http.Request) (tokens.Identity, error) {
	scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return tokens.Identity{}, refuse(http.StatusUnauthorized, governor.CodeForbidden, hintToken, "the request has no token")
	}
	who, err := s.identify(r, strings.TrimSpace(secret))
	switch {
	case errors.Is(err, web.ErrThrottled):
		err = refuse(http.StatusTooManyRequests, governor.CodeForbidden, "a good token still works; "+hintToken, "%v, and this address has sent too many such", tokens.ErrUnknown)
	case errors.Is(err, tokens.ErrUnknown):
		err = refuse(http.StatusUnauthorized, governor.CodeForbidden, hintToken, "%v", err)
	case s.Health != nil && errors.Is(err, governor.ErrBusy): // a hub says that its database is away
	case err != nil: // err names a path, which a caller without a known token must not see
		err = refuse(http.StatusServiceUnavailable, governor.CodeFailed, "the server's operator can see why in its log, or with `files token list`", "the server cannot read its tokens")
	}
	return who, err
}

// recheck looks the token up again. Call it after reading a body or waiting, since
// the token may have been revoked meanwhile.
func (c *call) recheck() error {
	_, err := c.s.bearer(c.r)
	return err
}

// identify looks a token up before it counts guesses, so that bad tokens from an
// address never lock out a good one from there.
func (s *server) identify(r *http.Request, secret string) (tokens.Identity, error) {
	who, err := s.Lookup(secret)
	if errors.Is(err, tokens.ErrUnknown) && s.guesses.tooMany(addressOf(r)) {
		exchangeOf(r.Context()).quiet = true
		return who, web.ErrThrottled
	}
	exchangeOf(r.Context()).who = who
	return who, err
}

func (s *server) signIn(r *http.Request, secret string) (governor.Principal, error) {
	who, err := s.identify(r, secret)
	if err != nil {
		return governor.Principal{}, err
	} else if who.Role != tokens.Reviewer {
		return governor.Principal{}, governor.ErrForbidden
	}
	return who.Principal(), nil
}
