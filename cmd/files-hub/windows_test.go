//go:build hub && linux

package main

import (
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/chattest"
	"github.com/filegov/filegov/internal/dev/filetest"
)

// A browser is signed in to the page, on whichever copy it is pointed at.
type browser struct {
	t               testing.TB
	http            *http.Client
	base, formToken string
}

func newBrowser(t testing.TB) *browser {
	jar, err := cookiejar.New(nil)
	filetest.Check(t, err)
	return &browser{t: t, http: &http.Client{Jar: jar}}
}

// open gets a page, or posts a form if there is one.
func (b *browser) open(status int, address string, form url.Values) string {
	b.t.Helper()
	method := http.MethodGet
	if form != nil {
		method = http.MethodPost
		form.Set("form_token", b.formToken)
	}
	r, err := http.NewRequest(method, address, strings.NewReader(form.Encode()))
	filetest.Check(b.t, err)
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	resp, err := b.http.Do(r)
	filetest.Check(b.t, err)
	defer resp.Body.Close()
	page, err := io.ReadAll(resp.Body)
	if err != nil || resp.StatusCode != status {
		b.t.Fatalf("%s: %v, %s, want %d\n%s", address, err, resp.Status, status, page)
	}
	if next, ok := strings.CutPrefix(resp.Header.Get("Refresh"), "0; url="); ok {
		return b.open(status, "http://"+resp.Request.URL.Host+next, nil)
	}
	if found := regexp.MustCompile(`(?s)data-base="([^"]+)".*?name="form_token" value="([^"]+)"`).FindSubmatch(page); found != nil {
		b.base = string(found[1])
		b.formToken = string(found[2])
	}
	return string(page)
}

func (b *browser) at(hub *daemon, path string, form url.Values) string {
	b.t.Helper()
	return b.open(http.StatusOK, hub.url+b.base+path, form)
}

func (f *fleet) signIn(hub *daemon) *browser {
	b := newBrowser(f.t)
	b.at(hub, "/sign-in", url.Values{"token": {f.ops}})
	return b
}

