// Package hook answers the events of an agent host. Before a tool runs, it turns
// the call into what it would do to files, has the governor judge that, and words
// the verdict for the model. After a call or a turn, it has the governor record
// what really changed, and tells the person and the model of what nobody was asked about.
//
// Hosts run the tool when a hook fails or is late. So before a call, every error
// blocks it at once, even an error of filegov's own.
package hook

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"time"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/hook/connect"
	"github.com/filegov/filegov/internal/hook/host"
)

const (
	// waitTimeout bounds each wait for a lock or a socket.
	waitTimeout = 3 * time.Second
	// eventTimeout bounds reading the event and parsing it. For one of many
	// megabytes that takes seconds, on a machine that is busy with a build.
	eventTimeout = 10 * time.Second
	// deadline is when the host gets its answer, whatever is still going on.
	deadline = connect.HookTimeout - 5*time.Second
)

// A Hook is the set-up that calls are judged under.
type Hook struct {
	// Open returns the governor to ask.
	Open func(Visit) (Governor, error)
	// Fault, if set, is why every call is refused.
	Fault error
	// Person, if set, is the user whom the host's own prompt may ask, in place of a block.
	Person string

	// timeLeft is how long the work may take once the event is read. A test may set it.
	timeLeft time.Duration
}

// Answer reads an event for the named host's hook, and returns what to print.
// Before a call that is nothing to let it go ahead, or else the line that blocks
// it. It may leave a goroutine behind, so the process should then exit.
func (h Hook) Answer(ctx context.Context, hostName string, input io.Reader) []byte {
	began := time.Now()
	owner, unknown := host.Lookup(hostName)
	// The event is read in any case: a host may take a broken pipe for a failed hook.
	event, err := within(ctx, eventTimeout, errNoEvent(), func(context.Context) (host.Event, error) { return owner.Decode(input) })
	h.timeLeft = cmp.Or(h.timeLeft, deadline-time.Since(began))
	if senderHasOwnHook(owner, event) {
		return nil
	}
	if event.Moment != host.Before {
		return h.report(ctx, owner.Name, event, cmp.Or(unknown, err))
	}
	if err := cmp.Or(unknown, h.Fault, err); err != nil {
		return owner.Block(event, refused(asRefusal(err)))
	}
	reply, err := within(ctx, h.timeLeft, errLate(), func(ctx context.Context) ([]byte, error) {
		return h.before(ctx, owner, event)
	})
	if err != nil {
		return owner.Block(event, refused(asRefusal(err)))
	}
	return reply
}

// senderHasOwnHook reports whether the event comes from a host that is running
// another's hook as well as its own. Only one of them may answer: the first
// would spend a grant, and the second then block the call for the lack of one.
func senderHasOwnHook(owner host.Host, event host.Event) bool {
	if event.Sender == owner.Name {
		return false
	}
	sender, err := host.Lookup(event.Sender)
	project := sender.ProjectDir(os.Getenv)
	return err == nil && project != "" && connect.Guards(sender, project)
}

// before returns the reply to a call that is about to run.
func (h Hook) before(ctx context.Context, owner host.Host, event host.Event) ([]byte, error) {
	if event.Action == nil {
		return nil, nil
	}
	g, err := h.Open(Visit{Agent: owner.Name, Run: event.Session, Dir: event.Dir})
	if err != nil {
		return nil, err
	}
	call := describe(ctx, event)
	if call.Reach != governor.ReachNone {
		call.Dir = spelledOnDisk(call.Dir)
	}
	if h.Person != "" && owner.WillAsk(event, os.Getenv) {
		call.HostAsks = h.Person + " (host dialog)"
	}
	j := g.Judge(ctx, call)
	switch j.Verdict {
	case governor.VerdictPass, governor.VerdictSnapshot:
		return nil, nil
	case governor.VerdictAsk:
		return host.Ask(question(j.Request)), nil
	case governor.VerdictPark, governor.VerdictGrant:
		return owner.Block(event, blocked(call, j.Request)), nil
	}
	if ctx.Err() != nil && errors.Is(j.Refusal, governor.ErrFailed) {
		return nil, errLate()
	}
	return nil, j.Refusal
}

// Explain returns the verdict on a shell command that agent would run in dir.
// It parks and saves nothing. The error is for a set-up that cannot be loaded.
func (h Hook) Explain(ctx context.Context, agent, dir, command string) (governor.Judgement, error) {
	g, err := h.Open(Visit{Agent: agent, Dir: dir})
	if err != nil {
		return governor.Judgement{}, err
	}
	return g.Explain(ctx, describe(ctx, host.Event{Dir: dir, Action: host.Shell{Command: command}})), nil
}

// userHome is "" if there is none, and "~" is then a target that cannot be worked out.
func userHome() string {
	home, _ := os.UserHomeDir()
	return home
}

// within returns what work returns, or an error if it panics or outlasts limit.
// Its context ends a fifth earlier, which leaves it time to clean up.
func within[T any](ctx context.Context, limit time.Duration, late error, work func(context.Context) (T, error)) (T, error) {
	type outcome struct {
		value T
		err   error
	}
	ctx, cancel := context.WithTimeout(ctx, limit-limit/5)
	defer cancel()
	done := make(chan outcome, 1)
	go func() {
		var o outcome
		defer func() {
			if cause := recover(); cause != nil {
				o.err = refusal(governor.CodeFailed, "try a simpler form of the call, and tell the user: this is a fault in filegov", "internal error: %v", cause)
			}
			done <- o
		}()
		o.value, o.err = work(ctx)
	}()
	select {
	case o := <-done:
		return o.value, o.err
	case <-time.After(limit):
		var none T
		return none, late
	}
}
