package governor

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"slices"
	"sync"
	"time"

	"github.com/filegov/filegov/internal/text/escape"
	"github.com/filegov/filegov/pending"
)

// An EventType says what happened.
type EventType string

// The events.
const (
	EventApprovalRequested EventType = "approval.requested" // a request parked
	EventApprovalResolved  EventType = "approval.resolved"  // it waits no longer; Status says why
	EventOperationExecuted EventType = "operation.executed"
	EventOperationFailed   EventType = "operation.failed" // an execution or an undo
	EventOperationUndone   EventType = "operation.undone"
)

// ActorRecovery is the Actor of what a call does to settle the work of a process that died.
const ActorRecovery = "recovery"

// An Event is something that happened to a request in this process.
type Event struct {
	Type        EventType `json:"type"`
	Time        time.Time `json:"time"`
	ID          ID        `json:"id"`
	Status      Status    `json:"status"`
	Scope       Scope     `json:"scope"`
	Fingerprint string    `json:"fingerprint"`
	Actor       string    `json:"actor,omitempty"`
	UndoToken   Token     `json:"undo_token,omitempty"`
	Message     string    `json:"message,omitempty"`
}

const (
	// A call waits this long for the listener, so that a prompt one has heard
	// everything by the time the call returns.
	listenerPatience = 200 * time.Millisecond
	maxQueuedEvents  = 1024
	notifyTimeout    = time.Minute
)

// An eventQueue delivers events in order, away from the goroutines that cause them.
type eventQueue struct {
	mu      sync.Mutex
	waiting []delivery
	running bool
	stalled bool // the listener has outlasted our patience and not caught up
}

type delivery struct {
	event Event
	heard chan struct{}
}

func (g *Governor) emit(e Event, rec pending.Record) {
	if g.opts.OnEvent == nil {
		return
	}
	e.Time, e.ID, e.Status, e.Scope, e.Fingerprint = time.Now().UTC(), rec.ID, rec.Status, rec.Scope, rec.Fingerprint
	e.Actor = cmp.Or(e.Actor, rec.Decider)
	q, d := &g.events, delivery{e, make(chan struct{})}

	q.mu.Lock()
	if len(q.waiting) < maxQueuedEvents {
		q.waiting = append(q.waiting, d)
	}
	if !q.running {
		q.running = true
		go q.deliver(g.opts.OnEvent)
	}
	stalled := q.stalled
	q.mu.Unlock()
	if stalled {
		return
	}
	select {
	case <-d.heard:
	case <-time.After(listenerPatience):
		q.mu.Lock()
		q.stalled = q.running
		q.mu.Unlock()
	}
}

func (q *eventQueue) deliver(listener func(Event)) {
	for {
		q.mu.Lock()
		if len(q.waiting) == 0 {
			q.running, q.stalled = false, false
			q.mu.Unlock()
			return
		}
		d := q.waiting[0]
		q.waiting = q.waiting[1:]
		q.mu.Unlock()
		shielded(func() { listener(d.event) })
		close(d.heard)
	}
}

// shielded calls an embedder's function, whose panic must not unwind through a job.
func shielded(f func()) {
	defer func() { _ = recover() }()
	f()
}

// notify starts the operator's program. Whether it works changes nothing.
func (g *Governor) notify(req Request) {
	if len(g.opts.Notify) == 0 {
		return
	}
	// The id comes first, so that nothing an agent chose can read as an option.
	line := escape.Line(fmt.Sprintf("%.10s: %s asks to %s", req.ID, req.Scope.Agent, req.Summary()))
	ctx, cancel := context.WithTimeout(context.Background(), notifyTimeout)
	cmd := exec.CommandContext(ctx, g.opts.Notify[0], append(slices.Clone(g.opts.Notify[1:]), line)...)
	if cmd.Start() != nil {
		cancel()
		return
	}
	go func() {
		defer cancel()
		_ = cmd.Wait()
	}()
}
