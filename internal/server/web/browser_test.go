//go:build browser

package web

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
)

func TestMain(m *testing.M) {
	defer filetest.RemoveBinary()
	m.Run()
	closeChromium()
}

func (w *world) command(args ...string) *exec.Cmd {
	cmd := exec.Command(filetest.Binary(w.t), args...)
	cmd.Dir = w.Root
	cmd.Env = w.Env()
	return cmd
}

func (w *world) run(args ...string) []byte {
	w.t.Helper()
	out, err := w.command(args...).Output()
	if err != nil {
		w.t.Fatalf("files %q: %v\n%s", args, err, out)
	}
	return out
}

// start leaves the files command running, and returns the address that it prints.
func (w *world) start(args ...string) string {
	w.t.Helper()
	w.run("init", w.Root)
	cmd := w.command(args...)
	out, err := cmd.StdoutPipe()
	filetest.Check(w.t, err)
	filetest.Check(w.t, cmd.Start())
	w.stop = func() {
		if err := cmd.Process.Signal(os.Interrupt); err == nil {
			_ = cmd.Wait()
		}
	}
	w.t.Cleanup(w.stop)
	line, err := bufio.NewReader(out).ReadString('\n')
	_, address, found := strings.Cut(strings.TrimSpace(line), "http://")
	if !found {
		w.t.Fatalf("files %q printed %q (%v)", args, line, err)
	}
	return "http://" + address
}

// A served world has a real server, and a tab that is signed in to it.
type served struct {
	*world
	*tab
	address string
	token   struct{ ID, Token string }
}

func serve(t *testing.T, tree filetest.Tree) *served {
	t.Helper()
	s := &served{world: newWorld(t, tree)}
	s.address = s.start("serve", "--listen", "127.0.0.1:0")
	filetest.Check(t, json.Unmarshal(s.run("token", "create", "--json", "--role", "reviewer", "--org", "acme", "--name", "ops"), &s.token))
	s.tab = newTab(t)
	s.signIn(s.address, s.token.Token)
	return s
}

func TestBrowserReviewsARequestAsItArrives(t *testing.T) {
	t.Parallel()
	const name, markup = `<img src=x onerror="alert(1)">.html`, `<script>alert(1)</script><img src=x>`
	before := filetest.Tree{name: "kept\nold\n"}
	s := serve(t, before)
	s.see("#live", "Live")
	s.see(".empty", "Nothing is waiting")
	s.eval("window.sameDocument = true")
	noMarkup := `!document.querySelector("main img, main script")`

	req := s.ask(markup, overwrite(name, "kept\n"+markup+"\n"))
	s.see("#inbox .summary", name)
	s.see("#inbox .by", markup)
	s.await(`window.sameDocument && document.title.startsWith("(1) ") && ` + noMarkup)

	s.load(200, click("#inbox a"))
	s.see(".diff .del", "old")
	s.see(".diff .add", markup)
	s.see("#reason", markup)
	s.await(noMarkup + ` && new Set([".add", ".del", ".same"].map(c => getComputedStyle(document.querySelector(c)).backgroundColor)).size == 3`)

	s.load(200, click("#approve"))
	s.wantFiles(filetest.Tree{name: "kept\n" + markup + "\n"})
	s.load(200, click("#undo"))
	s.wantFiles(before)
	s.wantStatus(req.ID, governor.StatusUndone)

	// A colleague's link has no session in it, and finds ours.
	s.eval(fmt.Sprintf("location.assign(%q)", requestPath(req.ID)+"?shared"))
	s.await(`!location.search && !!document.querySelector("#redo")`)

	s.load(200, chromedp.KeyEvent("i"))
	s.see("#live", "Live")
	s.run("token", "revoke", s.token.ID)
	s.see("h1", "Sign in")
}

func TestBrowserInboxNeverMovesARow(t *testing.T) {
	t.Parallel()
	s := serve(t, filetest.Tree{"a": "a", "b": "b", "c": "c"})
	first, second := s.ask("", governor.Delete("a")), s.ask("", governor.Delete("b"))
	s.open("/")
	place := fmt.Sprintf("JSON.stringify(document.getElementById(%q).getBoundingClientRect())", second.ID)
	before := s.eval(place)

	s.run("deny", string(first.ID))
	s.ask("", governor.Delete("c"))
	s.see("#inbox .gone", "delete a")
	s.see("#inbox li:last-child", "delete c")
	if after := s.eval(place); after != before {
		t.Errorf("a row moved from %s to %s", before, after)
	}
}

