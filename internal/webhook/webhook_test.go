package webhook

import (
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/internal/feed"
	"github.com/filegov/filegov/internal/inbox"
)

const secret = "whsec_c3RhbmQtaW4gd2ViaG9vayBzZWNyZXQ="

// A delivery is one attempt, which the receiver holds until the test answers it.
type delivery struct {
	header http.Header
	body   []byte
	answer chan<- int // a status, or 0 to hang up
}

type fixture struct {
	filetest.Place
	t          *testing.T
	g          *governor.Governor
	url        string
	deliveries chan delivery
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{Place: filetest.NewPlace(t, filetest.Tree{"a": "1", "<é>": "2"}), t: t, deliveries: make(chan delivery)}
	f.open()
	receiver := httptest.NewServer(http.HandlerFunc(f.receive))
	t.Cleanup(receiver.Close)
	f.url = receiver.URL + "/private-path"
	return f
}

func (f *fixture) open() {
	var err error
	f.g, err = governor.Open(governor.Options{Home: f.Home, Roots: []string{f.Root}})
	filetest.Check(f.t, err)
}

func (f *fixture) receive(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	answer := make(chan int)
	select {
	case f.deliveries <- delivery{r.Header, body, answer}:
	case <-r.Context().Done():
		return
	}
	status := <-answer
	if status == 0 {
		panic(http.ErrAbortHandler)
	}
	w.Header().Set("Location", "/elsewhere")
	w.WriteHeader(status)
}

func (f *fixture) start() (stop func()) {
	to, err := NewEndpoint(f.url, secret)
	filetest.Check(f.t, err)
	var logged strings.Builder
	store := feed.Dir(f.UserHome)
	g := f.g
	cfg := Config{
		Reviewer: inbox.Local(func() (*governor.Governor, error) { return g, nil }), Reader: governor.Principal{AllOrgs: true},
		Store: store, Name: "hook", Health: feed.NewHealth(store, "hook", slog.New(slog.NewTextHandler(&logged, nil))),
	}
	ctx, cancel := context.WithCancel(f.t.Context())
	ended := make(chan error, 1)
	go func() { ended <- Run(ctx, to, cfg) }()
	stop = sync.OnceFunc(func() {
		cancel()
		filetest.Check(f.t, <-ended)
		if strings.Contains(logged.String(), "private-path") {
			f.t.Errorf("the log has the address:\n%s", &logged)
		}
	})
	f.t.Cleanup(stop)
	return stop
}

// change writes three records: requested, approved and executed.
func (f *fixture) change(name string) {
	req, err := f.g.Agent(governor.Scope{}).Request(f.t.Context(), governor.Plan{Ops: []governor.Op{governor.Delete(name)}})
	filetest.Check(f.t, err)
	_, err = f.g.Reviewer(governor.Principal{AllOrgs: true}).Approve(f.t.Context(), req.ID, governor.ApproveOptions{})
	filetest.Check(f.t, err)
}

// take answers a delivery with each status in turn, and returns the seq and the id of each.
func (f *fixture) take(statuses ...int) (seqs []uint64, ids []string) {
	verifier, err := standardwebhooks.NewWebhook(secret)
	filetest.Check(f.t, err)
	for _, status := range statuses {
		d := <-f.deliveries
		d.answer <- status
		var e governor.LogEntry
		filetest.Check(f.t, verifier.Verify(d.body, d.header))
		filetest.Check(f.t, json.Unmarshal(d.body, &e))
		seqs = append(seqs, e.Seq)
		ids = append(ids, d.header.Get("Webhook-Id"))
	}
	return seqs, ids
}

func TestAReceiverThatWasDownGetsEveryEventInOrder(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	stop := f.start()
	f.change("a")
	seqs, ids := f.take(200, 307, 0, 204, 500)
	f.change("<é>")
	stop()
	f.start()
	later, laterIDs := f.take(200, 200, 200, 200)
	seqs = append(seqs, later...)
	ids = append(ids, laterIDs...)
	if !slices.Equal(seqs, []uint64{1, 2, 2, 2, 3, 3, 4, 5, 6}) || len(slices.Compact(ids)) != 6 {
		t.Errorf("got %d, with the ids %q", seqs, ids)
	}
}

func TestALogThatWasReplacedIsSentFromItsStart(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	stop := f.start()
	f.change("a")
	_, before := f.take(200, 200, 500)
	stop()
	filetest.Check(t, os.RemoveAll(f.Home))
	f.open()
	f.change("<é>")
	f.start()
	if seqs, after := f.take(200); seqs[0] != 1 || after[0] == before[0] {
		t.Errorf("got %d, with the id %q after %q", seqs, after, before)
	}
}

func TestAPersonsOwnChangeIsNotSent(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	var err error
	f.g, err = governor.Open(governor.Options{Home: f.Home, Roots: []string{f.Root}, Checkpoint: []string{f.Root}})
	filetest.Check(t, err)
	_, err = f.g.Checkpoint(t.Context(), f.Root)
	filetest.Check(t, err)
	filetest.Check(t, os.Remove(f.Root+"/a"))
	_, err = f.g.Checkpoint(t.Context(), f.Root)
	filetest.Check(t, err)
	own, err := f.g.Reviewer(governor.Principal{AllOrgs: true}).Log(t.Context(), governor.LogOptions{})
	if err != nil || len(own) == 0 {
		t.Fatalf("the change was not recorded: %v", err)
	}
	f.change("<é>")
	f.start()
	if seqs, _ := f.take(200); seqs[0] != own[len(own)-1].Seq+1 {
		t.Errorf("got record %d, and the person's own are %+v", seqs[0], own)
	}
}
