//go:build browser

package web

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/internal/media/mediatest"
)

// open goes to a page of the tab's session.
func (b *tab) open(path string) {
	b.t.Helper()
	b.load(200, chromedp.Navigate(b.eval("location.origin + document.body.dataset.base")+path))
}

// colleague signs a second reviewer in, in a browser of their own.
func (s *served) colleague(name string) *tab {
	var token struct{ Token string }
	filetest.Check(s.tab.t, json.Unmarshal(s.run("token", "create", "--json", "--role", "reviewer", "--org", "acme", "--name", name), &token))
	b := newTab(s.tab.t)
	b.signIn(s.address, token.Token)
	return b
}

func TestBrowserSaysStaleBeforeTheDecision(t *testing.T) {
	t.Parallel()
	s := serve(t, filetest.Tree{"edited": "one\n", "gone": "x", "same": "y"})
	req := s.ask("", overwrite("edited", "two\n"), governor.Delete("gone"), governor.Delete("same"))
	filetest.Write(t, s.Root, filetest.Tree{"edited": "one\nmy own line\n"})
	filetest.Check(t, os.Remove(filepath.Join(s.Root, "gone")))
	s.open("/")
	s.see("#inbox .badge", "stale")
	s.open(requestPath(req.ID))
	s.see("#stale", "stale")
	s.await(`!document.body.innerText.includes("my own line")`)
	s.see("#approve", "Approve what still holds (2 left out)")
	s.load(200, click("#approve"))
	s.see("#left-out", "edited")
	s.wantFiles(filetest.Tree{"edited": "one\nmy own line\n"})
}

func TestBrowserTellsASecondReviewerWhoDidWhat(t *testing.T) {
	t.Parallel()
	s := serve(t, filetest.Tree{"a": "a", "b": "b", "c": "c", "d": "d"})
	plan := s.ask("", governor.Delete("a"), governor.Delete("b"))
	older, newer := s.ask("", governor.Delete("c")), s.ask("", governor.Delete("d"))
	second := s.colleague("support")
	s.open(requestPath(plan.ID))
	second.open(requestPath(plan.ID))
	s.do(click(`[name=skip][value="1"]`))
	s.load(200, click("#approve"))

	second.load(409, click("#approve"))
	second.see("#problem", "Your decision changed nothing")
	second.see("#outcome", "Approved in part by ops")
	second.see("#effects .path", "a")
	second.see("#left-out .path", "b")
	s.wantFiles(filetest.Tree{"b": "b", "c": "c", "d": "d"})
	// The address that the refusal left, and one with a slash, lead to the request.
	second.load(200, chromedp.Navigate(second.eval("location.href")))
	second.open(requestPath(plan.ID) + "/")
	second.load(200, click("#part"))
	second.see("#outcome", "Approved by ops")

	for _, b := range []*tab{s.tab, second} {
		b.load(200, click("#next"))
		b.await(fmt.Sprintf("location.pathname.endsWith(%q)", older.ID))
	}
	s.load(200, click("#deny"))
	second.load(200, click("#deny"))
	second.see("#problem", "changed nothing")
	second.see("#outcome", "Denied by ops")
	s.wantStatus(newer.ID, governor.StatusPending)
}

func TestBrowserKeepsTicksWhateverHappens(t *testing.T) {
	t.Parallel()
	tree, want, ops := filetest.Tree{"junk/a": "a", "junk/b": "b"}, filetest.Tree{"junk/a": "a", "junk/b": "b"}, []governor.Op{}
	for i := range maxUngrouped {
		name := fmt.Sprint("in/", i)
		tree[name] = "x"
		ops = append(ops, governor.Move(name, "out/"))
		if i != 7 {
			name = fmt.Sprint("out/", i)
		}
		want[name] = "x"
	}
	s := serve(t, tree)
	req := s.ask("", append(ops, governor.Delete("junk/a"), governor.Delete("junk/b"))...)
	const counted = "Approve the rest (3 left out)"
	s.open(requestPath(req.ID))
	s.do(click(".group > .leave"), chromedp.SendKeys(chromedp.CSS("#deny-reason"), "unsure"), chromedp.SendKeys(chromedp.CSS("#find"), "in/7"))
	s.load(200, click("#search"))
	s.do(click(`[name=skip][value="7"]`))
	s.see("#approve", counted)
	s.eval("history.back()")
	s.await(`!location.search && document.querySelectorAll("#plan :checked").length == 2`)
	s.load(200, chromedp.Reload())
	s.see("#approve", counted)

	s.stop()
	s.do(click("#approve"))
	s.see("#away", "Your decision was not made")
	s.start("serve", "--listen", strings.TrimPrefix(s.address, "http://"))
	s.load(401, click("#approve"))
	s.see("#unmade", "Your decision was not made")
	s.wantFiles(tree)

	s.do(chromedp.SendKeys(chromedp.CSS("#token"), s.token.Token))
	s.load(200, click("#sign-in button"))
	s.see("#approve", counted)
	s.await(`document.querySelector("#deny-reason").value == "unsure"`)
	s.open(requestPath(req.ID) + "?find=in/3") // where none of the ticks is in sight
	s.load(200, click("#approve"))
	s.see("#left-out", "in/7")
	s.see("#left-out", "junk/b")
	s.wantFiles(want)
}

