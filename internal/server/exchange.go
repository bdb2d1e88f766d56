package server

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/server/tokens"
)

const (
	maxBody      = 32 << 20         // of anything that is held in memory
	minBodyRate  = 16 << 10         // bytes a second
	bodyTimeout  = 10 * time.Second // for a client that sends nothing
	writeTimeout = 2 * time.Minute
)

// An exchange is one request and its answer. It puts time limits on both, and
// gathers what the log says of them.
type exchange struct {
	http.ResponseWriter
	body pacedBody

	status  int
	who     tokens.Identity
	route   string // of the page, which has routes of its own
	request governor.ID
	code    governor.Code
	quiet   bool
}

type exchangeKey struct{}

func exchangeOf(ctx context.Context) *exchange { return ctx.Value(exchangeKey{}).(*exchange) }

// notePage is the page's web.Config.Served. A decision in bulk lists all its requests.
func notePage(r *http.Request, route string, id governor.ID) {
	x := exchangeOf(r.Context())
	x.route = route
	if !strings.Contains(string(x.request), string(id)) {
		x.request = governor.ID(strings.TrimSpace(string(x.request + " " + id)))
	}
}

func newExchange(serving context.Context, w http.ResponseWriter, r *http.Request, timeout time.Duration) (*exchange, *http.Request) {
	x := &exchange{ResponseWriter: w, body: pacedBody{
		ReadCloser: r.Body, serving: serving, control: http.NewResponseController(w),
		limit: maxBody, declared: r.ContentLength, timeout: timeout, left: timeout, done: r.ContentLength == 0,
	}}
	r = r.WithContext(context.WithValue(r.Context(), exchangeKey{}, x))
	r.Body = &x.body
	return x, r
}

func (x *exchange) Unwrap() http.ResponseWriter { return x.ResponseWriter }

// WriteHeader starts the clock for the answer: the work before it takes as long as it takes.
func (x *exchange) WriteHeader(status int) {
	x.status = status
	_ = x.body.control.SetWriteDeadline(time.Now().Add(writeTimeout)) // fails only on a closed connection
	if !x.body.done {
		// Otherwise net/http would wait for the rest of a body that nobody wants.
		x.Header().Set("Connection", "close")
		_ = x.body.control.SetReadDeadline(time.Now().Add(time.Second))
	}
	x.ResponseWriter.WriteHeader(status)
}

func (x *exchange) Write(p []byte) (int, error) {
	if x.status == 0 {
		x.WriteHeader(http.StatusOK)
	}
	return x.ResponseWriter.Write(p)
}

// log names the route by its pattern and the error by its code. URLs and
// messages hold sessions, paths and whatever else a client put there.
func (x *exchange) log(log *slog.Logger, r *http.Request, took time.Duration) {
	if x.quiet || r.Pattern == "GET /healthz" {
		return
	}
	attrs := append([]slog.Attr{
		slog.String("route", cmp.Or(x.route, r.Pattern)), slog.Int("status", cmp.Or(x.status, http.StatusOK)),
		slog.Duration("took", took.Round(time.Microsecond)), slog.String("from", addressOf(r)),
	}, identityAttrs(x.who)...)
	if x.request != "" {
		attrs = append(attrs, slog.String("request", string(x.request)))
	}
	if x.code != "" {
		attrs = append(attrs, slog.String("code", string(x.code)))
	}
	level := slog.LevelInfo
	if x.status >= http.StatusInternalServerError {
		level = slog.LevelError
	}
	log.LogAttrs(r.Context(), level, "answered", attrs...)
}

func identityAttrs(who tokens.Identity) []slog.Attr {
	if who.ID == "" {
		return nil
	}
	return []slog.Attr{slog.String("token", who.ID), slog.String("role", string(who.Role)), slog.String("org", who.Org), slog.String("name", who.Name)}
}
