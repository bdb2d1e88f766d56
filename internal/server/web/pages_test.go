package web

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/internal/inbox"
	"github.com/filegov/filegov/internal/server/tokens"
)

func TestEffectsComeFirstAndSecretsAreMasked(t *testing.T) {
	secret := "ghp_" + strings.Repeat("aB3dE6", 6)
	f := newFixture(t, filetest.Tree{"conf": "kept\n" + strings.Repeat("a line that is dropped by accident\n", 200)})
	req := f.ask("trust me", overwrite("conf", "kept\ntoken = "+secret+"\n"))
	p := f.signIn("ours").get(requestPath(req.ID)).want(http.StatusOK, "[masked 1]", "2 warnings", "The agent’s reason").lacks(secret)
	if got := p.all(`<section id="(\w+)"`); !slices.Equal(got, []string{"effects", "warnings", "diffs", "reason"}) {
		t.Errorf("the sections are %q", got)
	}
}

func TestUntrustedTextStaysText(t *testing.T) {
	const evil = "<i>\"\u202e\x1b"
	tree := filetest.Tree{evil: evil + "\n", "link" + evil: "-> " + evil, "dir" + evil + "/a": "a"}
	f := newFixture(t, tree)
	small := []governor.Op{overwrite("link"+evil, "new"+evil), governor.Move("dir"+evil+"/a", "to"+evil)}
	var large []governor.Op
	for i := range maxUngrouped + 1 {
		large = append(large, overwrite("dir"+evil+"/"+strconv.Itoa(i), ""))
	}
	named, err := f.gov.Agent(governor.Scope{Org: "acme", Agent: "<i>\u202e", Run: "<i>\u202e"}).Request(t.Context(), governor.Plan{Ops: []governor.Op{governor.Delete(evil)}})
	filetest.Check(t, err)
	requests := []governor.Request{f.ask(evil, small...), f.ask(evil, large...), f.askToRun("echo "+evil, evil), named}

	c := f.signIn("ours")
	pages := []page{c.get("/")}
	for _, req := range requests {
		pages = append(pages, c.get(requestPath(req.ID)))
	}
	filetest.Write(t, f.Root, filetest.Tree{evil: "edited"})
	pages = append(pages, c.approve(requests[0]), c.post(requestPath(requests[1].ID)+"/deny", url.Values{"reason": {evil}}), c.post(requestPath(named.ID)+"/deny", nil), c.get("/history"))
	for _, p := range pages {
		p.want(p.status, "&lt;i&gt;", `\u202e`).lacks("<i>", "\u202e", "\x1b")
	}
}

func TestListsArePaged(t *testing.T) {
	f := newFixture(t, nil)
	c := f.signIn("ours")
	var ids []string
	for i := range rowsPerPage + 2 {
		ids = append(ids, string(f.ask("", overwrite(strconv.Itoa(i), "")).ID))
	}
	wantRows := func(p page, want []string) {
		t.Helper()
		if got := p.all(`<li id="(.*?)"`); !slices.Equal(got, want) {
			t.Fatalf("%s has the rows %q, want %q", p.url, got, want)
		}
	}
	wantRows(c.get("/").want(http.StatusOK, "102 waiting", `href="?page=2"`, "data-live"), ids[2:])
	wantRows(c.get("/?page=2").lacks(`href="?page=3"`, "data-live"), ids[:2])
	wantRows(c.get("/?page=3"), nil)
	// Arrivals change how many rows a live page has, and whether they are the latest.
	c.get("/").want(http.StatusOK, "There are earlier ones").lacks("The latest")
	c.get("/?agent=tidy").want(http.StatusOK, `href="?agent=tidy&amp;page=1">More have arrived`)

	for _, id := range slices.Backward(ids) {
		_, err := f.reviewer.Deny(t.Context(), governor.ID(id), "")
		filetest.Check(t, err)
	}
	wantRows(c.get("/"), nil)
	wantRows(c.get("/history"), ids[:rowsPerPage])
	wantRows(c.get("/history?page=2"), ids[rowsPerPage:])
}

