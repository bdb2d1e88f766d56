package server

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/internal/server/tokens"
)

const deleteA = `{"op": "delete", "path": "a"}`

func TestEveryRouteWithEveryKindOfToken(t *testing.T) {
	f := newFixture(t, filetest.Tree{"a": "1", "b": "2", "c": "3"})
	revoked := f.token(tokens.Reviewer, "acme", "gone")
	f.want(200, revoked, "GET /v1/requests", "")
	_, err := f.tokens.Revoke(t.Context(), "", revoked)
	filetest.Check(t, err)
	callers := []string{"", revoked, f.agent, f.token(tokens.Agent, "acme", "peer"), f.token(tokens.Agent, "other", "bot"), f.token(tokens.Reviewer, "other", "ops"), f.reviewer}
	waiting := f.park(deleteA)
	ran := f.park(`{"op": "delete", "path": "b"}`)
	f.want(200, f.reviewer, ran.route("POST", "/approve"), ran.approval())

	const allowed = 0 // and would change what the other rows see
	for _, c := range []struct {
		route, body string
		// none, revoked, the agent, its peer, its namesake in another org, that org's reviewer, the reviewer
		want [7]int
	}{
		{"GET /healthz", "", [7]int{200, 200, 200, 200, 200, 200, 200}},
		{"POST /v1/requests", `{"ops": [{"op": "delete", "path": "c"}]}`, [7]int{401, 401, 201, 201, 201, 403, 403}},
		{"POST /mcp", toolCall("request_status", `{"id": "`+string(waiting.ID)+`"}`), [7]int{401, 401, 200, 200, 200, 403, 403}},
		{"GET /v1/requests", "", [7]int{401, 401, 403, 403, 403, 200, 200}},
		{waiting.route("GET", ""), "", [7]int{401, 401, 200, 404, 404, 404, 200}},
		{waiting.route("GET", "?wait=1ms"), "", [7]int{401, 401, 200, 404, 404, 404, 200}},
		{"GET /v1/requests/" + string(waiting.ID[:10]), "", [7]int{401, 401, 200, 404, 404, 404, 200}},
		{waiting.route("POST", "/cancel"), "", [7]int{401, 401, allowed, 404, 404, 403, 403}},
		{waiting.route("POST", "/approve"), waiting.approval(), [7]int{401, 401, 403, 403, 403, 404, allowed}},
		{waiting.route("POST", "/approve"), "", [7]int{401, 401, 403, 403, 403, 404, 400}},
		{waiting.route("POST", "/deny"), "", [7]int{401, 401, 403, 403, 403, 404, allowed}},
		{ran.route("POST", "/undo"), "", [7]int{401, 401, 403, 403, 403, 404, allowed}},
		{waiting.route("GET", "/approve"), "", [7]int{401, 401, 404, 404, 404, 404, 404}},
		{"GET /", "", [7]int{401, 401, 403, 403, 403, 200, 200}},
	} {
		for i, token := range callers {
			if c.want[i] == allowed {
				continue
			}
			got := f.want(c.want[i], token, c.route, c.body)
			if token != f.agent && token != f.reviewer && strings.Contains(got.text, waiting.Fingerprint) {
				t.Errorf("%s showed caller %d the request: %s", c.route, i, got.text)
			}
			if got.status >= 400 && c.route != "GET /" && (got.Error.Code == "" || got.Error.Hint == "") {
				t.Errorf("%s gave caller %d no proper error: %s", c.route, i, got.text)
			}
		}
	}
	f.wantTree(filetest.Tree{"a": "1", "c": "3"})
	if got := f.want(200, f.agent, waiting.route("GET", ""), ""); got.Status != governor.StatusPending {
		t.Errorf("the request is %s", got.Status)
	}
}

func TestAnotherOrgsRequestLooksLikeNone(t *testing.T) {
	f := newFixture(t, filetest.Tree{"a": "1"})
	outsider := f.token(tokens.Reviewer, "other", "ops")
	theirs := string(f.park(deleteA).ID)
	none := "P-" + strings.Repeat("0", 32)
	hidden := f.want(404, outsider, "GET /v1/requests/"+theirs, "")
	missing := f.want(404, outsider, "GET /v1/requests/"+none, "")
	if strings.ReplaceAll(hidden.text, theirs, none) != missing.text {
		t.Errorf("%s differs from %s", hidden.text, missing.text)
	}
	if got := f.want(200, outsider, "GET /v1/requests?status=all", ""); got.text != "[]\n" {
		t.Errorf("the list is %s", got.text)
	}
}

