package feed

import (
	"context"
	"errors"
	"time"
)

const (
	firstRetry   = 250 * time.Millisecond
	longestRetry = 30 * time.Second
	// maxRetryAfter keeps a receiver's mistake from silencing a channel for days.
	maxRetryAfter = time.Hour
)

// A TooSoonError is a service's request to wait before the next call.
type TooSoonError struct{ Wait time.Duration }

func (e *TooSoonError) Error() string { return "it asked for a pause of " + e.Wait.String() }

// Repeat calls step until ctx ends, and passes each result to report. After a
// failure it pauses, twice as long each time, or for as long as it was asked to.
func Repeat(ctx context.Context, step func() error, report func(error)) {
	pause := firstRetry
	for {
		err := step()
		if ctx.Err() != nil {
			return
		}
		report(err)
		if err == nil {
			pause = firstRetry
			continue
		}
		wait := pause
		if tooSoon, ok := errors.AsType[*TooSoonError](err); ok {
			wait = min(max(wait, tooSoon.Wait), maxRetryAfter)
		}
		if !Sleep(ctx, wait) {
			return
		}
		pause = min(2*pause, longestRetry)
	}
}

// Sleep pauses, and reports whether ctx outlasted the pause.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
