package client_test

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"time"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/internal/server"
	"github.com/filegov/filegov/internal/server/client"
	"github.com/filegov/filegov/internal/server/tokens"
)

type fixture struct {
	filetest.Place
	*client.Client
	t        *testing.T
	reviewer *governor.Reviewer
	handler  http.Handler
	address  string
	stop     func()
	polled   chan struct{} // has a value once a long poll has arrived
}

func newFixture(t *testing.T, tree filetest.Tree) *fixture {
	f := &fixture{Place: filetest.NewPlace(t, tree), t: t, address: "unix:" + filetest.TempDir(t, "/tmp") + "/socket", polled: make(chan struct{}, 1)}
	g, err := governor.Open(governor.Options{Home: f.Home, Roots: []string{f.Root}})
	filetest.Check(t, err)
	token, secret, err := tokens.NewSingle(governor.Scope{Org: "acme", Agent: "bot"})
	filetest.Check(t, err)
	f.reviewer = g.Reviewer(governor.Principal{AllOrgs: true})
	f.handler, err = server.New(t.Context(), server.Config{Governor: func() (*governor.Governor, error) { return g, nil }, Lookup: token.Lookup})
	filetest.Check(t, err)
	f.Client, err = client.NewAgent(f.address, secret, client.Source{})
	filetest.Check(t, err)
	f.start()
	return f
}

func (f *fixture) start() {
	listener, err := server.Listen(f.address, "", "")
	filetest.Check(f.t, err)
	ctx, cancel := context.WithCancel(f.t.Context())
	served := make(chan error, 1)
	watched := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Has("wait") && len(f.polled) == 0 {
			f.polled <- struct{}{}
		}
		f.handler.ServeHTTP(w, r)
	})
	go func() { served <- listener.Serve(ctx, watched, slog.New(slog.DiscardHandler)) }()
	f.stop = sync.OnceFunc(func() { cancel(); filetest.Check(f.t, <-served) })
	f.t.Cleanup(f.stop)
}

func (f *fixture) request(dir string, ops ...governor.Op) (governor.Request, error) {
	return f.Request(f.t.Context(), governor.Plan{Dir: dir, Ops: ops})
}

func TestAnyBytesArriveAsTheyWere(t *testing.T) {
	f := newFixture(t, filetest.Tree{"caf\xe9": "1", "empty": "2", "text": "one two"})
	binary := strings.Repeat("\x00\xff\r\n--\r\n", 5<<20) // more than a plan in JSON may hold
	req, err := f.request("",
		governor.Move("caf\xe9", "th\xe9"), governor.Overwrite("large", strings.NewReader(binary)), governor.Overwrite("empty", strings.NewReader("")),
		governor.Op{Kind: governor.OpOverwrite, Path: "text", Edits: []governor.Edit{{Old: "two", New: "2"}}}, governor.Overwrite("last", strings.NewReader("\r\n")),
	)
	filetest.Check(t, err)
	if op := req.Ops[0]; op.Path != f.Root+"/caf\xe9" || op.To != f.Root+"/th\xe9" {
		t.Errorf("the move came back as %q to %q", op.Path, op.To)
	}
	_, err = f.reviewer.Approve(t.Context(), req.ID, governor.ApproveOptions{})
	filetest.Check(t, err)
	if got := filetest.Read(t, f.Root); !maps.Equal(got, filetest.Tree{"th\xe9": "1", "large": binary, "empty": "", "text": "one 2", "last": "\r\n"}) {
		t.Errorf("the root holds %.20q", got)
	}
}

func TestRelativePathsAreNeverGuessed(t *testing.T) {
	f := newFixture(t, filetest.Tree{"a": "1", "sub/a": "2"})
	t.Setenv("HOME", f.Root+"/sub")
	for _, c := range []struct{ dir, path, want string }{{"", "a", "/a"}, {f.Root + "/sub", "a", "/sub/a"}, {f.Root + "/sub", "../a", "/a"}, {f.Root, "~/a", "/sub/a"}} {
		if req, err := f.request(c.dir, governor.Delete(c.path)); err != nil || req.Ops[0].Path != f.Root+c.want {
			t.Errorf("%q in %q: %+v, %v", c.path, c.dir, req.Ops, err)
		}
	}
	_, err := f.request(f.UserHome, governor.Delete("a"))
	if e, ok := errors.AsType[*governor.Error](err); !ok || e.Code != governor.CodeOutsideRoot || !strings.Contains(e.Hint, "as the server sees it") {
		t.Errorf("in a directory that is no root of the server's: %v", err)
	}
}

