package web

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/internal/inbox"
	"github.com/filegov/filegov/internal/server/tokens"
)

type call struct {
	method, path string
	form         url.Values
}

// guarded returns a fixture with a pending and an executed request, a call of
// every route that would show or change them, and a check that none did.
func guarded(t *testing.T) (f *fixture, calls []call, unchanged func()) {
	f = newFixture(t, filetest.Tree{"private-a": "a", "private-b": "b"})
	waiting, done := f.ask("", governor.Delete("private-a")), f.ask("", governor.Delete("private-b"))
	done, err := f.reviewer.Approve(t.Context(), done.ID, governor.ApproveOptions{})
	filetest.Check(t, err)
	path := requestPath(waiting.ID)
	calls = []call{
		{"GET", "/", nil}, {"GET", "/history", nil}, {"HEAD", "/events", nil}, {"GET", path, nil}, {"POST", path, nil},
		{"POST", path + "/approve", url.Values{"fingerprint": {waiting.Fingerprint}}},
		{"POST", path + "/deny", nil},
		{"POST", path + "/cancel", nil},
		{"POST", requestPath(done.ID) + "/undo", url.Values{"token": {string(done.UndoToken)}}},
		{"GET", "/trash", nil}, {"GET", "/decide?id=" + string(waiting.ID), nil}, {"GET", path + "/thumbnails/1", nil},
		{"POST", "/decide", url.Values{"verdict": {"approved"}, "pick": {string(waiting.ID) + " " + waiting.Fingerprint}}},
		{"GET", "/runs", nil}, {"GET", "/run?name=r1", nil}, {"GET", "/rewind?run=r1", nil}, {"POST", "/rewind?run=r1", nil},
		{"POST", "/sign-out", nil},
	}
	return f, calls, func() {
		t.Helper()
		f.wantStatus(waiting.ID, governor.StatusPending)
		f.wantFiles(filetest.Tree{"private-a": "a"})
	}
}

func TestEveryRouteRefusesWhoeverIsNoReviewer(t *testing.T) {
	f, calls, unchanged := guarded(t)
	f.refusals.Store("guesser", ErrThrottled)
	sessionThen := func(err error) *client {
		f.refusals.Delete("ours")
		c := f.signIn("ours")
		f.refusals.Store("ours", err)
		return c
	}
	for _, call := range calls {
		try := func(c *client, status int) {
			t.Helper()
			c.send(call.method, call.path, call.form).want(status).lacks("private-")
		}
		try(newClient(t, f.server.URL), http.StatusUnauthorized)
		try(f.bearer("wrong"), http.StatusUnauthorized)
		try(f.bearer("agent"), http.StatusForbidden)
		try(f.bearer("guesser"), http.StatusTooManyRequests)
		try(sessionThen(tokens.ErrUnknown), http.StatusUnauthorized)
		if call.path != "/sign-out" { // which needs no token
			try(sessionThen(ErrThrottled), http.StatusTooManyRequests)
		}
	}
	unchanged()
}

func TestAnotherOrgSeesNothing(t *testing.T) {
	f, calls, unchanged := guarded(t)
	for _, c := range []*client{f.signIn("theirs"), f.bearer("theirs")} {
		missing := c.get("/requests/P-" + strings.Repeat("0", 32)).want(http.StatusNotFound)
		for _, call := range calls[:len(calls)-1] {
			got := c.send(call.method, call.path, call.form).lacks("private-")
			switch {
			case strings.Contains(call.path, "=r1"):
				got.want(http.StatusNotFound)
			case !strings.HasPrefix(call.path, "/requests/"):
				got.want(http.StatusOK)
			case got.want(http.StatusNotFound).body != missing.body:
				t.Errorf("%s differs from a request that does not exist:\n%s", call.path, got.body)
			}
		}
	}
	unchanged()
}

func TestForgedFormsAreRefused(t *testing.T) {
	f, calls, unchanged := guarded(t)
	otherToken := f.signIn("ours").token
	for _, forge := range []func(*client){
		func(c *client) { c.token = "" },
		func(c *client) { c.token = otherToken },
		func(c *client) { c.header.Set("Sec-Fetch-Site", "same-site") },
		func(c *client) { c.header.Set("Sec-Fetch-Site", "cross-site") },
		func(c *client) { c.header.Set("Origin", "https://example.com") },
	} {
		c := f.signIn("ours")
		forge(c)
		for _, call := range calls {
			if call.method == http.MethodPost {
				c.post(call.path, call.form).want(http.StatusForbidden, errForeignForm.Title)
			}
		}
	}
	c := newClient(t, f.server.URL)
	c.header.Set("Sec-Fetch-Site", "same-site")
	c.post("/sign-in", url.Values{"token": {"ours"}}).want(http.StatusForbidden)
	unchanged()
}

func TestGetChangesNothing(t *testing.T) {
	f, calls, unchanged := guarded(t)
	c := f.signIn("ours")
	for _, call := range calls[5:] {
		c.get(call.path + "?" + call.form.Encode() + "&form_token=" + c.token)
	}
	c.get("/").want(http.StatusOK) // and has not signed out
	unchanged()
}

func TestOversizedFormsAreRefused(t *testing.T) {
	f := newFixture(t, filetest.Tree{"a": "a"})
	req := f.ask("", governor.Delete("a"))
	newClient(t, f.server.URL).post("/sign-in", url.Values{"token": {strings.Repeat("x", maxTokenBytes)}}).want(http.StatusRequestEntityTooLarge)
	f.signIn("ours").approve(req, "padding", strings.Repeat("x", maxFormBytes)).want(http.StatusRequestEntityTooLarge)
	f.wantStatus(req.ID, governor.StatusPending)
}

func TestEveryAnswerHasSafeHeaders(t *testing.T) {
	f := newFixture(t, nil)
	stranger, reviewer := newClient(t, f.server.URL), f.signIn("ours")
	for _, p := range []page{
		stranger.get("/").want(http.StatusUnauthorized),
		stranger.get("/static/page.js").want(http.StatusOK),
		stranger.get("/static/none.js").want(http.StatusNotFound),
		stranger.get("/static/..%2ftemplates%2fframe.html").want(http.StatusNotFound),
		reviewer.get("/").want(http.StatusOK),
		reviewer.get("/elsewhere").want(http.StatusNotFound),
	} {
		policy := p.header.Get("Content-Security-Policy")
		if !strings.Contains(policy, "default-src 'none'") || !strings.Contains(policy, "frame-ancestors 'none'") || strings.Contains(policy, "unsafe") ||
			p.header.Get("Cache-Control") != "no-store" || p.header.Get("X-Content-Type-Options") != "nosniff" || p.header.Get("Referrer-Policy") != "same-origin" {
			t.Errorf("%s has the headers %v", p.url.Path, p.header)
		}
	}
}

func TestBrokenConfigIsExplained(t *testing.T) {
	server := httptest.NewServer(New(Config{
		Reviewer:     func(governor.Principal) (inbox.Reviewer, error) { return nil, errors.New("config.toml:3: unknown key") },
		Authenticate: func(*http.Request, string) (governor.Principal, error) { return governor.Principal{}, nil },
	}))
	defer server.Close()
	newClient(t, server.URL).post("/sign-in", nil).want(http.StatusInternalServerError, "config.toml:3: unknown key")
}
