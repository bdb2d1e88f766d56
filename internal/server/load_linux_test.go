package server

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/internal/server/tokens"
)

func TestAKilledServerLosesNothingAndRepeatsNothing(t *testing.T) {
	t.Parallel() // it mostly waits for the binary to be built
	newLoad(t, 5, 2, 100).run()
}

func BenchmarkLoad(b *testing.B) {
	const requests = 10_000
	for b.Loop() {
		l := newLoad(b, 50, 4, requests)
		l.run()
		b.ReportMetric(l.peakMiB, "peak-MiB")
		b.ReportMetric(requests/l.took.Seconds(), "requests/s")
		b.ReportMetric(float64(l.rolledBack), "rolled-back")
		b.ReportMetric(0, "ns/op")
	}
}

// A load is agents that delete, move and overwrite a file a request, and
// reviewers that read and approve each, against a server that is killed halfway.
type load struct {
	filetest.Place
	caller
	tb                testing.TB
	agents, reviewers []string
	before            filetest.Tree

	acknowledged []answer // by the number of the request
	approved     []answer
	next, parked atomic.Int64

	took       time.Duration
	peakMiB    float64
	rolledBack int
}

func fileOf(n int) string { return fmt.Sprintf("%d/%d", n%100, n) }

// operation returns request n, and applies it to tree if that is not nil.
func operation(n int, tree filetest.Tree) string {
	name := fileOf(n)
	if tree == nil {
		tree = filetest.Tree{}
	}
	switch n % 3 {
	case 0:
		delete(tree, name)
		return fmt.Sprintf(`{"op": "delete", "path": %q}`, name)
	case 1:
		tree[name+".moved"] = tree[name]
		delete(tree, name)
		return fmt.Sprintf(`{"op": "move", "path": %q, "to": %q}`, name, name+".moved")
	}
	tree[name] = "new " + name
	return fmt.Sprintf(`{"op": "overwrite", "path": %q, "content": %q}`, name, tree[name])
}

func newLoad(tb testing.TB, agents, reviewers, requests int) *load {
	l := &load{tb: tb, before: filetest.Tree{}, acknowledged: make([]answer, requests), approved: make([]answer, requests)}
	for n := range requests {
		l.before[fileOf(n)], l.before[fmt.Sprintf("%d/kept", n%100)] = fmt.Sprint("old ", n), "kept"
	}
	l.Place = filetest.NewPlace(tb, l.before)
	issue := func(role tokens.Role, count int) (secrets []string) {
		for i := range count {
			_, secret, err := tokens.In(l.Home).Create(tb.Context(), role, "acme", fmt.Sprint(role, i))
			filetest.Check(tb, err)
			secrets = append(secrets, secret)
		}
		return secrets
	}
	l.agents = issue(tokens.Agent, agents)
	l.reviewers = issue(tokens.Reviewer, reviewers)
	l.http = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: agents + reviewers}}
	return l
}

func (l *load) run() {
	first := files(l.tb, l.Place, "serve", "--json", "--root", l.Root, "--listen", "127.0.0.1:0")
	l.url = serve(l.tb, first)
	second := files(l.tb, l.Place, "serve", "--json", "--root", l.Root, "--listen", strings.TrimPrefix(l.url, "http://"))
	bounded, cancel := context.WithTimeout(l.tb.Context(), 20*time.Minute)
	defer cancel()

	start := time.Now()
	all, ctx := errgroup.WithContext(bounded)
	inbox := make(chan int, len(l.acknowledged))
	halfway := make(chan struct{})
	var asking sync.WaitGroup
	for _, token := range l.agents {
		asking.Add(1)
		all.Go(func() error { defer asking.Done(); return l.ask(ctx, token, inbox, halfway) })
	}
	go func() { asking.Wait(); close(inbox) }()
	for _, token := range l.reviewers {
		all.Go(func() error { return l.review(ctx, token, inbox) })
	}
	select {
	case <-halfway:
		l.peakMiB = peakMiB(l.tb, first)
		kill(first)
		serve(l.tb, second)
	case <-ctx.Done():
	}
	filetest.Check(l.tb, all.Wait())
	l.took = time.Since(start)
	l.peakMiB = max(l.peakMiB, peakMiB(l.tb, second))
	kill(second)
	l.check()
}