func TestBrowserByKeyboard(t *testing.T) {
	t.Parallel()
	s := serve(t, filetest.Tree{"a": "a", "b": "b", "c": "c"})
	other := s.ask("", governor.Delete("c"))
	plan := s.ask("", governor.Delete("a"), governor.Delete("b"))
	s.open("/")
	s.load(200, chromedp.KeyEvent("jj"+kb.Enter))
	s.see("h1", "delete a and b")

	// Neither Enter on a checkbox, nor the shortcut alone, nor the end of a double click approves.
	s.do(chromedp.KeyEvent("j " + kb.Enter + "a"))
	s.eval(`document.querySelector("#approve").dispatchEvent(new MouseEvent("click", {detail: 2, bubbles: true, cancelable: true}))`)
	s.see("#approve:focus:not([aria-busy])", "Approve the rest")
	s.wantStatus(plan.ID, governor.StatusPending)
	s.load(200, chromedp.KeyEvent(kb.Enter))
	s.wantFiles(filetest.Tree{"a": "a", "c": "c"})

	s.load(200, chromedp.KeyEvent("n"))
	// KeyEvent types its character even if the page cancels the key, which a keyboard does not.
	_, err := chromedp.Call(s.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyDown", Key: "d", Text: "d"})
	filetest.Check(t, err)
	s.load(200, chromedp.KeyEvent("hands off"+kb.Enter))
	if note := s.wantStatus(other.ID, governor.StatusDenied).Note; note != "hands off" {
		t.Errorf("the agent is told %q", note)
	}
}

func TestBrowserKeepsOtherOriginsOut(t *testing.T) {
	t.Parallel()
	s := serve(t, filetest.Tree{"a": "a"})
	req := s.ask("", governor.Delete("a"))
	// The other port is even given the session's address and form token.
	action := s.address + s.eval("document.body.dataset.base") + requestPath(req.ID) + "/approve"
	form := fmt.Sprintf(`<form method=post action=%q><input name=form_token value=%q><input name=fingerprint value=%q><button>Go</button></form>`,
		action, s.eval(`document.querySelector("[name=form_token]").value`), req.Fingerprint)
	var gotCookie atomic.Bool
	neighbour := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if len(r.Cookies()) > 0 {
			gotCookie.Store(true)
		}
		fmt.Fprint(w, "<!doctype html>", form)
	}))
	defer neighbour.Close()

	for _, path := range []string{"/", sessionPrefix} {
		s.load(200, chromedp.Navigate(neighbour.URL+path))
		s.load(403, click("button"))
		s.see("h1", errForeignForm.Title)
	}
	if gotCookie.Load() {
		t.Error("another port was sent the session's cookie")
	}
	s.wantStatus(req.ID, governor.StatusPending)

	s.load(403, chromedp.Navigate(strings.Replace(s.address, "127.0.0.1", foreignHost, 1)))
	s.await(`!document.querySelector("form")`)
}

func TestBrowserLocalLinkOnAPhoneWithoutScripts(t *testing.T) {
	t.Parallel()
	tree, ops := filetest.Tree{}, []governor.Op{governor.Delete("keep/a")}
	for i := range maxUngrouped {
		name := fmt.Sprintf("%s/%d", strings.Repeat("long", 50), i)
		tree[name] = "x"
		ops = append(ops, governor.Move(name, fmt.Sprintf("sorted/%d", i)))
	}
	tree["keep/a"] = "a"
	w := newWorld(t, tree)
	w.ask(strings.Repeat("word", 200), append(ops, overwrite("wide", strings.Repeat("x", 500)))...)
	link, b := w.start("review", "--web"), newTab(t)
	_, err := chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
	filetest.Check(t, err)
	const fits = "document.documentElement.scrollWidth <= innerWidth"
	b.do(chromedp.EmulateViewport(360, 740))

	b.load(200, chromedp.Navigate(link))
	b.await(fits + ` && !document.querySelector("#live").textContent`)
	b.load(200, click("#inbox a"))
	b.do(click(".lone .leave"))
	b.load(200, chromedp.KeyEvent(kb.Enter)) // on the checkbox: shows the page again, and keeps the tick
	b.do(click(".group:last-child summary"))
	b.await(fits)
	b.see(".request .badge", "pending")
	b.load(200, click("#approve"))
	if got := filetest.Read(t, w.Root); got["keep/a"] != "a" || got["sorted/0"] != "x" {
		t.Errorf("the root holds %v", got)
	}
	b.load(401, chromedp.Navigate(link))
}

func TestBrowserLocalLinkWorksFromAnotherSite(t *testing.T) {
	t.Parallel()
	link := newWorld(t, nil).start("review", "--web")
	terminal := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, "<!doctype html><a href=%q>review</a>", link)
	}))
	defer terminal.Close()
	b := newTab(t)
	b.load(200, chromedp.Navigate(strings.Replace(terminal.URL, "127.0.0.1", foreignHost, 1)))
	b.do(click("a"))
	b.see("#live", "Live")
}