func TestBrowserSignInExpires(t *testing.T) {
	t.Parallel()
	f := newFixture(t, filetest.Tree{"a": "a"})
	req, b := f.ask("", governor.Delete("a")), newTab(t)
	b.signIn(f.server.URL+requestPath(req.ID), "ours")
	b.do(chromedp.SendKeys(chromedp.CSS("#deny-reason"), "still in use"))
	f.expireSessions()
	b.load(401, click("#deny"))
	b.see("#unmade", "Your decision was not made")
	f.wantStatus(req.ID, governor.StatusPending)
	b.do(chromedp.SendKeys(chromedp.CSS("#token"), "ours"))
	b.load(200, click("#sign-in button"))
	b.load(200, click("#deny"))
	b.see("#outcome", "still in use")
}

func TestBrowserSignsOutOfEveryTabEvenWithABrokenConfig(t *testing.T) {
	t.Parallel()
	s := serve(t, nil)
	phone := newTab(t)
	phone.signIn(s.address, s.token.Token)
	firstTab := s.eval("location.href")
	s.eval("localStorage.clear()") // as for a tab whose sign-in form was already open
	s.signIn(s.address, s.token.Token)

	config := filepath.Join(s.Home, "config.toml")
	good, err := os.ReadFile(config)
	filetest.Check(t, err)
	filetest.Check(t, os.WriteFile(config, []byte("no such key = ["), 0o600))
	s.load(401, click(".bar button"))
	filetest.Check(t, os.WriteFile(config, good, 0o600))
	s.load(401, chromedp.Navigate(firstTab))
	phone.open("/")
}

func TestBrowserDecidesInBulk(t *testing.T) {
	t.Parallel()
	s := serve(t, filetest.Tree{"a": "a", "b": "b", "c": "c", "d": "d"})
	s.ask("", governor.Delete("a"))
	spared := s.ask("", governor.Delete("b"))
	s.ask("", governor.Delete("c"))
	s.open("/")
	s.load(200, click("#together"))
	s.do(click("#" + string(spared.ID) + " input"))
	s.load(200, chromedp.Reload())
	s.ask("", governor.Delete("d"))
	s.see("#approve", "Approve 2")
	s.load(200, click("#approve"))
	s.see("h1", "2 requests approved")
	s.wantFiles(filetest.Tree{"b": "b", "d": "d"})
}

func TestBrowserOnAPhoneShowsNamesPicturesAndSmallChanges(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("some-folder/", 15) + "the-name.txt"
	s := serve(t, filetest.Tree{long: "limit = 100\nend\n", "p.jpg": mediatest.Photo{}.JPEG()})
	s.ask("", overwrite(long, "limit = 700\nend \n"))
	photo := s.ask("", governor.Delete("p.jpg"))
	s.do(chromedp.EmulateViewport(360, 740))
	s.open("/")
	s.see("#inbox .summary", "the-name.txt")
	s.await(`[...document.querySelectorAll(".summary, html")].every(e => e.scrollWidth <= e.clientWidth && (e.matches("html") || getComputedStyle(e).overflow == "visible"))`)
	s.load(200, click("#inbox a"))
	s.await(`[...document.querySelectorAll(".add mark")].map(e => e.textContent).join() == "7, "`)
	s.open(requestPath(photo.ID))
	s.await(`document.querySelector(".pictures img").naturalWidth > 0`)
}