func TestStreamFollowsTheStoreUntilItsTokenIsRevoked(t *testing.T) {
	for _, http2 := range []bool{false, true} {
		f := newFixture(t, filetest.Tree{"a": "a"})
		const serverTimeout = 200 * time.Millisecond
		server := httptest.NewUnstartedServer(f.site.handler())
		server.Config.WriteTimeout = serverTimeout
		server.EnableHTTP2 = http2
		server.StartTLS()
		t.Cleanup(server.Close)
		c := f.bearer("ours")
		c.Client = server.Client()
		c.base = server.URL
		c.Timeout = time.Minute
		resp, err := c.Do(c.request(http.MethodGet, "/events", nil))
		filetest.Check(t, err)
		t.Cleanup(func() { resp.Body.Close() })
		lines := bufio.NewScanner(resp.Body)
		expect := func(want string) {
			t.Helper()
			for lines.Scan() && !strings.HasPrefix(lines.Text(), "data:") {
				continue
			}
			if lines.Text() != want {
				t.Fatalf("got %q (%v), want %q", lines.Text(), lines.Err(), want)
			}
		}
		expect("data: 0")
		time.Sleep(2 * serverTimeout)
		req := f.ask("", governor.Delete("a"))
		expect("data: 1")
		_, err = f.reviewer.Deny(t.Context(), req.ID, "")
		filetest.Check(t, err)
		expect("data: 0")
		f.refusals.Store("ours", tokens.ErrUnknown)
		_, err = io.Copy(io.Discard, resp.Body)
		filetest.Check(t, err)
	}
}

func TestAPrefixLeadsToItsRequest(t *testing.T) {
	f := newFixture(t, filetest.Tree{"a": "a"})
	id := f.ask("", governor.Delete("a")).ID
	ours, theirs := f.signIn("ours"), f.signIn("theirs")
	for _, prefix := range []governor.ID{id[:10], id[2:6]} {
		if at := ours.get(requestPath(prefix)).want(http.StatusOK, "delete a").url.String(); at != ours.base+requestPath(id) {
			t.Errorf("%s leads to %s", prefix, at)
		}
		theirs.get(requestPath(prefix)).want(http.StatusNotFound).lacks(string(id))
	}
	ours.get(requestPath(id[:4])).want(http.StatusBadRequest, "at least four")
}

func TestTheTrashShowsDamageThatLeavesNoFileToList(t *testing.T) {
	f := newFixture(t, filetest.Tree{"lost.txt": "a", "garbled.txt": "b"})
	lost := f.approve(f.ask("", governor.Delete("lost.txt")))
	f.approve(f.ask("", governor.Delete("garbled.txt")))
	c := f.signIn("ours")
	c.get("/trash").want(http.StatusOK, "brings it back").lacks("files doctor")

	kept, err := f.reviewer.Trash(t.Context())
	filetest.Check(t, err)
	filetest.Check(t, os.Remove(kept[0].Items[0].KeptAt))
	filetest.Write(t, kept[1].Slot, filetest.Tree{"manifest.json": "garbage"})
	c.get("/trash").want(http.StatusOK, string(lost.ID), "has been removed", "files doctor").lacks("brings it back")
	c.get("/trash?find=lost.txt").want(http.StatusOK, string(lost.ID))
	c.get("/trash?find=zebra").lacks(string(lost.ID))

	// A garbled manifest names no org and no request, so only a reviewer of all orgs sees it.
	f.site.Reviewer = func(governor.Principal) (inbox.Reviewer, error) { return f.reviewer, nil }
	c.get("/trash").want(http.StatusOK, "empty or garbled").lacks(`/requests/"`, "no agent")
}

type emptyFleet struct{ inbox.Reviewer }

func (emptyFleet) Machines(context.Context) ([]inbox.Machine, error) { return nil, nil }

func TestNoMachinesIsSaidOnlyOfTheReviewersOrgs(t *testing.T) {
	f := newFixture(t, nil)
	f.site.Reviewer = func(governor.Principal) (inbox.Reviewer, error) { return emptyFleet{f.reviewer}, nil }
	f.signIn("ours").get("/machines").want(http.StatusOK, "No machine of your orgs", "--org ORG --name NAME")
}