func TestThreeMachinesShareOneInboxOnTwoCopies(t *testing.T) {
	t.Parallel()
	f := newFleet(t)
	tg := chattest.NewTelegram(t, 0)
	dir := t.TempDir()
	filetest.Write(t, dir, filetest.Tree{
		"telegram.token": chattest.TelegramToken,
		"hub.toml":       fmt.Sprintf("[telegram]\ntoken_file = 'telegram.token'\nchat = %s\nreviewers = { '5' = 'kim' }\napi = %q\n", chattest.TelegramChat, tg.URL),
	})
	first := f.hub("--config", filepath.Join(dir, "hub.toml"))
	until(t, "the first copy runs the chat", func() bool { return strings.Contains(first.log(), "msg=starting") })
	second := f.hub("--config", filepath.Join(dir, "hub.toml"))
	ant := f.machine(first, "ant")
	bee := f.machine(second, "bee")
	cat := f.machine(second, "cat")

	// The page, signed in to on one copy and used on both.
	filetest.Write(t, ant.root, filetest.Tree{"ledger.txt": "old-figures\n"})
	edit := parse[governor.Request](t, ant.pipe("new-figures\n", "request", "overwrite", "--json", "--reason", "quarterly-tidying", "ledger.txt"))
	odd := bee.park("caf\xe9")
	f.await(second, edit.ID, governor.StatusPending)
	f.await(first, odd.ID, governor.StatusPending)
	b := f.signIn(first)
	has(t, b.at(second, "/", nil), "ledger.txt", "<bdi>ant</bdi>", "<bdi>bee</bdi>")
	if page := b.at(second, "/?machine=bee", nil); strings.Contains(page, "ledger.txt") || !strings.Contains(page, string(odd.ID)) {
		t.Fatal("the filter by machine does not hold:\n" + page)
	}
	has(t, b.at(first, "/machines", nil), "3 machines", "last heard from")
	address := "/requests/" + string(edit.ID)
	has(t, b.at(first, address, nil), "<mark>old</mark>-figures", "<mark>new</mark>-figures", "quarterly-tidying")
	dump := f.db.dump()
	has(t, dump, string(edit.ID))
	for _, private := range []string{"ledger.txt", ant.root, "quarterly-tidying", "new-figures", f.ops, ant.auth} {
		if strings.Contains(dump, private) || strings.Contains(dump, hex.EncodeToString([]byte(private))) {
			t.Errorf("the dump has %q", private)
		}
	}
	b.at(second, address+"/approve", url.Values{"fingerprint": {edit.Fingerprint}})
	done := f.await(first, edit.ID, governor.StatusExecuted)
	filetest.Equal(t, "after approval", filetest.Read(t, ant.root), filetest.Tree{"ledger.txt": "new-figures\n"})
	has(t, f.db.sql("SELECT count(sealed_diffs) FROM requests"), "0")
	b.at(first, address+"/undo", url.Values{"token": {string(done.UndoToken)}})
	f.await(second, edit.ID, governor.StatusUndone)
	filetest.Equal(t, "after the undo", filetest.Read(t, ant.root), filetest.Tree{"ledger.txt": "old-figures\n"})
	b.open(http.StatusUnauthorized, second.url+b.base+"/sign-out", url.Values{})
	b.open(http.StatusUnauthorized, first.url+b.base+"/", nil)

	// The remote commands.
	has(t, f.remote(first, 0, "approvals"), "@bee", `caf\xe9`)
	f.remote(first, 0, "approve", string(odd.ID[:10]))
	f.await(first, odd.ID, governor.StatusExecuted)
	bee.wantFile("caf\xe9", false)
	f.remote(first, 0, "undo", string(odd.ID))
	f.await(first, odd.ID, governor.StatusUndone)
	bee.wantFile("caf\xe9", true)
	has(t, f.remote(second, 0, "log"), "ops on bee", "ops on ant")
	has(t, f.remote(second, 2, "undo"), "does not guess")
	inRun := bee.park("of-a-run", "--run", "nightly-42")
	bee.files("approve", string(inRun.ID))
	f.await(first, inRun.ID, governor.StatusExecuted)
	f.remote(first, 0, "undo", "--run", "nightly")
	f.await(first, inRun.ID, governor.StatusUndone)

	// Chat, which the second copy takes over.
	tg.Until("earlier messages are settled", func() bool {
		return !slices.ContainsFunc(tg.Messages(), func(m chattest.Message) bool { return len(m.Buttons) > 0 })
	})
	photo := cat.park("photo.jpg")
	tg.Press("5", button(tg, "photo.jpg", "Approve"))
	if req := f.await(second, photo.ID, governor.StatusExecuted); req.DecidedBy != "kim" || req.Machine != "cat" {
		t.Fatalf("%+v", req)
	}
	cat.wantFile("photo.jpg", false)
	undo := button(tg, "photo.jpg", "Undo")
	if strings.Contains(second.log(), "msg=starting") {
		t.Fatal("both copies run the chat")
	}
	first.kill()
	until(t, "the second copy runs the chat", func() bool { return strings.Contains(second.log(), "msg=starting") })
	cat.server.kill()
	tg.Press("5", undo)
	tg.AwaitReply("The undo is queued")
	tg.Await("photo.jpg", "Undo by kim is queued for cat")
	cat.serve()
	f.await(second, photo.ID, governor.StatusUndone)
	cat.wantFile("photo.jpg", true)
	has(t, f.call(second, 200, "", "GET /metrics", ""), "filegov_hub_machines 3", "filegov_hub_database_up 1", "filegov_hub_http_seconds")
}

// button waits for a message about one request that names a file and has the button.
func button(tg *chattest.Telegram, file, label string) (data string) {
	tg.Until("a message about "+file+" offers "+label, func() bool {
		for _, m := range tg.Messages() {
			if strings.Contains(m.Text, file) && strings.Contains(m.Text, "on cat") {
				data = m.Data(label)
			}
		}
		return data != ""
	})
	return data
}
