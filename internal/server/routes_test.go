package server

import (
	"bytes"
	"context"
	"fmt"
	"mime/multipart"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
)

func TestARetriedApprovalRunsOnce(t *testing.T) {
	f := newFixture(t, filetest.Tree{"a": "1", "b": "2"})
	req := f.park(`{"op": "move", "path": "a", "to": "t"}, {"op": "move", "path": "b", "to": "a"}, {"op": "move", "path": "t", "to": "b"}`)
	f.want(409, f.reviewer, req.route("POST", "/approve"), `{"fingerprint": "another"}`)
	answers := make([]answer, 8)
	var reviewers sync.WaitGroup
	for i := range answers {
		reviewers.Go(func() {
			answers[i], _ = f.do(t.Context(), f.reviewer, req.route("POST", "/approve"), strings.NewReader(req.approval()))
		})
	}
	reviewers.Wait()
	runs := 0
	for _, got := range answers {
		if got.Status != governor.StatusExecuted || got.UndoToken != answers[0].UndoToken {
			t.Errorf("got %s", got.text)
		} else if !got.Repeated {
			runs++
		}
	}
	if runs != 1 {
		t.Errorf("it ran %d times", runs)
	}
	f.wantTree(filetest.Tree{"a": "2", "b": "1"})
	f.want(409, f.reviewer, req.route("POST", "/deny"), "")
}

func TestOnlyReviewersGetDiffsAndThoseAreMasked(t *testing.T) {
	const secret = "hunter2hunter2hunter2"
	f := newFixture(t, filetest.Tree{"a": "old line\n"})
	req := f.park(`{"op": "overwrite", "path": "a", "content": "password = \"` + secret + `\"\n"}`)
	if got := f.want(200, f.agent, req.route("GET", ""), ""); strings.Contains(got.text+req.text, "old line") {
		t.Errorf("the agent got %s", got.text)
	}
	if got := f.want(200, f.reviewer, req.route("GET", ""), ""); !strings.Contains(got.text, "-old line") || strings.Contains(got.text, secret) {
		t.Errorf("the reviewer got %s", got.text)
	}
	f.want(400, f.reviewer, req.route("GET", "?reveal=true"), "")
}

func TestSkipOnlyForceAndRedo(t *testing.T) {
	f := newFixture(t, filetest.Tree{"a": "1", "b": "2", "c": "3", "d": "4"})
	req := f.park(deleteA + `, {"op": "delete", "path": "b"}, {"op": "delete", "path": "c"}`)
	other := f.park(`{"op": "delete", "path": "d"}`)
	f.want(409, f.reviewer, req.route("POST", "/undo"), "")
	other = f.want(200, f.reviewer, other.route("POST", "/approve"), other.approval())
	req = f.want(200, f.reviewer, req.route("POST", "/approve"), fmt.Sprintf(`{"fingerprint": %q, "skip": [%q]}`, req.Fingerprint, f.Root+"/c"))
	f.wantTree(filetest.Tree{"c": "3"})

	undo := req.route("POST", "/undo")
	f.want(400, f.reviewer, undo, fmt.Sprintf(`{"undo_token": %q}`, other.UndoToken))
	for _, nothing := range []string{`{"only": []}`, `{"only": null}`, `{"only_base64": []}`, `{"only": ["/a"], "only": null}`, `{"only": "/a"}`} {
		if got := f.want(400, f.reviewer, undo, nothing); got.Error.Code != governor.CodeInvalid || !strings.Contains(got.Error.Message, "only") {
			t.Errorf("%s: %s", nothing, got.text)
		}
	}
	f.wantTree(filetest.Tree{"c": "3"})
	f.want(200, f.reviewer, undo, fmt.Sprintf(`{"only_base64": [], "only": [%q]}`, f.Root+"/a"))
	filetest.Write(t, f.Root, filetest.Tree{"b": "later"})
	f.want(409, f.reviewer, undo, "")
	forced := f.want(200, f.reviewer, undo, `{"force": true}`)
	f.wantTree(filetest.Tree{"a": "1", "b": "2", "c": "3"})
	f.want(200, f.reviewer, undo, fmt.Sprintf(`{"undo_token": %q}`, forced.UndoToken))
	f.wantTree(filetest.Tree{"a": "1", "b": "later", "c": "3"})
}

func TestOperationsAreSkippedByIndex(t *testing.T) {
	f := newFixture(t, filetest.Tree{"a": "1", "b": "2"})
	req := f.park(deleteA + `, {"op": "delete", "path": "b"}`)
	skipping := func(index int) string {
		return fmt.Sprintf(`{"fingerprint": %q, "skip_ops": [%d]}`, req.Fingerprint, index+1)
	}
	f.want(400, f.reviewer, req.route("POST", "/approve"), skipping(2))
	f.want(200, f.reviewer, req.route("POST", "/approve"), skipping(1))
	f.wantTree(filetest.Tree{"b": "2"})
}

