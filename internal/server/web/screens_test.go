//go:build browser

package web

import (
	"context"
	"fmt"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/internal/inbox"
	"github.com/filegov/filegov/internal/media/mediatest"
)

// These tests walk through every screen at a phone's width. To look at them all:
//
//	go test -tags browser -run Screens ./internal/server/web -screens DIRECTORY

const (
	longName = "clients/northern-railway/2024/quarterly-statement-final-revised.txt"
	oldCode  = "package cart\n\nfunc Total(lines []Line) (sum int) {\n\tfor _, l := range lines {\n\t\tsum += l.Price\n\t}\n\treturn sum\n}\n"
)

var newCode = strings.Replace(oldCode, "l.Price", "l.Price * l.Quantity", 1)

func shop() filetest.Tree {
	return filetest.Tree{
		"build/a.o": "aaa", "build/b.o": "bbb", "src/total.go": oldCode, "notes.md": "one\n", longName: "paid\n",
		"report.pdf": "the report", "report (1).pdf": "the report", "draft.txt": "a draft\n",
	}
}

func newPhone(t *testing.T) *tab {
	b := newTab(t)
	b.do(chromedp.EmulateViewport(phoneWidth, 740))
	return b
}

func (f *fixture) phone() *tab {
	b := newPhone(f.t)
	b.signIn(f.server.URL, "ours")
	return b
}

func (b *tab) screenAt(name, path string) {
	b.t.Helper()
	b.open(path)
	b.screen(name)
}

func TestBrowserScreensWithNothingInThem(t *testing.T) {
	t.Parallel()
	f, b := newFixture(t, nil), newPhone(t)
	b.load(401, chromedp.Navigate(f.server.URL))
	b.screen("sign-in")
	b.do(chromedp.SendKeys(chromedp.CSS("#token"), "wrong"))
	b.load(401, click("#sign-in button"))
	b.screen("sign-in-refused")
	b.signIn(f.server.URL, "ours")
	b.see("#live", "Live")
	b.screen("empty-inbox")
	for _, list := range []string{"history", "runs", "trash", "decide"} {
		b.screenAt("empty-"+list, "/"+list)
	}
	b.screenAt("no-match", "/history?find=x&agent=tidy")
	b.load(404, chromedp.Navigate(b.eval("location.origin + document.body.dataset.base")+"/requests/P-0000"))
	b.screen("no-such-request")

	hub := httptest.NewServer(New(Config{SignOn: struct{ SignOn }{}, Sessions: struct{ SessionStore }{}}))
	defer hub.Close()
	b.load(401, chromedp.Navigate(hub.URL))
	b.screen("hub-sign-in")

	local, _ := NewLocal(inbox.Local(f.governor), governor.Principal{})
	server := httptest.NewServer(local)
	defer server.Close()
	b.load(401, chromedp.Navigate(server.URL))
	b.screen("spent-link")
}

func TestBrowserScreensOfDeciding(t *testing.T) {
	t.Parallel()
	f := newFixture(t, shop())
	plan := f.ask("The build folder is out of date, and totals ignored the quantity",
		governor.DeleteTree("build"), governor.Delete("report (1).pdf"), overwrite("src/total.go", newCode), governor.Move(longName, "archive/"))
	stale := f.ask("tidying up", overwrite("notes.md", "two\n"), governor.Delete("draft.txt"))
	lost := f.ask("", governor.Delete("notes.md"))
	command := f.askToRun("sed -i 's/draft/final/' draft.txt && ./publish --to production --with-a-rather-long-flag", "draft.txt")
	filetest.Write(t, f.Root, filetest.Tree{"notes.md": "edited\n"})
	b := f.phone()
	b.screen("inbox")
	b.screenAt("stale", requestPath(stale.ID))
	b.screenAt("stale-whole", requestPath(lost.ID))
	b.screenAt("command", requestPath(command.ID))
	b.screenAt("bulk", "/decide")
	b.screenAt("pending", requestPath(plan.ID))
	b.do(click(`[name=skip][value="1"]`), click(".facts summary"))
	b.screen("left-out")
	b.load(200, click("#approve"))
	b.screen("approved-part")
	b.screenAt("partly-approved", requestPath(plan.ID))

	b.open("/decide")
	b.do(click("#" + string(lost.ID) + " input"))
	b.load(200, click("#approve"))
	b.screen("bulk-result")
	b.screenAt("granted", requestPath(command.ID))
	b.screenAt("ended-stale", requestPath(lost.ID))
	b.open(requestPath(stale.ID))
	b.do(chromedp.SendKeys(chromedp.CSS("#deny-reason"), "I am still working on these"))
	f.expireSessions()
	b.load(401, click("#deny"))
	b.screen("not-made-signed-out")
	b.do(chromedp.SendKeys(chromedp.CSS("#token"), "ours"))
	b.load(200, click("#sign-in button"))
	b.load(200, click("#deny"))
	b.screen("denied")
	b.screenAt("history", "/history")
	b.screenAt("trash", "/trash")

	b.open(requestPath(f.ask("", governor.Delete("report.pdf")).ID))
	f.server.Close()
	b.do(click("#approve"))
	b.see("#away", "not made")
	b.screen("not-made-server-away")
	b.do(click("#close-away"))
	b.await(`document.querySelector("#away").hidden`)
}

