//go:build hub && linux

package main

import (
	"context"
	"flag"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/internal/hub/store"
	"github.com/filegov/filegov/internal/server/tokens"
)

var (
	scale = flag.Float64("scale", 1, "the share of 1,000 machines and 100,000 requests that BenchmarkFleet uses")
	rate  = flag.Int("rate", 200, "requests a second in BenchmarkFleet's steady part")
	idle  = flag.Duration("idle", time.Minute, "how long BenchmarkFleet leaves the machines idle at the end; 0 skips that")
)

// A load is a fleet of simulated machines, and people who approve.
type load struct {
	*fleet
	copies   [2]*daemon
	machines []*simulated

	toDecide  chan decision
	undecided sync.WaitGroup
	mu        sync.Mutex
	decided   []decision // and acknowledged
}

type decision struct {
	machine *simulated
	req     governor.Request
	at      time.Time
}

// BenchmarkFleet first parks most requests and approves one in fifty, while a
// copy of the hub is killed and PostgreSQL crashes. With all those waiting, it
// then parks the rest at a steady rate, and approves each as soon as it is seen.
// Last, it measures what machines cost that have nothing to say.
//
//	go test -tags hub ./cmd/files-hub -run '^$' -bench Fleet -benchtime 1x -scale 1
func BenchmarkFleet(b *testing.B) {
	const steadyShare = 25
	total := int(100_000 * *scale)
	l := newLoad(b, max(2, int(1000**scale)))
	b.ResetTimer()
	start := time.Now()
	l.fillThroughFailures(b.Context(), total-total/steadyShare)
	l.settle()
	b.ReportMetric(time.Since(start).Seconds(), "s-to-fill")

	l.decided = nil
	before := l.cpu()
	visible := l.steady(b.Context(), total/steadyShare)
	l.undecided.Wait()
	l.reportCPU(b, before, float64(len(visible)), "request")
	l.settle()
	var delivered, pages []time.Duration
	for _, d := range l.decided {
		delivered = append(delivered, d.machine.deliveredAt(d.req.ID).Sub(d.at))
	}
	browser := l.signIn(l.copies[1])
	for range 20 {
		start := time.Now()
		has(b, browser.at(l.copies[1], "/", nil), "/requests/P-")
		pages = append(pages, time.Since(start))
	}
	b.ReportMetric(p99(visible), "p99-ms-visible")
	b.ReportMetric(p99(delivered), "p99-ms-delivered")
	b.ReportMetric(p99(pages), "p99-ms-inbox")
	if *idle > 0 {
		before := l.cpu()
		time.Sleep(*idle)
		l.reportCPU(b, before, float64(len(l.machines))*idle.Minutes(), "idle-minute")
	}
	b.ReportMetric(max(peakMiB(b, l.copies[0]), peakMiB(b, l.copies[1])), "peak-MiB/copy")
	b.ReportMetric(parse[float64](b, l.db.sql("SELECT pg_database_size('postgres')"))/float64(total), "database-B/request")
	repeats := 0
	for _, m := range l.machines {
		repeats += m.repeats
	}
	b.ReportMetric(float64(repeats), "orders-handed-out-again")
}

func newLoad(b *testing.B, machines int) *load {
	const people, callsEach = 8, 16
	l := &load{fleet: fleetOn(newInstance(b, true)), toDecide: make(chan decision, 100_000)}
	l.copies = [2]*daemon{l.hub(), l.hub()}
	s, err := store.Open(b.Context(), l.db.url, l.key)
	filetest.Check(b, err)
	defer s.Close()
	for i := range machines {
		_, token, err := s.CreateToken(b.Context(), tokens.Machine, "local", fmt.Sprint("m", i))
		filetest.Check(b, err)
		l.machines = append(l.machines, newSimulated(token))
		l.machines[i].connect(b.Context(), l.copies[i%2].url)
	}
	for i := range people {
		_, token, err := s.CreateToken(b.Context(), tokens.Reviewer, "local", fmt.Sprint("person", i))
		filetest.Check(b, err)
		for range callsEach {
			go l.approveAll(b.Context(), token)
		}
	}
	b.Cleanup(func() { close(l.toDecide) })
	return l
}