// insist repeats a call until a server answers it, and is not busy.
func (l *load) insist(ctx context.Context, token, route, body string) (answer, error) {
	for ctx.Err() == nil {
		if got, err := l.do(ctx, token, route, strings.NewReader(body)); err == nil && got.Error.Code != governor.CodeBusy {
			return got, nil
		}
		time.Sleep(20 * time.Millisecond)
	}
	return answer{}, ctx.Err()
}

func (l *load) ask(ctx context.Context, token string, inbox chan<- int, halfway chan<- struct{}) error {
	for {
		n := int(l.next.Add(1)) - 1
		if n >= len(l.acknowledged) {
			return nil
		}
		got, err := l.insist(ctx, token, "POST /v1/requests", `{"ops": [`+operation(n, nil)+`]}`)
		if err != nil || got.Status != governor.StatusPending {
			return fmt.Errorf("request %d was not parked: %s (%w)", n, got.text, err)
		}
		l.acknowledged[n] = got
		inbox <- n
		if int(l.parked.Add(1)) == len(l.acknowledged)/2 {
			close(halfway)
		}
	}
}

func (l *load) review(ctx context.Context, token string, inbox <-chan int) error {
	for n := range inbox {
		req, err := l.insist(ctx, token, l.acknowledged[n].route("GET", ""), "")
		if err != nil || req.Status != governor.StatusPending {
			return fmt.Errorf("request %d is lost: %s (%w)", n, req.text, err)
		}
		if l.approved[n], err = l.insist(ctx, token, req.route("POST", "/approve"), req.approval()); err != nil {
			return err
		}
		if n%10 == 0 {
			again, err := l.insist(ctx, token, req.route("POST", "/approve"), req.approval())
			if err != nil || again.UndoToken != l.approved[n].UndoToken {
				return fmt.Errorf("approving request %d again: %s (%w)", n, again.text, err)
			}
		}
	}
	return nil
}

// check compares what the clients were told with the store, the audit log and the files.
func (l *load) check() {
	g, err := governor.Open(governor.Options{Home: l.Home})
	filetest.Check(l.tb, err)
	ctx := l.tb.Context()
	r := g.Reviewer(governor.Principal{AllOrgs: true})
	_, err = r.VerifyLog(ctx)
	filetest.Check(l.tb, err)
	log, err := r.Log(ctx, governor.LogOptions{})
	filetest.Check(l.tb, err)
	runs := map[governor.ID]int{}
	for _, entry := range log {
		if entry.Event == string(governor.StatusExecuted) {
			runs[entry.ID]++
		}
	}
	all, err := r.List(ctx, governor.ListOptions{})
	if filetest.Check(l.tb, err); len(all) != len(l.acknowledged) {
		l.tb.Errorf("the store has %d requests, want %d", len(all), len(l.acknowledged))
	}
	stored := map[governor.ID]governor.Request{}
	for _, req := range all {
		stored[req.ID] = req
	}
	want := maps.Clone(l.before)
	for n, ack := range l.acknowledged {
		switch req := stored[ack.ID]; {
		case req.Status == governor.StatusExecuted && runs[req.ID] == 1 && req.UndoToken == l.approved[n].UndoToken:
			operation(n, want)
		case req.Status == governor.StatusFailed && runs[req.ID] == 0 && l.approved[n].UndoToken == "":
			l.rolledBack++
		default:
			l.tb.Fatalf("request %d is %q and ran %d times; its reviewer got %s", n, req.Status, runs[ack.ID], l.approved[n].text)
		}
	}
	if l.rolledBack > 1 {
		l.tb.Errorf("%d requests failed, but only one can have been running at the kill", l.rolledBack)
	}
	if !maps.Equal(filetest.Read(l.tb, l.Root), want) {
		l.tb.Error("the files are not what the executed requests make of them")
	}
}