func TestARefusalListsEveryOperation(t *testing.T) {
	f := newFixture(t, filetest.Tree{".env": "1"})
	large := func() io.Reader { return strings.NewReader(strings.Repeat("x", 4<<20)) }
	_, err := f.request("", governor.Overwrite(".env", large()), governor.Overwrite("new", large()), governor.Delete("gone"), governor.Overwrite(".env", large()))
	if e, ok := errors.AsType[*governor.Error](err); !ok || !errors.Is(err, governor.ErrProtected) || len(e.Problems) != 3 {
		t.Errorf("got %v", err)
	}
}

func TestContentThatBreaksOffParksNothing(t *testing.T) {
	f := newFixture(t, filetest.Tree{"a": "1"})
	broken := errors.New("the disk is gone")
	for _, size := range []int{10, 3 << 20} {
		_, err := f.request("", governor.Overwrite("a", io.MultiReader(strings.NewReader(strings.Repeat("x", size)), iotest.ErrReader(broken))))
		if !errors.Is(err, broken) || !errors.Is(err, governor.ErrFailed) {
			t.Errorf("after %d bytes: %v", size, err)
		}
	}
	f.stop()
	if parked, err := f.reviewer.List(t.Context(), governor.ListOptions{}); len(parked) > 0 || err != nil {
		t.Errorf("parked %+v, %v", parked, err)
	}
}

func TestWaitOutlastsARestart(t *testing.T) {
	f := newFixture(t, filetest.Tree{"a": "1"})
	req, err := f.request("", governor.Delete("a"))
	filetest.Check(t, err)
	spent, cancel := context.WithTimeout(t.Context(), 0)
	defer cancel()
	if got, err := f.Wait(spent, req.ID); got.Status != governor.StatusPending || !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("with no time left: %q, %v", got.Status, err)
	}

	var waiting sync.WaitGroup
	waiting.Go(func() {
		if got, err := f.Wait(t.Context(), req.ID); got.Status != governor.StatusCancelled || err != nil {
			t.Errorf("the wait ended with %q, %v", got.Status, err)
		}
	})
	defer waiting.Wait()
	<-f.polled
	f.stop()
	if _, err := f.Status(t.Context(), req.ID); !errors.Is(err, governor.ErrFailed) || !strings.Contains(err.Error(), f.address) {
		t.Errorf("without a server: %v", err)
	}
	time.Sleep(300 * time.Millisecond) // for the wait to find no server either
	f.start()
	_, err = f.Cancel(t.Context(), req.ID[:8])
	filetest.Check(t, err)
}

func TestUnsafeAddressesAreRefused(t *testing.T) {
	for _, c := range [][2]string{
		{"http://192.0.2.1", "t"}, {"http://files.example", "t"}, {"http://localhost.example", "t"}, {"http://127.0.0.1@files.example", "t"},
		{"localhost:7380", "t"}, {"ftp://localhost", "t"}, {"unix:", "t"}, {"http://localhost:1", ""}, {"http://localhost:1", "a\nb"},
	} {
		if _, err := client.NewAgent(c[0], c[1], client.Source{}); !errors.Is(err, governor.ErrInvalid) {
			t.Errorf("%q: %v", c, err)
		}
	}
}

func TestRedirectsAndStrangersAreNotBelieved(t *testing.T) {
	stranger := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/v1/requests/P-1111":
			http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
		case "/elsewhere":
			t.Error("the token followed a redirect")
		default:
			_, _ = io.WriteString(w, "{}")
		}
	}))
	defer stranger.Close()
	c, err := client.NewAgent(stranger.URL, "t", client.Source{})
	filetest.Check(t, err)
	for _, id := range []governor.ID{"P-1111", "P-2222"} {
		if _, err := c.Status(t.Context(), id); !errors.Is(err, governor.ErrFailed) {
			t.Errorf("%s: %v", id, err)
		}
	}
}
