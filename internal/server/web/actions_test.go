package web

import (
	"context"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
)

// reverse presses the undo or redo button of p.
func (c *client) reverse(id governor.ID, p page, force string) page {
	c.t.Helper()
	return c.post(requestPath(id)+"/undo", url.Values{"token": {p.field("token")}, "force": {force}, "conflicts": p.all(`name="conflicts" value="(\w+)"`)})
}

func TestApproveUndoAndRedo(t *testing.T) {
	before, after := filetest.Tree{"a": "old\n"}, filetest.Tree{"a": "new\n"}
	f := newFixture(t, before)
	req := f.ask("", overwrite("a", "new\n"))
	c := f.signIn("ours")
	if shown := c.get(requestPath(req.ID)).field("fingerprint"); shown != req.Fingerprint {
		t.Fatalf("the form has the fingerprint %q", shown)
	}
	c.approve(req).want(http.StatusOK, "Approved by ops").lacks(`id="approve"`)
	p := c.approve(req).want(http.StatusOK, `id="undo"`)
	for range 2 {
		f.wantFiles(after)
		c.reverse(req.ID, p, "").want(http.StatusOK, `id="redo"`)
		c.reverse(req.ID, p, "").want(http.StatusOK, `id="redo"`) // a form sent twice does not redo
		f.wantFiles(before)
		p = c.reverse(req.ID, c.get("/history").want(http.StatusOK, ">Redo<"), "").want(http.StatusOK, `id="undo"`)
	}
	_, err := f.reviewer.Purge(t.Context(), governor.PurgeOptions{All: true})
	filetest.Check(t, err)
	c.get("/history").lacks(">Undo<")
	c.reverse(req.ID, p, "").want(http.StatusConflict, "too late", "can no longer be undone").lacks(`id="undo"`)
}

func TestApproveNeedsTheFingerprintThatWasShown(t *testing.T) {
	f := newFixture(t, filetest.Tree{"a": "a"})
	req, c := f.ask("", governor.Delete("a")), f.bearer("ours")
	c.approve(governor.Request{ID: req.ID}).want(http.StatusBadRequest)
	c.approve(governor.Request{ID: req.ID, Fingerprint: "0123"}).want(http.StatusConflict, "does not have the fingerprint", `id="approve"`)
	f.wantStatus(req.ID, governor.StatusPending)
	c.approve(req).want(http.StatusOK)
	f.wantStatus(req.ID, governor.StatusExecuted)
}

func TestStaleRequestIsExplained(t *testing.T) {
	f := newFixture(t, filetest.Tree{"a": "a", "b": "b"})
	req := f.ask("", governor.Delete("a"), governor.Delete("b"))
	edited := filetest.Tree{"a": "edited", "b": "edited"}
	filetest.Write(t, f.Root, edited)
	p := f.signIn("ours").approve(req).want(http.StatusConflict, "The files changed after this was requested", "ask again").lacks(`id="approve"`)
	if details := p.all(`<li class="raw">(.*?)</li>`); len(details) != 2 {
		t.Errorf("the changes are given as %q", details)
	}
	f.wantFiles(edited)
}

func TestDeny(t *testing.T) {
	f := newFixture(t, filetest.Tree{"a": "a", "b": "b"})
	req, next, c := f.ask("", governor.Delete("a")), f.ask("", governor.Delete("b")), f.signIn("ours")
	c.post(requestPath(req.ID)+"/deny", url.Values{"reason": {strings.Repeat("x", 5000)}}).want(http.StatusBadRequest, `id="deny"`)
	c.post(requestPath(req.ID)+"/deny", url.Values{"reason": {"still in use"}}).want(http.StatusOK, "Denied by", "still in use", requestPath(next.ID))
	if note := f.wantStatus(req.ID, governor.StatusDenied).Note; note != "still in use" {
		t.Errorf("the agent is told %q", note)
	}
	c.approve(req).want(http.StatusConflict, "already decided")
}

