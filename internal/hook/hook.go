// Package hook answers an agent host that is about to run a tool. It turns the
// call into what it would do to files, has the governor judge that, and words
// the verdict for the model.
//
// Hosts run the tool when a hook fails or is late, so every fault here,
// whoever's it is, ends in a prompt block.
package hook

import (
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
	// patience bounds each wait for another process: the host's event, or a lock.
	patience = 3 * time.Second
	// deadline is when the host gets a block, whatever is still going on.
	deadline = connect.HookTimeout - 5*time.Second
)

// A Hook is the set-up that calls are judged under.
type Hook struct {
	// Open returns the governor to ask.
	Open func(Visit) (Governor, error)

	deadline time.Duration // in place of the constant
}

// Answer reads the event of the named host, and returns what to print: nothing
// to let the call go ahead, or else the line that blocks it. It may leave a
// goroutine behind, so the process should then exit.
func (h Hook) Answer(ctx context.Context, hostName string, event io.Reader) []byte {
	sender, unknown := host.Lookup(hostName)
	// The event is read in any case: a host may take a broken pipe for a failed hook.
	call, err := within(ctx, patience, errNoEvent(), func(context.Context) (host.Call, error) { return host.Decode(event) })
	if unknown != nil {
		err = unknown
	}
	var message string
	if err == nil {
		limit := deadline - patience
		if h.deadline > 0 {
			limit = h.deadline
		}
		message, err = within(ctx, limit, errLate(), func(ctx context.Context) (string, error) { return h.judge(ctx, sender.Name, call) })
	}
	if err != nil {
		message = refused(asRefusal(err))
	}
	if message == "" {
		return nil
	}
	return sender.Block(call, message)
}

// judge returns the message that blocks the call, or "".
func (h Hook) judge(ctx context.Context, agent string, event host.Call) (string, error) {
	if event.Action == nil {
		return "", nil
	}
	g, err := h.Open(Visit{Agent: agent, Run: event.Session, Dir: event.Dir})
	if err != nil {
		return "", err
	}
	call := describe(ctx, event)
	j := g.Judge(ctx, call)
	switch j.Verdict {
	case governor.VerdictPass, governor.VerdictSnapshot:
		return "", nil
	case governor.VerdictPark, governor.VerdictGrant:
		return blocked(call, j.Request), nil
	}
	if ctx.Err() != nil && errors.Is(j.Refusal, governor.ErrFailed) {
		return "", errLate()
	}
	return "", j.Refusal
}

// Explain returns the verdict on a shell command that agent would run in dir.
// It parks and saves nothing. The error is for a set-up that cannot be loaded.
func (h Hook) Explain(ctx context.Context, agent, dir, command string) (governor.Judgement, error) {
	g, err := h.Open(Visit{Agent: agent, Dir: dir})
	if err != nil {
		return governor.Judgement{}, err
	}
	return g.Explain(ctx, describe(ctx, host.Call{Dir: dir, Action: host.Shell{Command: command}})), nil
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