func TestBrowserScreensOfLargePlansAndPictures(t *testing.T) {
	t.Parallel()
	wide, tall := mediatest.Photo{Width: 480, Height: 240}.JPEG(), mediatest.Photo{Width: 240, Height: 480}.JPEG()
	tree := filetest.Tree{"beach.jpg": wide, "logo.jpg": wide, "broken.png": "no picture", "old.log": "x"}
	ops := []governor.Op{governor.Delete("old.log")}
	for i := range opsPerPage {
		name := fmt.Sprintf("scans/scan-%04d.txt", i)
		tree[name] = ""
		ops = append(ops, governor.Move(name, fmt.Sprintf("sorted/by-year/%d/", 2015+i%10)))
	}
	f := newFixture(t, tree)
	large, pictures := f.ask("sort the scans", ops...), f.ask("", governor.Delete("beach.jpg"), overwrite("logo.jpg", tall), governor.Delete("broken.png"))
	b := f.phone()
	b.screenAt("large-plan", requestPath(large.ID))
	b.see(".lone", "old.log")
	b.do(click(".group:last-child summary"), click(".lone .leave"))
	b.screen("large-plan-group")
	b.load(200, click(".group:last-child .more button"))
	b.screen("large-plan-show-all")
	b.eval("history.back()")
	b.await(`!location.search && document.querySelector(".lone input").checked`)
	b.screenAt("large-plan-search", requestPath(large.ID)+"?find=0999")
	b.screenAt("large-plan-no-match", requestPath(large.ID)+"?find=zebra")
	b.open(requestPath(pictures.ID))
	b.await(`[...document.querySelectorAll(".pictures img")].filter(e => e.naturalWidth).length == 3`)
	b.see(".pictures", "no preview")
	b.screen("thumbnails")
}

func TestBrowserScreensOfALiveInboxAndOfRefusals(t *testing.T) {
	t.Parallel()
	f := newFixture(t, shop())
	first := f.ask("", governor.Delete("draft.txt"))
	dependent := f.ask("", governor.Move("build/a.o", "a.o"), governor.DeleteTree("build"))
	long := f.ask("", overwrite("notes.md", strings.Repeat("a line\n", linesAtFirst+1)))
	b := f.phone()
	b.see("#live", "Live")
	f.approve(first)
	b.see("#inbox .gone", "draft.txt")
	b.screen("inbox-decided-elsewhere")
	b.screenAt("long-diff", requestPath(long.ID))
	b.open(requestPath(dependent.ID))
	b.do(click(`[name=skip][value="0"]`))
	b.load(409, click("#approve"))
	b.screen("refused-approval")
}

func TestBrowserScreensOfUndoing(t *testing.T) {
	t.Parallel()
	f := newFixture(t, shop())
	done := f.approve(f.ask("", overwrite("src/total.go", newCode), governor.Move("draft.txt", "final.txt")))
	b := f.phone()
	b.screenAt("executed", requestPath(done.ID))
	f.undo(done, governor.UndoOptions{})
	b.load(200, click("#undo"))
	b.screen("undone-already")
	b.screenAt("undone", requestPath(done.ID))
	b.load(200, click("#redo"))
	b.screen("redone")
	filetest.Write(t, f.Root, filetest.Tree{"src/total.go": "my own\n"})
	filetest.Check(t, os.Remove(f.Root+"/final.txt"))
	b.load(409, click("#undo"))
	b.await(`!document.body.innerText.includes("puts everything back")`)
	b.screen("undo-conflict")
	b.load(200, click("#force"))
	b.screen("partly-undone")

	purged := f.approve(f.ask("", governor.Delete("notes.md")))
	_, err := f.reviewer.Purge(t.Context(), governor.PurgeOptions{Tokens: []governor.Token{purged.UndoToken}})
	filetest.Check(t, err)
	b.screenAt("purged", requestPath(purged.ID))
}