func TestBrowserSaysWhatDidNotComeBack(t *testing.T) {
	t.Parallel()
	s := serve(t, filetest.Tree{"a": "a", "x": "x"})
	req := s.approve(s.ask("", governor.Move("a", "b"), governor.Delete("x")))
	theirs, err := s.gov.Agent(governor.Scope{Org: "beta"}).Request(t.Context(), governor.Plan{Ops: []governor.Op{governor.Delete("b")}})
	filetest.Check(t, err)
	s.approve(theirs)

	s.open(requestPath(req.ID))
	s.load(409, click("#undo"))
	s.await(fmt.Sprintf("!document.documentElement.outerHTML.includes(%q)", theirs.ID[:10]))
	s.load(200, click("#force"))
	s.see("#problem", "stays in effect")
	s.wantFiles(filetest.Tree{"x": "x"})

	s.open(requestPath(req.ID))
	s.see("#outcome", "Undone in part by ops")
	s.see("#back .path", "x")
	s.see("#stays .path", "b")
	s.await(`!document.body.innerText.includes("as they were")`)
	s.open("/history")
	s.see(".badge", "partly undone")
}

func TestBrowserAndCommandAgreeOnAnUndoOfOnePath(t *testing.T) {
	t.Parallel()
	s := serve(t, filetest.Tree{"a": "a", "b": "b"})
	req := s.approve(s.ask("", governor.Delete("a"), governor.Delete("b")))
	said := string(s.run("undo", string(req.UndoToken), "--only", "a"))
	if !strings.Contains(said, "restore   a") || !strings.Contains(said, "still in effect:\n  delete    b") {
		t.Errorf("the command says:\n%s", said)
	}
	s.open(requestPath(req.ID))
	s.see("#back .path", "a")
	s.see("#stays .path", "b")
	s.wantFiles(filetest.Tree{"a": "a"})
	s.load(200, click("#undo"))
	s.see("#outcome", "as they were")
	s.wantFiles(filetest.Tree{"a": "a", "b": "b"})
}

func TestBrowserNamesWhoeverUndid(t *testing.T) {
	t.Parallel()
	s := serve(t, filetest.Tree{"a": "old\n"})
	req := s.ask("", overwrite("a", "new\n"))
	second := s.colleague("support")
	second.open(requestPath(req.ID))
	s.open(requestPath(req.ID))
	s.load(200, click("#approve"))
	s.see(".diff .add", "new")
	third := s.colleague("audit")
	third.open(requestPath(req.ID))
	third.load(200, click("#undo"))

	for b, button := range map[*tab]string{s.tab: "#undo", second: "#approve"} {
		b.load(200, click(button))
		b.see("#problem", "changed nothing")
		b.see("#outcome", "Undone by audit")
	}
	s.wantFiles(filetest.Tree{"a": "old\n"})
}

func TestBrowserRewindsARunAfterAPreview(t *testing.T) {
	t.Parallel()
	start := filetest.Tree{"notes": "mine\n", "code": "one\n"}
	s := serve(t, start)
	s.approve(s.ask("", overwrite("code", "two\n")))
	s.script("./clean.sh", func() { filetest.Check(t, os.Remove(s.Root+"/notes")) })
	s.open("/runs")
	s.see(".badge", "1 unasked")
	s.load(200, click(".summary"))
	s.see(".timeline .unasked", "./clean.sh")
	s.see("#diffs .add", "two")

	s.load(200, click(`[aria-label="Rewind notes"]`))
	s.see("#effects", "notes")
	s.wantFiles(filetest.Tree{"code": "two\n"})
	s.load(200, click("#confirm"))
	s.wantFiles(filetest.Tree{"notes": "mine\n", "code": "two\n"})

	s.open(runPath(acme.Run))
	s.load(200, click("#rewind"))
	s.approve(s.ask("", overwrite("late", "")))
	s.load(409, click("#confirm"))
	s.see("#effects", "late")
	s.load(200, click("#confirm"))
	s.wantFiles(start)
	s.load(200, click("#redo"))
	s.wantFiles(filetest.Tree{"notes": "mine\n", "code": "two\n", "late": ""})
}
