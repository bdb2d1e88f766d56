package remote_test

import (
	"errors"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/governor/remote"
	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/skills"
)

func clients(t *testing.T) (address string, agent *remote.Agent, reviewer *remote.Reviewer) {
	address, stop := serve()
	t.Cleanup(stop)
	agent, err := remote.NewAgent(address, "agent-token")
	filetest.Check(t, err)
	reviewer, err = remote.NewReviewer(address, "reviewer-token")
	filetest.Check(t, err)
	return address, agent, reviewer
}

func TestBothSidesFollowARequest(t *testing.T) {
	ctx := t.Context()
	_, agent, reviewer := clients(t)
	park := func() governor.Request {
		req, err := agent.Request(ctx, governor.Plan{Ops: []governor.Op{governor.Overwrite("old.log", strings.NewReader("stopped\n"))}})
		filetest.Check(t, err)
		return req
	}
	is := func(want governor.Status) func(governor.Request, error) {
		return func(req governor.Request, err error) {
			t.Helper()
			if err != nil || req.Status != want {
				t.Fatalf("it is %q, %v; want %s", req.Status, err, want)
			}
		}
	}
	is(governor.StatusCancelled)(agent.Cancel(ctx, park().ID))
	is(governor.StatusCancelled)(reviewer.Cancel(ctx, park().ID))

	id := park().ID
	if review, err := reviewer.Review(ctx, id, governor.ReviewOptions{}); err != nil || !strings.Contains(review.Diffs[0].Text, "+stopped") {
		t.Errorf("the review is %+v, %v", review, err)
	}
	is(governor.StatusExecuted)(reviewer.Approve(ctx, id, governor.ApproveOptions{}))
	is(governor.StatusExecuted)(agent.Wait(ctx, id))
	if runs, err := reviewer.Runs(ctx, governor.RunsOptions{}); err != nil || len(runs) != 1 || runs[0].Run != "acme/tidy" || runs[0].Changed != 1 {
		t.Errorf("the runs are %+v, %v", runs, err)
	}
	if changes, err := reviewer.Diff(ctx, governor.DiffOptions{Run: "acme/tidy"}); err != nil || len(changes.Files) != 1 || !strings.Contains(changes.Files[0].Text, "+stopped") {
		t.Errorf("the run changed %+v, %v", changes, err)
	}
	for _, err := range reviewer.Rewind(ctx, governor.RewindOptions{Run: "acme/tidy"}) {
		filetest.Check(t, err)
	}
	is(governor.StatusUndone)(reviewer.Status(ctx, id))
	is(governor.StatusUndone)(agent.Status(ctx, id))
	if all, err := reviewer.List(ctx, governor.ListOptions{}); err != nil || len(all) != 3 {
		t.Errorf("listed %d, %v", len(all), err)
	}
	if last, err := reviewer.Log(ctx, governor.LogOptions{Limit: 1}); err != nil || last[0].Event != "undone" {
		t.Errorf("the log ends with %+v, %v", last, err)
	}
}

func TestTheToolsMCPAndThePageAreThere(t *testing.T) {
	address, agent, _ := clients(t)
	if result := skills.New(agent).Call(t.Context(), "request_delete", []byte(`{"path": "old.log"}`)); result.IsError {
		t.Fatalf("%s", result.JSON)
	}
	jar, err := cookiejar.New(nil)
	filetest.Check(t, err)
	browser := &http.Client{Jar: jar}
	has := func(want string) func(*http.Response, error) {
		return func(resp *http.Response, err error) {
			t.Helper()
			filetest.Check(t, err)
			defer resp.Body.Close()
			if text, _ := io.ReadAll(resp.Body); !strings.Contains(string(text), want) {
				t.Errorf("%s lacks %q:\n%s", resp.Request.URL, want, text)
			}
		}
	}
	has("old.log")(browser.PostForm(address+"/sign-in", url.Values{"token": {"reviewer-token"}})) //nolint:bodyclose // has closes it

	r, err := http.NewRequest(http.MethodPost, address+"/mcp", strings.NewReader(`{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}`))
	filetest.Check(t, err)
	r.Header = http.Header{"Authorization": {"Bearer agent-token"}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	has("request_delete")(http.DefaultClient.Do(r)) //nolint:bodyclose // likewise
}

func TestASlipInAuthenticateLetsNobodyIn(t *testing.T) {
	g, remove := sandbox()
	defer remove()
	if _, err := remote.NewHandler(t.Context(), g, remote.Options{}); !errors.Is(err, governor.ErrInvalid) {
		t.Errorf("without Authenticate: %v", err)
	}
	callers := map[string]remote.Caller{
		"":       {Role: remote.RoleReviewer, Org: "acme", Name: "from an unset variable"},
		"no-org": {Role: remote.RoleReviewer, Name: "ops"},
		"admin":  {Role: "admin", Org: "acme", Name: "ops"},
	}
	handler, err := remote.NewHandler(t.Context(), g, remote.Options{Authenticate: func(token string) (remote.Caller, error) {
		if token == "down" {
			return remote.Caller{Role: remote.RoleReviewer, Org: "acme", Name: "ops"}, errors.New("the database is down")
		}
		return callers[token], nil
	}})
	filetest.Check(t, err)
	for token, want := range map[string]int{"": 401, "unknown": 401, "no-org": 503, "admin": 503, "down": 503} {
		r := httptest.NewRequest(http.MethodGet, "/v1/requests", nil)
		r.Header.Set("Authorization", "Bearer "+token)
		w := httptest.NewRecorder()
		handler.ServeHTTP(w, r)
		if w.Code != want {
			t.Errorf("%q got %d: %s", token, w.Code, w.Body)
		}
	}
}

func TestATokenIsNeverSentInTheClear(t *testing.T) {
	_, agentErr := remote.NewAgent("http://files.example", "t")
	_, reviewerErr := remote.NewReviewer("http://files.example", "t")
	if !errors.Is(agentErr, governor.ErrInvalid) || !errors.Is(reviewerErr, governor.ErrInvalid) {
		t.Errorf("got %v and %v", agentErr, reviewerErr)
	}
}
