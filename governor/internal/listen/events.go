package listen

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"slices"
	"sync"
	"time"

	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/text/escape"
	"github.com/filegov/filegov/pending"
)

const (
	// A call waits this long for the listener, so that a prompt one has heard
	// everything by the time the call returns.
	listenerTimeout = 200 * time.Millisecond
	maxQueuedEvents = 1024
	notifyTimeout   = time.Minute
)

// Listeners are those who hear of what happens in this process.
type Listeners struct {
	OnEvent    func(model.Event)
	OnProgress func(model.Progress)
	// Program and its arguments are started when a request waits for a person.
	Program []string

	events eventQueue
}

// An eventQueue delivers events in order, away from the goroutines that cause them.
type eventQueue struct {
	mu      sync.Mutex
	waiting []delivery
	running bool
	stalled bool // the listener took too long once, and has not caught up
}

type delivery struct {
	event model.Event
	heard chan struct{}
}

// Emit tells OnEvent of e, filled in from the request's record.
func (l *Listeners) Emit(e model.Event, rec pending.Record) {
	if l.OnEvent == nil {
		return
	}
	e.Time = time.Now().UTC()
	e.ID = rec.ID
	e.Status = rec.Status
	e.Scope = rec.Scope
	e.Fingerprint = rec.Fingerprint
	e.Actor = cmp.Or(e.Actor, rec.Decider)
	q := &l.events
	d := delivery{e, make(chan struct{})}

	q.mu.Lock()
	if len(q.waiting) < maxQueuedEvents {
		q.waiting = append(q.waiting, d)
	}
	if !q.running {
		q.running = true
		go q.deliver(l.OnEvent)
	}
	stalled := q.stalled
	q.mu.Unlock()
	if stalled {
		return
	}
	select {
	case <-d.heard:
	case <-time.After(listenerTimeout):
		q.mu.Lock()
		q.stalled = q.running
		q.mu.Unlock()
	}
}

func (q *eventQueue) deliver(listener func(model.Event)) {
	for {
		q.mu.Lock()
		if len(q.waiting) == 0 {
			q.running = false
			q.stalled = false
			q.mu.Unlock()
			return
		}
		d := q.waiting[0]
		q.waiting = q.waiting[1:]
		q.mu.Unlock()
		WithoutPanic(func() { listener(d.event) })
		close(d.heard)
	}
}

// WithoutPanic calls an embedder's function, whose panic must not unwind through a job.
func WithoutPanic(f func()) {
	defer func() { _ = recover() }()
	f()
}

// Notify starts the operator's program. Whether it works changes nothing.
func (l *Listeners) Notify(req model.Request) {
	if len(l.Program) == 0 {
		return
	}
	// The id comes first, so that nothing an agent chose can read as an option.
	line := escape.Line(fmt.Sprintf("%.10s: %s asks to %s", req.ID, req.Scope.Agent, req.Summary()))
	ctx, cancel := context.WithTimeout(context.Background(), notifyTimeout)
	cmd := exec.CommandContext(ctx, l.Program[0], append(slices.Clone(l.Program[1:]), line)...)
	if cmd.Start() != nil {
		cancel()
		return
	}
	go func() {
		defer cancel()
		_ = cmd.Wait()
	}()
}