// approveAll asks again until the hub has acknowledged each decision.
func (l *load) approveAll(ctx context.Context, token string) {
	r := l.reviewer(l.copies[1], token)
	for d := range l.toDecide {
		for ctx.Err() == nil {
			if _, err := r.Approve(ctx, d.req.ID, governor.ApproveOptions{Fingerprint: d.req.Fingerprint}); err == nil {
				break
			}
			time.Sleep(250 * time.Millisecond)
		}
		l.mu.Lock()
		l.decided = append(l.decided, d)
		l.mu.Unlock()
		l.undecided.Done()
	}
}

func (l *load) decide(m *simulated, req governor.Request) {
	l.undecided.Add(1)
	l.toDecide <- decision{m, req, time.Now()}
}

func (l *load) fillThroughFailures(ctx context.Context, requests int) {
	const burst = 24
	for i := range requests {
		m := l.machines[i/burst%len(l.machines)]
		if req := m.park(); i%50 == 0 {
			l.decide(m, req)
		}
		if i%burst == 0 {
			time.Sleep(5 * time.Millisecond)
		}
		switch i {
		case requests / 3:
			l.copies[0].kill()
			l.reconnect(ctx, l.copies[1])
		case requests / 2:
			l.db.crash()
			l.db.start()
		case requests * 2 / 3:
			l.copies[0] = l.hub()
			l.reconnect(ctx, l.copies[0])
		}
	}
}

// reconnect moves the machines that began on the first copy.
func (l *load) reconnect(ctx context.Context, to *daemon) {
	for i := 0; i < len(l.machines); i += 2 {
		l.machines[i].connect(ctx, to.url)
	}
}

// settle fails unless every acknowledged decision arrives, and the hub has each request and record exactly once.
func (l *load) settle() {
	l.undecided.Wait()
	for _, d := range l.decided {
		until(l.t, "an acknowledged decision reaches its machine", func() bool { return !d.machine.deliveredAt(d.req.ID).IsZero() })
	}
	var requests, executed, records int
	for _, m := range l.machines {
		m.mu.Lock()
		requests += len(m.requests)
		executed += len(m.delivered)
		records += len(m.log)
		m.mu.Unlock()
	}
	// Each approval is queued once, however often it was asked for.
	want := fmt.Sprintf("%d|%d|%d|%d|0", requests, executed, records, executed)
	until(l.t, "the hub's counts are "+want, func() bool {
		time.Sleep(time.Second)
		return want == strings.TrimSpace(l.db.sql(`SELECT count(*), count(*) FILTER (WHERE status = 'executed'),
			(SELECT count(machine_seq) FROM events), (SELECT count(*) FROM events WHERE machine_seq IS NULL),
			(SELECT count(*) FROM orders WHERE done_at IS NULL) FROM requests`))
	})
}

// steady returns how long each request took to appear in the event feed.
func (l *load) steady(ctx context.Context, requests int) (visible []time.Duration) {
	r := l.reviewer(l.copies[0], l.ops)
	last, err := r.Log(ctx, governor.LogOptions{Limit: 1})
	filetest.Check(l.t, err)
	go func() {
		start := time.Now()
		for i := range requests {
			time.Sleep(time.Until(start.Add(time.Duration(i) * time.Second / time.Duration(*rate))))
			l.machines[i%len(l.machines)].park()
		}
	}()
	for len(visible) < requests {
		last, err = r.Events(ctx, governor.EventsOptions{After: last[len(last)-1].Seq, Wait: time.Minute})
		if err != nil || len(last) == 0 {
			l.t.Fatalf("the feed ended after %d requests: %v", len(visible), err)
		}
		for _, e := range last {
			if e.Event == "requested" {
				visible = append(visible, time.Since(e.Time))
				l.decide(l.machines[parse[int](l.t, e.Machine[1:])], governor.Request{ID: e.ID, Fingerprint: e.Fingerprint})
			}
		}
		time.Sleep(20 * time.Millisecond)
	}
	return visible
}

func p99(times []time.Duration) (milliseconds float64) {
	slices.Sort(times)
	return times[len(times)*99/100].Seconds() * 1000
}
