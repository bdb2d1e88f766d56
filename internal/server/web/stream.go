package web

import (
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/filegov/filegov/governor"
)

// ticksPerHeartbeat keeps a proxy from closing a quiet stream.
const ticksPerHeartbeat = 15

// stream sends a server-sent event with the number of pending requests, at
// first and whenever they change. It polls, since other processes park them.
//
// On any error it just ends. The script then asks for the inbox, which explains.
func (s *site) stream(v *visit) error {
	last, err := v.reviewer.Backlog(v.r.Context())
	if err != nil {
		return err
	}
	v.w.Header().Set("Content-Type", "text/event-stream")
	v.w.Header().Set("X-Accel-Buffering", "no")
	if v.r.Method == http.MethodHead {
		return nil
	}
	pause := s.tick
	open := send(v.w, event(last))
	for ticks := 1; open; ticks++ {
		select {
		case <-v.r.Context().Done():
			return nil
		case <-time.After(pause):
		}
		start := time.Now()
		now, err := s.backlog(v.r)
		pause = s.pauseAfter(time.Since(start))
		switch {
		case err != nil:
			open = false
		case now != last:
			last = now
			open = send(v.w, event(now))
		case ticks%ticksPerHeartbeat == 0:
			open = send(v.w, ":\n\n")
		}
	}
	return nil
}

// pauseAfter spaces out polls that are slow, as with thousands pending, since writers wait for each.
func (s *site) pauseAfter(poll time.Duration) time.Duration {
	return min(max(50*poll, s.tick), 5*s.tick)
}

// backlog authenticates anew, so that a stream does not outlive its token.
func (s *site) backlog(r *http.Request) (governor.Backlog, error) {
	p, _, err := s.identify(r)
	if err != nil {
		return governor.Backlog{}, err
	}
	reviewer, err := s.Reviewer(p)
	if err != nil {
		return governor.Backlog{}, err
	}
	return reviewer.Backlog(r.Context())
}

func event(b governor.Backlog) string { return fmt.Sprintf("data: %d\n\n", b.Pending) }

// send reports whether the browser is still listening.
func send(w http.ResponseWriter, text string) bool {
	setWriteDeadline(w, time.Now().Add(writeTimeout))
	defer setWriteDeadline(w, time.Time{}) // HTTP/2 enforces a deadline even between writes
	_, err := io.WriteString(w, text)
	return err == nil && http.NewResponseController(w).Flush() == nil
}
