package chat

import (
	"context"
	"crypto/rand"
	"slices"
	"time"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/feed"
	"github.com/filegov/filegov/internal/inbox"
)

const (
	// maxPosts is how many settled messages are still kept up to date. The
	// buttons of an older one go on working.
	maxPosts = 500
	// A new chat looks this far back for changes that nobody was asked about.
	lookBack        = 24 * time.Hour
	lookBackRecords = 500
)

// A state is all that an announcer remembers.
type state struct {
	feed.Progress
	// For is the chat's address and org. If either changes, the state starts afresh.
	For string `json:"for"`
	Key key    `json:"key"`
	// Queue has the requests that need a message, oldest first.
	Queue []governor.ID `json:"queue,omitempty"`
	Posts []*post       `json:"posts,omitempty"`
}

// A post is a message that has been sent.
type post struct {
	Ref      Ref           `json:"ref"`
	Requests []governor.ID `json:"requests"`
	Digest   string        `json:"digest"`             // of what it shows
	Open     bool          `json:"open,omitempty"`     // one of its requests may yet run
	Outdated bool          `json:"outdated,omitempty"` // something has happened to one of them since
}

// newState starts at the end of the log, with what is waiting now.
func newState(ctx context.Context, r inbox.Reviewer, purpose string) (*state, error) {
	s := &state{For: purpose, Key: key(rand.Text())}
	// The log is read first, so that no request falls between the list and the cursor.
	recent, err := r.Log(ctx, governor.LogOptions{Limit: lookBackRecords})
	if err != nil {
		return nil, err
	}
	waiting, err := r.List(ctx, governor.ListOptions{Statuses: []governor.Status{governor.StatusPending}})
	if err != nil {
		return nil, err
	}
	for _, req := range waiting {
		s.Queue = append(s.Queue, req.ID)
	}
	if len(recent) > 0 {
		s.Cursor = feed.At(recent[len(recent)-1])
	}
	recent = slices.DeleteFunc(recent, func(e governor.LogEntry) bool { return time.Since(e.Time) > lookBack })
	return s, s.absorb(ctx, r, recent)
}

// absorb notes which messages the events call for, and moves the cursor past them.
// It goes by how each request stands now, so one that a rule has already
// approved is never announced.
func (s *state) absorb(ctx context.Context, r inbox.Reviewer, events []governor.LogEntry) error {
	lookedUp := map[governor.ID]bool{"": true}
	for _, e := range events {
		mayBeNews := e.Event == "requested" || e.Event == string(governor.StatusExecuted) || slices.Contains(s.Queue, e.ID)
		if !s.markOutdated(e.ID) && mayBeNews && !lookedUp[e.ID] {
			lookedUp[e.ID] = true
			req, err := r.Status(ctx, e.ID)
			if err != nil && !isUnknown(err) {
				return err
			}
			s.setQueued(e.ID, needsMessage(req))
		}
		s.Cursor = feed.At(e)
	}
	return nil
}

func needsMessage(req governor.Request) bool {
	return req.Status == governor.StatusPending || isUnasked(req)
}

func (s *state) setQueued(id governor.ID, wanted bool) {
	switch i := slices.Index(s.Queue, id); {
	case wanted && i < 0:
		s.Queue = append(s.Queue, id)
	case !wanted && i >= 0:
		s.Queue = slices.Delete(s.Queue, i, i+1)
	}
}

// markOutdated reports whether the request has a message.
func (s *state) markOutdated(id governor.ID) bool {
	i := slices.IndexFunc(s.Posts, func(p *post) bool { return slices.Contains(p.Requests, id) })
	if i >= 0 {
		s.Posts[i].Outdated = true
	}
	return i >= 0
}

func (s *state) outdated() []*post {
	return slices.DeleteFunc(slices.Clone(s.Posts), func(p *post) bool { return !p.Outdated })
}

func (s *state) unsent() int { return len(s.Queue) + len(s.outdated()) }

func (s *state) add(p *post) {
	s.Posts = append(s.Posts, p)
	excess := len(s.Posts) - maxPosts
	s.Posts = slices.DeleteFunc(s.Posts, func(p *post) bool {
		if excess <= 0 || p.Open || p.Outdated {
			return false
		}
		excess--
		return true
	})
}

func (s *state) forget(gone *post) {
	s.Posts = slices.DeleteFunc(s.Posts, func(p *post) bool { return p == gone })
}
