package web

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/internal/inbox"
	"github.com/filegov/filegov/internal/server/tokens"
)

func TestSignInRefusals(t *testing.T) {
	f := newFixture(t, nil)
	f.refusals.Store("guesser", ErrThrottled)
	for secret, status := range map[string]int{"": 401, "mistyped": 401, "agent": 403, "guesser": 429} {
		p := newClient(t, f.server.URL).post("/sign-in", url.Values{"token": {secret}}).want(status, `role="alert"`, `name="token"`).lacks("mistyped")
		if cookie := p.header.Get("Set-Cookie"); cookie != "" {
			t.Errorf("token %q got the cookie %s", secret, cookie)
		}
	}
}

func TestSignInLeadsOnlyToOurPages(t *testing.T) {
	f := newFixture(t, filetest.Tree{"a": "a"})
	path := requestPath(f.ask("", governor.Delete("a")).ID)
	c := newClient(t, f.server.URL)
	c.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	for next, want := range map[string]string{
		c.get("/s/SOMEONEELSES" + path).field("next"): path,
		c.get("/history").field("next"):               "/history",
		"//example.com":                               "/",
		"/../..//example.com":                         "/",
	} {
		location := c.post("/sign-in", url.Values{"token": {" ours\n"}, "next": {next}}).want(http.StatusSeeOther).header.Get("Location")
		if _, rest, _ := strings.Cut(strings.TrimPrefix(location, sessionPrefix), "/"); !strings.HasPrefix(location, sessionPrefix) || "/"+rest != want {
			t.Errorf("next %q leads to %s, want %s in a session", next, location, want)
		}
	}
}

func TestCookie(t *testing.T) {
	f := newFixture(t, nil)
	for _, secure := range []bool{false, true} {
		r, w := httptest.NewRequest(http.MethodPost, "/sign-in", strings.NewReader("token=ours")), httptest.NewRecorder()
		r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		New(Config{Reviewer: inbox.Local(f.governor), Authenticate: f.authenticate, Secure: secure}).ServeHTTP(w, r)
		c, err := http.ParseSetCookie(w.Header().Get("Set-Cookie"))
		filetest.Check(t, err)
		if !c.HttpOnly || c.SameSite != http.SameSiteStrictMode || c.Secure != secure || c.MaxAge <= 0 || c.Path != w.Header().Get("Location") || strings.Contains(c.Value, "ours") {
			t.Errorf("with Secure %v the cookie is %s", secure, c)
		}
	}
}

func TestSessionNeedsBothItsPathAndItsCookie(t *testing.T) {
	f := newFixture(t, nil)
	c := f.signIn("ours")
	cookie := c.Jar.Cookies(c.get("/").url)[0].String()
	try := func(base, cookies string, status int) {
		t.Helper()
		other := newClient(t, base)
		other.header.Set("Cookie", cookies)
		other.get("/").want(status)
	}
	try(c.base, "", http.StatusUnauthorized)
	try(f.server.URL, cookie, http.StatusUnauthorized)
	try(f.signIn("ours").base, cookie, http.StatusUnauthorized)
	try(c.base, cookieName+"=planted; "+cookie, http.StatusOK)

	c.post("/sign-out", nil).want(http.StatusUnauthorized, "Sign in to review")
	try(c.base, cookie, http.StatusUnauthorized)
}

func TestOnlyARefusedTokenEndsASession(t *testing.T) {
	f := newFixture(t, nil)
	c := f.signIn("ours")
	during := func(err error, status int) page {
		f.refusals.Store("ours", err)
		c.get("/").want(status).lacks("<h1>Inbox", "tokens.json")
		f.refusals.Delete("ours")
		return c.get("/")
	}
	during(ErrThrottled, http.StatusTooManyRequests).want(http.StatusOK)
	during(errors.New("cannot read tokens.json"), http.StatusServiceUnavailable).want(http.StatusOK)
	during(tokens.ErrUnknown, http.StatusUnauthorized).want(http.StatusUnauthorized)
}

func TestAThrottledTokenIsNotToldToWait(t *testing.T) {
	f := newFixture(t, filetest.Tree{"a": "a"})
	req := f.ask("", governor.Delete("a"))
	c := f.signIn("ours")
	f.refusals.Store("ours", ErrThrottled)
	c.approve(req).want(http.StatusTooManyRequests, "Your decision was not made", "has been revoked", "A good token still works").lacks("Wait")
}

// awaySessions is the store of a hub whose database does not answer.
type awaySessions struct{ SessionStore }