func TestBadInputIsNamed(t *testing.T) {
	f := newFixture(t, filetest.Tree{"a": "1", ".env": "2"})
	req := f.park(deleteA)
	for _, c := range []struct {
		token, route, body string
		status             int
		says               string
	}{
		{f.agent, "POST /v1/requests", "", 400, "empty"},
		{f.agent, "POST /v1/requests", `{"ops": [{"op": "delete", "path": ".env"}]}`, 403, `"protected"`},
		{f.agent, "POST /v1/requests", `{"ops": [{"op": "delete", "path": "../user"}]}`, 403, `"outside_root"`},
		{f.agent, req.route("GET", "?wait=soon"), "", 400, "wait"},
		{f.agent, "GET /v1/requests/U-1234", "", 400, "not an id"},
		{f.reviewer, "GET /v1/requests?status=done", "", 400, "done"},
		{f.reviewer, "GET /v1/requests?limit=0", "", 400, "limit"},
		{f.reviewer, req.route("POST", "/approve"), `{"fingerprint": 1}`, 400, "fingerprint"},
		{f.reviewer, req.route("POST", "/approve"), req.approval() + "{}", 400, "follows"},
		{f.reviewer, req.route("POST", "/approve?skip=a"), req.approval(), 400, "skip"},
		{f.reviewer, req.route("POST", "/approve"), `{"skip": ["/a"], "skip": [], ` + req.approval()[1:], 400, "twice"},
		{f.reviewer, req.route("POST", "/approve"), `{"skip_ops": [0], "SKIP_OPS": [], ` + req.approval()[1:], 400, "twice"},
		{f.reviewer, req.route("POST", "/deny"), `{"reason": "a", "reason": "b"}`, 400, "twice"},
		{f.reviewer, req.route("POST", "/deny"), `{"why": "no"}`, 400, "why"},
	} {
		if got := f.want(c.status, c.token, c.route, c.body); !strings.Contains(got.text, c.says) {
			t.Errorf("%s %s: %s", c.route, c.body, got.text)
		}
	}
	f.wantTree(filetest.Tree{"a": "1", ".env": "2"})
}

func TestAFormThatDoesNotFitItsPlanParksNothing(t *testing.T) {
	f := newFixture(t, filetest.Tree{"a": "1"})
	const plan = `{"ops": [{"op": "overwrite", "path": "a", "content": ""}]}`
	send := func(status, cut int, parts ...string) {
		t.Helper()
		var body bytes.Buffer
		form := multipart.NewWriter(&body)
		for i := 0; i < len(parts); i += 2 {
			filetest.Check(t, form.WriteField(parts[i], parts[i+1]))
		}
		filetest.Check(t, form.Close())
		f.want(status, f.agent, "POST /v1/requests", body.String()[:body.Len()-cut], "Content-Type", form.FormDataContentType())
	}
	content := strings.Repeat("new", 100)
	send(400, 0, "1", content, "plan", plan)
	send(400, 0, "plan", plan)
	send(400, 0, "plan", plan, "0", content)
	send(400, 0, "plan", plan, "2", content)
	send(400, 0, "plan", plan, "1", content, "1", content)
	send(400, 0, "plan", `{"ops": [`+deleteA+`]}`, "1", content)
	for cut := 3; cut < 100; cut += 4 {
		send(400, cut, "plan", plan, "1", content)
	}
	if got := f.want(200, f.reviewer, "GET /v1/requests", ""); got.text != "[]\n" {
		t.Errorf("parked %s", got.text)
	}
	send(201, 0, "plan", plan, "1", content)
}

func TestAWaitEndsWithTheDecisionOrTheServer(t *testing.T) {
	t.Parallel()
	f := newFixture(t, filetest.Tree{"a": "1", "b": "2"})
	denied := f.park(deleteA)
	left := f.park(`{"op": "delete", "path": "b"}`)
	wait := func(req answer) <-chan answer {
		got := make(chan answer, 1)
		go func() {
			a, _ := f.do(context.WithoutCancel(t.Context()), f.agent, req.route("GET", "?wait=5m"), nil)
			got <- a
		}()
		return got
	}
	first := wait(denied)
	second := wait(left)
	select {
	case got := <-first:
		t.Fatalf("the wait ended early: %s", got.text)
	case <-time.After(300 * time.Millisecond):
	}
	f.want(200, f.reviewer, denied.route("POST", "/deny"), `{"reason": "keep it"}`)
	if got := <-first; got.Status != governor.StatusDenied || got.Note != "keep it" {
		t.Errorf("after the denial: %s", got.text)
	}
	f.stop()
	if got := <-second; got.Status != governor.StatusPending {
		t.Errorf("after stopping: %s", got.text)
	}
}