func TestBrowserScreensOfARun(t *testing.T) {
	t.Parallel()
	f := newFixture(t, shop())
	f.approve(f.ask("totals ignored the quantity", overwrite("src/total.go", newCode), governor.Move(longName, "archive/")))
	script := f.script("./clean.sh --all", func() { filetest.Check(t, os.Remove(f.Root+"/notes.md")) })
	b := f.phone()
	b.screenAt("runs", "/runs")
	b.screenAt("unasked", requestPath(script.ID))
	b.screenAt("run", runPath(acme.Run))
	b.load(200, click(`[aria-label="Rewind notes.md"]`))
	b.screen("rewind-file")
	b.screenAt("rewind-run", rewindPath(acme.Run, ""))
	filetest.Write(t, f.Root, filetest.Tree{"src/total.go": "my own\n"})
	b.load(409, click("#confirm"))
	b.screen("rewind-conflict")
	b.load(200, click("#confirm"))
	b.screen("rewound")
	b.screenAt("run-rewound", runPath(acme.Run))
	b.open(requestPath(script.ID))
	b.load(200, click("#redo"))
	b.screen("redo-together")
}

// A standInHub has requests in states that are hard to bring about.
type standInHub struct {
	inbox.Reviewer
	requests []governor.Request
}

func (h standInHub) List(_ context.Context, opts governor.ListOptions) (found []governor.Request, _ error) {
	for _, req := range h.requests {
		if slices.Contains(opts.Statuses, req.Status) {
			found = append(found, req)
		}
	}
	return found, nil
}

func (h standInHub) Review(_ context.Context, id governor.ID, _ governor.ReviewOptions) (governor.Review, error) {
	i := slices.IndexFunc(h.requests, func(req governor.Request) bool { return req.ID == id })
	return governor.Review{Request: h.requests[i]}, nil
}

func (h standInHub) Approve(context.Context, governor.ID, governor.ApproveOptions) (governor.Request, error) {
	return h.requests[0], nil
}

func (standInHub) Machines(context.Context) ([]inbox.Machine, error) {
	now, yesterday := time.Now(), time.Now().Add(-26*time.Hour)
	return []inbox.Machine{
		{Name: "build-runner-eu-west-14", Org: "acme", HeardAt: &yesterday, Away: true, Queued: 12, WentBackAt: &yesterday},
		{Name: "laptop", Org: "acme", HeardAt: &now},
		{Name: "new", Org: "acme", Away: true},
	}, nil
}

func TestBrowserScreensOfAHubAndOfRareStatuses(t *testing.T) {
	t.Parallel()
	f := newFixture(t, shop())
	asked := f.ask("it was paid", governor.Delete(longName))
	hub := standInHub{Reviewer: f.reviewer}
	const full = "write /srv/shop/.filegov/trash: no space left on device"
	for _, req := range []governor.Request{
		{ID: "queued", Status: governor.StatusPending, Queued: governor.ActionApprove, QueuedBy: "ops"},
		{ID: "waiting", Status: governor.StatusPending},
		{ID: "queued-undo", Status: governor.StatusExecuted, Queued: governor.ActionUndo, QueuedBy: "ops", DecidedBy: "ops"},
		{ID: "running", Status: governor.StatusRunning, DecidedBy: "ops"},
		{ID: "cancelled", Status: governor.StatusCancelled, DecidedBy: "tidy"},
		{ID: "expired", Status: governor.StatusExpired},
		{ID: "failed", Status: governor.StatusFailed, Note: full},
		{ID: "damaged", Status: governor.StatusDamaged, Note: full},
	} {
		req.Machine = "build-runner-eu-west-14"
		req.Scope = asked.Scope
		req.Ops = asked.Ops
		req.Roots = asked.Roots
		req.CreatedAt = asked.CreatedAt
		req.UpdatedAt = asked.UpdatedAt
		req.ExpiresAt = asked.ExpiresAt
		hub.requests = append(hub.requests, req)
	}
	f.site.Reviewer = func(governor.Principal) (inbox.Reviewer, error) { return hub, nil }
	b := f.phone()
	b.see("#live", "Live")
	b.do(click(".filter summary"))
	b.screen("hub-inbox")
	b.screenAt("hub-history", "/history")
	b.screenAt("hub-machines", "/machines")
	b.screenAt("list-with-pages", "/history?page=2")
	b.open("/decide")
	b.load(200, click("#approve"))
	b.screen("hub-bulk-queued")
	for _, req := range hub.requests {
		b.screenAt("hub-"+string(req.ID), requestPath(req.ID))
	}
}

func TestBrowserScreensOfADamagedTrash(t *testing.T) {
	t.Parallel()
	f := newFixture(t, shop())
	f.approve(f.ask("", governor.Delete(longName)))
	f.approve(f.ask("", governor.Delete("draft.txt")))
	kept, err := f.reviewer.Trash(t.Context())
	filetest.Check(t, err)
	filetest.Check(t, os.Remove(kept[0].Items[0].KeptAt))
	b := f.phone()
	b.screenAt("trash-damaged", "/trash")
	b.await(`new Set([".alert", ".by"].map(c => getComputedStyle(document.querySelector(c)).color)).size == 2`)
}
