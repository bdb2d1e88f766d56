//go:build browser

package web

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/filegov/filegov/internal/dev/filetest"
)

// foreignHost is the only name that the browser resolves, and it leads to loopback.
const foreignHost = "rebound.test"

var closeChromium = func() {}

// chromium is shared by the tests, since it takes seconds to start.
var chromium = sync.OnceValues(func() (context.Context, error) {
	path, err := exec.LookPath("chromium")
	if err != nil {
		return nil, err
	}
	opts := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.WindowSize(1100, 900),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("no-proxy-server", true), chromedp.Flag("host-resolver-rules", "MAP "+foreignHost+" 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	ctx, closeBrowser := chromedp.NewExecAllocator(context.Background(), opts...)
	ctx, closeTab := chromedp.NewContext(ctx)
	closeChromium = func() { closeTab(); closeBrowser() }
	return ctx, chromedp.Do(ctx)
})

// A tab is a page with cookies and storage of its own. An exception or a breach
// of the content security policy fails its test.
type tab struct {
	t   *testing.T
	ctx context.Context
}

func newTab(t *testing.T) *tab {
	t.Helper()
	browser, err := chromium()
	filetest.Check(t, err)
	ctx, cancel := context.WithTimeout(browser, 2*time.Minute)
	ctx, closeTab := chromedp.NewContext(ctx, chromedp.WithNewBrowserContext())
	messages, done := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(done)
		for m, err := range messages {
			if err == nil && (m.IsException() || strings.Contains(m.Text, "Content Security Policy")) {
				t.Errorf("the console says: %s", m.Text)
			}
		}
	}()
	t.Cleanup(func() {
		closeTab()
		cancel()
		<-done
	})
	// Tests run side by side, and each one's window must behave as if it were in front.
	_, err = chromedp.Call(ctx, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	filetest.Check(t, err)
	return &tab{t, ctx}
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	filetest.Check(b.t, chromedp.Do(b.ctx, steps...))
}

// load waits for the page that step leads to.
func (b *tab) load(status int64, step chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	resp, err := chromedp.RunResponse(b.ctx, step)
	filetest.Check(b.t, err)
	if resp.Status != status {
		b.t.Fatalf("%s: status %d, want %d\n%s", resp.URL, resp.Status, status, b.eval("document.body.innerText"))
	}
}

func click(selector string) chromedp.Action[chromedp.Void] {
	return chromedp.Click(chromedp.CSS(selector))
}

func (b *tab) eval(expression string) string {
	b.t.Helper()
	result, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	filetest.Check(b.t, err)
	return result
}

// see waits, across navigations, for a visible element that holds text.
func (b *tab) see(selector, text string) {
	b.t.Helper()
	b.await(fmt.Sprintf("[...document.querySelectorAll(%q)].some(e => e.checkVisibility() && e.textContent.includes(%q))", selector, text))
}

func (b *tab) await(condition string) {
	b.t.Helper()
	for deadline := time.Now().Add(20 * time.Second); time.Now().Before(deadline); time.Sleep(25 * time.Millisecond) {
		if met, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool]("document.readyState == 'complete' && "+condition)); met {
			return
		}
	}
	b.t.Fatalf("never true: %s\n%s", condition, b.eval("document.body.innerText"))
}

func (b *tab) signIn(address, token string) {
	b.t.Helper()
	b.load(401, chromedp.Navigate(address))
	b.do(chromedp.SendKeys(chromedp.CSS("#token"), token))
	b.load(200, click("#sign-in button"))
}