func TestIdentityComesFromTheTokenAlone(t *testing.T) {
	f := newFixture(t, filetest.Tree{"a": "1"})
	for _, claim := range []string{`"scope": {"org": "other"}`, `"org": "other"`, `"agent": "root"`, `"run": "r"`, `"approved": true`} {
		f.want(400, f.agent, "POST /v1/requests", `{`+claim+`, "ops": [`+deleteA+`]}`)
	}
	f.want(400, f.agent, "POST /v1/requests?org=other", `{"ops": [`+deleteA+`]}`)
	claims := []string{"X-Filegov-Org", "other", "X-Filegov-Role", "reviewer", "X-Forwarded-User", "root", "Mcp-Session-Id", "theirs"}
	req := f.want(201, f.agent, "POST /v1/requests", `{"ops": [`+deleteA+`]}`, claims...)
	who, err := f.tokens.Lookup(f.agent)
	if filetest.Check(t, err); req.Scope != (governor.Scope{Org: "acme", Agent: "bot", Run: who.ID}) {
		t.Errorf("the scope is %+v", req.Scope)
	}
	if got := f.want(200, f.agent, "POST /mcp", toolCall("request_delete", `{"path": "a"}`), claims...); !strings.Contains(got.text, string(req.ID)) {
		t.Errorf("the tool parked in another scope: %s", got.text)
	}
	f.want(403, f.agent, req.route("POST", "/approve"), req.approval(), claims...)
	f.want(400, f.reviewer, req.route("POST", "/approve"), `{"fingerprint": "`+req.Fingerprint+`", "decided_by": "root"}`)
	if got := f.want(200, f.reviewer, req.route("POST", "/approve"), req.approval(), claims...); got.DecidedBy != "ops" {
		t.Errorf("decided by %q", got.DecidedBy)
	}
}

func TestForeignHostsAndOriginsAreRefused(t *testing.T) {
	f := newFixture(t, filetest.Tree{"a": "1"})
	req := f.park(deleteA)
	for _, route := range []string{"GET /healthz", "GET /", "GET /v1/requests", "POST /mcp", req.route("POST", "/approve")} {
		for _, host := range []string{"other.example", "localhost.other.example:80", "127.0.0.1.other.example", "192.0.2.1"} {
			f.want(403, f.reviewer, route, req.approval(), "Host", host)
		}
	}
	for _, host := range []string{"localhost:9", "LOCALHOST", "[::1]:80", "127.0.0.2"} {
		f.want(200, "", "GET /healthz", "", "Host", host)
	}
	f.want(403, f.reviewer, req.route("POST", "/approve"), req.approval(), "Origin", "https://other.example")
	f.wantTree(filetest.Tree{"a": "1"})
}

func TestBadTokensAreThrottledAndGoodOnesAreNot(t *testing.T) {
	f := newFixture(t, nil)
	for range maxGuesses {
		f.want(http.StatusUnauthorized, "wrong", "GET /v1/requests", "")
	}
	f.want(http.StatusTooManyRequests, "wrong", "GET /v1/requests", "", "X-Forwarded-For", "192.0.2.1")
	f.want(http.StatusTooManyRequests, "", "POST /sign-in", "token=wrong", "Content-Type", "application/x-www-form-urlencoded")
	f.want(http.StatusOK, f.reviewer, "GET /v1/requests", "")
	f.want(http.StatusOK, f.reviewer, "GET /", "")
}

func TestTheLogNamesTheRouteAndRequestOfADecisionOnThePage(t *testing.T) {
	f := newFixture(t, filetest.Tree{"a": "1"})
	req := f.want(201, f.agent, "POST /v1/requests", `{"ops": [{"op": "delete", "path": "a"}]}`)
	f.want(200, f.reviewer, "POST /requests/"+string(req.ID)+"/deny", "")
	f.want(400, f.reviewer, "GET /requests/private-id", "")
	f.stop()
	log := f.log.String()
	if !regexp.MustCompile(`route="POST /requests/\{id\}/deny".* request=`+string(req.ID)).MatchString(log) || strings.Contains(log, "private") {
		t.Errorf("the log is:\n%s", log)
	}
}

func TestTheLogHoldsNoSecretPathOrContent(t *testing.T) {
	f := newFixture(t, filetest.Tree{"private-name": "1"})
	req := f.want(201, f.agent, "POST /v1/requests", `{"reason": "private-reason", "ops": [{"op": "overwrite", "path": "private-name", "content": "private-content"}]}`)
	f.want(400, f.agent, "POST /v1/requests", `{"ops": [{"op": "delete", "path": "private-missing"}]}`)
	f.want(400, f.agent, "GET /v1/requests/private-id", "")
	f.want(401, "private-guess", "GET /v1/private-route?private-query", "")
	f.want(401, "", "GET /s/private-session/", "")
	f.want(200, f.reviewer, req.route("POST", "/approve"), req.approval())
	f.stop()
	log := f.log.String()
	for _, secret := range []string{"private", f.agent, f.reviewer, f.Root} {
		if strings.Contains(log, secret) {
			t.Errorf("the log holds %q:\n%s", secret, log)
		}
	}
	if !strings.Contains(log, "name=ops request="+string(req.ID)) || !strings.Contains(log, "code=missing") {
		t.Errorf("the log does not say what happened:\n%s", log)
	}
}

func TestUnreadableTokensAreNotRevokedOnes(t *testing.T) {
	f := newFixture(t, nil)
	filetest.Write(t, f.Home, filetest.Tree{"tokens.json": "{"})
	for _, route := range []string{"GET /", "GET /v1/requests"} {
		if got := f.want(503, f.reviewer, route, ""); strings.Contains(got.text, f.Home) {
			t.Errorf("%s tells a path: %s", route, got.text)
		}
	}
}
