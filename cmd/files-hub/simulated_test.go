//go:build hub && linux

package main

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/hub/machine"
	"github.com/filegov/filegov/internal/inbox"
	"github.com/filegov/filegov/pending"
)

// A simulated machine has the real link to the hub, and a ledger in memory.
type simulated struct {
	inbox.Reviewer // the link calls nothing else for approvals
	token          string
	stop           context.CancelFunc

	mu        sync.Mutex
	log       []governor.LogEntry
	grew      chan struct{}
	requests  map[governor.ID]governor.Request
	delivered map[governor.ID]time.Time
	repeats   int
}

func newSimulated(token string) *simulated {
	return &simulated{token: token, stop: func() {}, grew: make(chan struct{}), requests: map[governor.ID]governor.Request{}, delivered: map[governor.ID]time.Time{}}
}

// connect points it at a copy of the hub, as a load balancer would.
func (m *simulated) connect(ctx context.Context, url string) {
	m.stop()
	ctx, m.stop = context.WithCancel(ctx)
	link := machine.Link{
		Membership: machine.Membership{URL: url, Token: m.token, Org: "local"}, Log: slog.New(slog.DiscardHandler),
		Open: func(governor.Principal) (inbox.Reviewer, error) { return m, nil }, IsCurrent: func() bool { return true },
	}
	go func() { _ = link.Run(ctx) }() // it fails only for a bad address
}

func (m *simulated) record(req governor.Request, event string) governor.Request {
	req.UpdatedAt = time.Now()
	m.requests[req.ID] = req
	m.log = append(m.log, governor.LogEntry{
		Seq: uint64(len(m.log) + 1), Time: req.UpdatedAt, Event: event, Scope: req.Scope, ID: req.ID,
		Fingerprint: req.Fingerprint, UndoToken: req.UndoToken, Summary: "delete " + req.Ops[0].Path,
	})
	close(m.grew)
	m.grew = make(chan struct{})
	return req
}

func (m *simulated) park() governor.Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	digits := strings.TrimPrefix(string(pending.NewToken()), "U-")
	return m.record(governor.Request{
		ID: governor.ID("P-" + digits), Status: governor.StatusPending, Fingerprint: digits + digits, Reason: "clearing out old build logs",
		Scope: governor.Scope{Org: "local", Agent: "tidy", Run: "nightly"}, CreatedAt: time.Now(), ExpiresAt: time.Now().Add(time.Hour), Roots: []string{"/srv/shop"},
		Ops: []governor.Effect{{Op: governor.OpDelete, Path: fmt.Sprintf("/srv/shop/logs/%d.log", len(m.log)), Type: "file", Files: 1, Bytes: 4096}},
	}, "requested")
}

func (m *simulated) Status(_ context.Context, id governor.ID) (governor.Request, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.requests[id], nil
}

func (m *simulated) Review(ctx context.Context, id governor.ID, _ governor.ReviewOptions) (governor.Review, error) {
	req, err := m.Status(ctx, id)
	return governor.Review{Request: req}, err
}

// Approve runs a request once, as the real ledger does, and counts the orders that came again.
func (m *simulated) Approve(_ context.Context, id governor.ID, _ governor.ApproveOptions) (governor.Request, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	req := m.requests[id]
	if req.Status != governor.StatusPending {
		m.repeats++
		req.Repeated = true
		return req, nil
	}
	m.delivered[id] = time.Now()
	m.record(req, "approved")
	req.Status = governor.StatusExecuted
	req.UndoToken = pending.NewToken()
	return m.record(req, "executed"), nil
}

func (m *simulated) Events(ctx context.Context, opts governor.EventsOptions) ([]governor.LogEntry, error) {
	m.mu.Lock()
	entries := slices.Clone(m.log[opts.After:])
	grew := m.grew
	m.mu.Unlock()
	if len(entries) > 0 || opts.Wait == 0 {
		return entries, nil
	}
	select {
	case <-grew:
	case <-ctx.Done():
	case <-time.After(opts.Wait):
	}
	opts.Wait = 0
	return m.Events(ctx, opts)
}

func (m *simulated) deliveredAt(id governor.ID) time.Time {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.delivered[id]
}