func TestUndoListsConflictsAndCanBeForced(t *testing.T) {
	before, later := filetest.Tree{"first": "1", "second": "2"}, filetest.Tree{"first": "later", "second": "later"}
	f := newFixture(t, before)
	req, c := f.ask("", governor.Delete("first"), governor.Delete("second")), f.signIn("ours")
	p := c.approve(req).lacks(`id="force"`)
	filetest.Write(t, f.Root, later)
	c.post(requestPath(req.ID)+"/undo", nil).want(http.StatusBadRequest)
	p = c.reverse(req.ID, p, "").want(http.StatusConflict, "Later work is in the way", "/first&#34;", "/second&#34;", `id="force"`)
	f.wantFiles(later)
	// Work that the page did not list is not trashed.
	later["first"] = "later still"
	filetest.Write(t, f.Root, later)
	p = c.reverse(req.ID, p, "yes").want(http.StatusConflict, `id="force"`)
	f.wantFiles(later)
	p = c.reverse(req.ID, p, p.field("force")).want(http.StatusOK)
	f.wantFiles(before)
	c.reverse(req.ID, p, "").want(http.StatusOK)
	f.wantFiles(later)
}

func TestCommandIsShownWholeAndGranted(t *testing.T) {
	f := newFixture(t, filetest.Tree{"a": "a", "b": "b"})
	command := "sed -i s/x/y/ a b\n" + strings.Repeat("make all; ", 50) + "echo last"
	req, c := f.askToRun(command, "a", "b"), f.signIn("ours")
	c.get(requestPath(req.ID)).want(http.StatusOK, command, "Files at risk", "Allow once").lacks("Leave out", ">create<", "→")
	c.approve(req, "skip", "0").want(http.StatusBadRequest)
	c.approve(req).want(http.StatusOK, "Allowed once", `id="withdraw"`)
	f.wantStatus(req.ID, governor.StatusGranted)
	c.post(requestPath(req.ID)+"/cancel", nil).want(http.StatusOK, "Withdrawn")
	f.wantStatus(req.ID, governor.StatusCancelled)
}

func TestDecisionsOutliveTheirConnection(t *testing.T) {
	f := newFixture(t, filetest.Tree{"a": "a"})
	req := f.ask("", governor.Delete("a"))
	gone, cancel := context.WithCancel(t.Context())
	cancel()
	abandon := func(action string, form url.Values) {
		r := f.bearer("ours").request(http.MethodPost, requestPath(req.ID)+action, form)
		f.site.handler().ServeHTTP(httptest.NewRecorder(), r.WithContext(gone))
	}
	abandon("/approve", url.Values{"fingerprint": {req.Fingerprint}})
	abandon("/undo", url.Values{"token": {string(f.wantStatus(req.ID, governor.StatusExecuted).UndoToken)}})
	f.wantStatus(req.ID, governor.StatusUndone)
}

func TestRedoAsksBeforeItRedoesAWholeRun(t *testing.T) {
	before := filetest.Tree{"a": "a", "b": "b"}
	f := newFixture(t, before)
	c := f.signIn("ours")
	var req governor.Request
	for name := range before {
		req = f.ask("", governor.Delete(name))
		c.approve(req).want(http.StatusOK)
	}
	for _, err := range f.reviewer.Rewind(t.Context(), governor.RewindOptions{Run: req.Scope.Run}) {
		filetest.Check(t, err)
	}
	asked := c.reverse(req.ID, c.get(requestPath(req.ID)), "").want(http.StatusOK, "one of 2 requests", "together: delete", `id="redo-all"`)
	f.wantFiles(before)
	c.post(requestPath(req.ID)+"/undo", url.Values{"token": {asked.field("token")}, "together": {"yes"}}).want(http.StatusOK, "all 2 requests")
	f.wantFiles(filetest.Tree{})
}