func (awaySessions) Load(context.Context, string) ([]byte, error) {
	return nil, &governor.Error{Code: governor.CodeBusy, Message: "the database does not answer"}
}

func TestAHubWithoutItsDatabaseSaysThatTheDecisionWasNotMade(t *testing.T) {
	hub := httptest.NewServer(New(Config{Sessions: awaySessions{}}))
	defer hub.Close()
	c := newClient(t, hub.URL+sessionPrefix+"ANY")
	c.approve(governor.Request{ID: "P-0000"}).want(http.StatusServiceUnavailable, "Your decision was not made", "the database does not answer")
	c.get("/").want(http.StatusServiceUnavailable, "cannot be done just now", "the database does not answer", "whoever runs the hub").lacks("Your decision")
}

func (ss *sessions) holds(s *session) bool {
	r := httptest.NewRequest(http.MethodGet, "/", nil)
	r.SetPathValue("session", s.path)
	r.AddCookie(s.httpCookie(false))
	return ss.find(r) == s
}

func TestSessionsAreBounded(t *testing.T) {
	var ss sessions
	bystander, first := ss.start("bystander", "", resumption{}), ss.start("busy", "", resumption{})
	for range 2 * maxSessions {
		ss.start("busy", "", resumption{})
	}
	if !ss.holds(bystander) || ss.holds(first) || len(ss.all) != 1+maxSessionsPerToken {
		t.Fatalf("one token should push out only its own sessions; %d are left", len(ss.all))
	}
	for i := range maxSessions {
		ss.start(strconv.Itoa(i), "", resumption{})
	}
	if len(ss.all) != maxSessions {
		t.Fatalf("%d sessions are kept", len(ss.all))
	}
}

func TestSessionsAndLinksExpire(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var ss sessions
		s, link := ss.start("ours", "", resumption{}), newOneTimeLink()
		time.Sleep(linkLifetime)
		if link.spend(link.secret) || !ss.holds(s) {
			t.Fatal("the link should have expired, and the session not yet")
		}
		time.Sleep(sessionLifetime - linkLifetime)
		if ss.holds(s) {
			t.Fatal("the session has not expired")
		}
	})
}

func TestLocalLinkSignsInOnce(t *testing.T) {
	w := newWorld(t, filetest.Tree{"a": "a"})
	req := w.ask("", governor.Delete("a"))
	h, link := NewLocal(inbox.Local(w.governor), governor.Principal{Name: "me", AllOrgs: true})
	server := httptest.NewServer(h)
	defer server.Close()

	other := newClient(t, server.URL)
	other.header.Set("Authorization", "Bearer anything")
	other.get("/").want(http.StatusUnauthorized, "files review --web").lacks(`name="token"`)
	other.approve(req).want(http.StatusUnauthorized)
	other.post("/sign-in", url.Values{"token": {""}}).want(http.StatusNotFound)
	other.get(link + "X").want(http.StatusUnauthorized)
	other.send(http.MethodHead, link, nil).want(http.StatusUnauthorized)

	c := newClient(t, server.URL)
	c.base = strings.TrimSuffix(c.get(link).want(http.StatusOK, "delete a").lacks("Sign out").url.String(), "/")
	other.get(link).want(http.StatusUnauthorized)
	c.token = c.get(requestPath(req.ID)).field("form_token")
	c.approve(req).want(http.StatusOK)
	if by := w.wantStatus(req.ID, governor.StatusExecuted).DecidedBy; by != "me" {
		t.Errorf("decided by %q", by)
	}
}

func TestADecisionAfterTheSignInHasLapsedIsKeptButNotMade(t *testing.T) {
	f := newFixture(t, filetest.Tree{"a": "a", "b": "b"})
	req, c := f.ask("", governor.Delete("a"), governor.Delete("b")), f.signIn("ours")
	f.expireSessions()
	p := c.approve(req, "skip", "1", "reason", "not b").want(http.StatusUnauthorized, "Your decision was not made")
	form := url.Values{"token": {"ours"}, "next": {p.field("next")}, "skip": {p.field("skip")}, "reason": {p.field("reason")}}
	newClient(t, f.server.URL).post("/sign-in", form).want(http.StatusOK, `name="skip" value="1" checked`, `value="not b"`, "(1 left out)")
	f.wantStatus(req.ID, governor.StatusPending)
}

func (f *fixture) expireSessions() {
	f.site.sessions.mu.Lock()
	defer f.site.sessions.mu.Unlock()
	for _, s := range f.site.sessions.all {
		s.expires = time.Now()
	}
}
