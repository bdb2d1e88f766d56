package web

import (
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/internal/inbox"
	"github.com/filegov/filegov/internal/server/tokens"
)

// A world is a root, and an agent of the org acme that makes requests in it.
type world struct {
	filetest.Place
	t        *testing.T
	gov      *governor.Governor
	reviewer *governor.Reviewer
	stop     func() // ends the command that was last started
}

var acme = governor.Scope{Org: "acme", Agent: "tidy", Run: "r1"}

func newWorld(t *testing.T, tree filetest.Tree) *world {
	t.Helper()
	place := filetest.NewPlace(t, tree)
	gov, err := governor.Open(governor.Options{Home: place.Home, Roots: []string{place.Root}})
	filetest.Check(t, err)
	return &world{Place: place, t: t, gov: gov, reviewer: gov.Reviewer(governor.Principal{Name: "operator", AllOrgs: true})}
}

func (w *world) governor() (*governor.Governor, error) { return w.gov, nil }

func (w *world) ask(reason string, ops ...governor.Op) governor.Request {
	w.t.Helper()
	req, err := w.gov.Agent(acme).Request(w.t.Context(), governor.Plan{Reason: reason, Ops: ops})
	filetest.Check(w.t, err)
	return req
}

// askToRun parks a command that would overwrite the files at risk.
func (w *world) askToRun(command string, atRisk ...string) governor.Request {
	w.t.Helper()
	call := governor.Call{Tool: "Bash", Dir: w.Root, Content: command}
	for _, name := range atRisk {
		call.AtRisk = append(call.AtRisk, governor.Op{Kind: governor.OpOverwrite, Path: filepath.Join(w.Root, name)})
	}
	j := w.gov.Hook(acme).Judge(w.t.Context(), call)
	if j.Verdict != governor.VerdictGrant {
		w.t.Fatalf("verdict is %s: %s", j.Verdict, j.Reason)
	}
	return j.Request
}

func (w *world) wantStatus(id governor.ID, want governor.Status) governor.Request {
	w.t.Helper()
	req, err := w.reviewer.Status(w.t.Context(), id)
	if err != nil || req.Status != want {
		w.t.Fatalf("request is %s (%v), want %s", req.Status, err, want)
	}
	return req
}

func (w *world) wantFiles(want filetest.Tree) {
	w.t.Helper()
	filetest.Equal(w.t, "the root", filetest.Read(w.t, w.Root), want)
}

func overwrite(path, content string) governor.Op {
	return governor.Overwrite(path, strings.NewReader(content))
}

// A fixture is the page over a world. It knows the tokens "ours" and "theirs",
// which are reviewers' of acme and of another org, and "agent".
type fixture struct {
	*world
	site     *site
	server   *httptest.Server
	refusals sync.Map // token to error
}

func newFixture(t *testing.T, tree filetest.Tree) *fixture {
	t.Helper()
	f := &fixture{world: newWorld(t, tree)}
	f.refusals.Store("agent", governor.ErrForbidden)
	f.site = &site{Config: Config{Reviewer: inbox.Local(f.governor), Authenticate: f.authenticate}, tick: 5 * time.Millisecond}
	f.server = httptest.NewServer(f.site.handler())
	t.Cleanup(f.server.Close)
	return f
}

func (f *fixture) authenticate(_ *http.Request, secret string) (governor.Principal, error) {
	if err, refused := f.refusals.Load(secret); refused {
		return governor.Principal{}, err.(error)
	}
	if org, ok := map[string]string{"ours": "acme", "theirs": "other"}[secret]; ok {
		return governor.Principal{Name: "ops", Orgs: []string{org}}, nil
	}
	return governor.Principal{}, tokens.ErrUnknown
}

// A client is a browser without JavaScript.
type client struct {
	*http.Client
	t      *testing.T
	base   string // the server's address, and a session's prefix
	token  string // for forms
	header http.Header
}

func newClient(t *testing.T, base string) *client {
	t.Helper()
	jar, err := cookiejar.New(nil)
	filetest.Check(t, err)
	return &client{Client: &http.Client{Jar: jar}, t: t, base: base, header: http.Header{}}
}

func (f *fixture) signIn(secret string) *client {
	f.t.Helper()
	c := newClient(f.t, f.server.URL)
	inbox := c.post("/sign-in", url.Values{"token": {secret}}).want(http.StatusOK, "<h1>Inbox")
	c.base = strings.TrimSuffix(inbox.url.String(), "/")
	c.token = inbox.field("form_token")
	return c
}

func (f *fixture) bearer(secret string) *client {
	c := newClient(f.t, f.server.URL)
	c.header.Set("Authorization", "Bearer "+secret)
	return c
}

func (c *client) request(method, path string, form url.Values) *http.Request {
	c.t.Helper()
	body := form.Encode()
	if method == http.MethodPost && c.token != "" {
		body += "&form_token=" + c.token
	}
	r, err := http.NewRequestWithContext(c.t.Context(), method, c.base+path, strings.NewReader(body))
	filetest.Check(c.t, err)
	r.Header = c.header.Clone()
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	return r
}

func (c *client) send(method, path string, form url.Values) page {
	c.t.Helper()
	resp, err := c.Do(c.request(method, path, form))
	filetest.Check(c.t, err)
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	filetest.Check(c.t, err)
	return page{c.t, resp.Request.URL, resp.StatusCode, resp.Header, string(body)}
}

func (c *client) get(path string) page {
	c.t.Helper()
	return c.send(http.MethodGet, path, nil)
}

func (c *client) post(path string, form url.Values) page {
	c.t.Helper()
	return c.send(http.MethodPost, path, form)
}

// approve leaves out what the pairs of field names and values say.
func (c *client) approve(req governor.Request, pairs ...string) page {
	c.t.Helper()
	form := url.Values{"fingerprint": {req.Fingerprint}}
	for i := 0; i < len(pairs); i += 2 {
		form.Add(pairs[i], pairs[i+1])
	}
	return c.post(requestPath(req.ID)+"/approve", form)
}

type page struct {
	t      *testing.T
	url    *url.URL
	status int
	header http.Header
	body   string
}

func (p page) want(status int, texts ...string) page {
	p.t.Helper()
	if p.status != status {
		p.t.Fatalf("%s: status %d, want %d\n%.4000s", p.url.Path, p.status, status, p.body)
	}
	for _, text := range texts {
		if !strings.Contains(p.body, text) {
			p.t.Fatalf("%s lacks %q\n%.6000s", p.url.Path, text, p.body)
		}
	}
	return p
}

func (p page) lacks(texts ...string) page {
	p.t.Helper()
	for _, text := range texts {
		if strings.Contains(p.body, text) {
			p.t.Fatalf("%s has %q\n%.6000s", p.url.Path, text, p.body)
		}
	}
	return p
}

// all returns what the one group of pattern captures, wherever it matches.
func (p page) all(pattern string) (found []string) {
	for _, m := range regexp.MustCompile(pattern).FindAllStringSubmatch(p.body, -1) {
		found = append(found, html.UnescapeString(m[1]))
	}
	return found
}

// field returns the value of the first field of that name.
func (p page) field(name string) string {
	p.t.Helper()
	values := p.all(` name="` + name + `" value="([^"]*)"`)
	if len(values) == 0 {
		p.t.Fatalf("%s has no field %q\n%.4000s", p.url.Path, name, p.body)
	}
	return values[0]
}
