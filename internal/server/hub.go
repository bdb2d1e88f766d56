package server

import (
	"cmp"
	"net/http"
	"time"

	"github.com/filegov/filegov/internal/server/tokens"
)

// A Route is one that a hub adds, behind the same tokens and limits as the others.
type Route struct {
	Pattern string
	// Role is who may call it. If it is empty, anyone may.
	Role   tokens.Role
	Handle func(http.ResponseWriter, *http.Request, tokens.Identity) error
}

// added logs only failures, since machines and scrapers call all the time.
func (s *server) added(route Route) http.Handler {
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		x := exchangeOf(r.Context())
		err := route.Handle(w, r, x.who)
		x.quiet = err == nil || r.Context().Err() != nil
		if err != nil {
			writeError(w, r, err)
		}
	})
	if route.Role == "" {
		return handler
	}
	return s.guard(handler, route.Role)
}

// Timed tells answered of each request to the routes, by the pattern that the log has for it.
func Timed(routes http.Handler, answered func(route string, status int, took time.Duration)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		start := time.Now()
		routes.ServeHTTP(w, r)
		x := exchangeOf(r.Context())
		answered(cmp.Or(x.route, r.Pattern), cmp.Or(x.status, http.StatusOK), time.Since(start))
	})
}
