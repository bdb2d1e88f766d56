package chat

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/feed"
	"github.com/filegov/filegov/internal/inbox"
	"github.com/filegov/filegov/internal/text/view"
	"github.com/filegov/filegov/internal/text/words"
)

const (
	// gatherTime lets the rest of a burst arrive, and a rule finish approving.
	gatherTime = 300 * time.Millisecond
	// finishTime is how long a stopping server waits for the answer to a call.
	finishTime = 2 * time.Second
	// minItemRoom is enough for a short request, or for the outcome of any.
	minItemRoom = 450
	// maxQueue is the most requests that get buttons. More would flood the chat for minutes.
	maxQueue = 200
)

// An announcer posts and edits messages, one at a time.
type announcer struct {
	Config
	service Service
	state   *state
	// outdated brings the requests whose buttons a press found to be out of date.
	outdated chan governor.ID
	// maybeStale has those of them that are still pending. Only they are checked
	// for staleness, since that takes a look at all their files.
	maybeStale map[governor.ID]bool

	lastCall   time.Time
	editedLast bool
}

func newAnnouncer(ctx context.Context, service Service, cfg Config) (*announcer, error) {
	saved, err := feed.Load[state](ctx, cfg.Store, cfg.Name)
	if err != nil {
		return nil, err
	}
	a := &announcer{Config: cfg, service: service, state: &saved, outdated: make(chan governor.ID, 16), maybeStale: map[governor.ID]bool{}}
	purpose := service.Address() + " " + cfg.Org
	if saved.For == purpose {
		return a, nil
	}
	r, err := cfg.open("chat")
	if err != nil {
		return nil, err
	}
	if a.state, err = newState(ctx, r, purpose); err != nil {
		return nil, err
	}
	return a, a.save(ctx)
}

// step waits for something to do, and makes at most one call to the service.
func (a *announcer) step(ctx context.Context) error {
	r, err := a.open("chat")
	if err != nil {
		return err
	}
	var gather time.Duration
	if a.state.unsent() == 0 {
		if err := a.catchUp(ctx, r, feed.IdleWait); err != nil || a.state.unsent() == 0 {
			return err
		}
		gather = min(gatherTime, a.service.Limits().Pause)
	}
	pause := max(gather, time.Until(a.lastCall.Add(a.service.Limits().Pause)))
	if !feed.Sleep(ctx, pause) {
		return ctx.Err()
	}
	if err := a.catchUp(ctx, r, 0); err != nil {
		return err
	}
	return a.sendAndSave(ctx, r)
}

// sendAndSave goes on for a moment after ctx ends. A message that the service
// has taken, but that we have not noted, would say "Waiting for you" for good.
func (a *announcer) sendAndSave(ctx context.Context, r inbox.Reviewer) error {
	finishing, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(finishTime, cancel) })
	defer stop()
	if err := a.send(finishing, r); err != nil {
		return err
	}
	return a.save(finishing)
}

func (a *announcer) catchUp(ctx context.Context, r inbox.Reviewer, wait time.Duration) error {
	events, err := a.nextEvents(ctx, r, wait)
	for len(a.outdated) > 0 {
		a.recheck(<-a.outdated)
	}
	if err != nil || len(events) == 0 {
		return err
	}
	if err := a.state.absorb(ctx, r, events); err != nil {
		return err
	}
	return a.save(ctx)
}

// nextEvents stops waiting for the log when a press finds a message out of date,
// since the presser is then looking at it.
func (a *announcer) nextEvents(ctx context.Context, r inbox.Reviewer, wait time.Duration) ([]governor.LogEntry, error) {
	waiting, stop := context.WithCancel(ctx)
	defer stop()
	pressed := make(chan governor.ID, 1)
	go func() {
		defer close(pressed)
		select {
		case id := <-a.outdated:
			pressed <- id
			stop()
		case <-waiting.Done():
		}
	}()
	events, err := a.state.Cursor.Next(waiting, r, wait)
	stop()
	if id, ok := <-pressed; ok {
		a.recheck(id)
		return nil, ctx.Err() // the cursor has not moved, so any events come again
	}
	return events, err
}

// recheck has a request's message edited, with its files looked at again.
func (a *announcer) recheck(id governor.ID) {
	if a.state.markOutdated(id) {
		a.maybeStale[id] = true
	}
}

func (a *announcer) save(ctx context.Context) error {
	a.state.Unsent = a.state.unsent()
	return feed.Save(ctx, a.Store, a.Name, a.state)
}

// send lets posts and edits take turns, so that neither can hold up the other.
func (a *announcer) send(ctx context.Context, r inbox.Reviewer) error {
	outdated := a.state.outdated()
	a.editedLast = len(outdated) > 0 && (len(a.state.Queue) == 0 || !a.editedLast)
	switch {
	case a.editedLast:
		return a.edit(ctx, r, outdated[0])
	case len(a.state.Queue) > maxQueue:
		return a.postCount(ctx)
	}
	return a.post(ctx, r)
}

// call makes one call to the service, and starts the pause that follows it.
func (a *announcer) call(ctx context.Context, do func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, a.service.Limits().Timeout)
	defer cancel()
	err := do(ctx)
	a.lastCall = time.Now()
	return err
}

// post sends one message about the front of the queue.
func (a *announcer) post(ctx context.Context, r inbox.Reviewer) error {
	room := a.service.Limits().Room
	var requests []governor.Review
	for _, id := range slices.Clone(a.state.Queue[:min(len(a.state.Queue), room/minItemRoom)]) {
		req, err := a.load(ctx, r, id)
		switch {
		case err != nil && !isUnknown(err):
			return err
		case needsMessage(req.Request):
			requests = append(requests, req)
		default:
			a.state.setQueued(id, false)
		}
	}
	if len(requests) == 0 {
		return nil
	}
	requests = fitTogether(requests, room)
	message := compose(requests, room, a.state.Key)
	p := &post{}
	err := a.call(ctx, func(ctx context.Context) (err error) {
		p.Ref, err = a.service.Post(ctx, message)
		return err
	})
	if err != nil {
		return err
	}
	p.shows(requests, message)
	a.state.add(p)
	for _, req := range requests {
		a.state.setQueued(req.ID, false)
	}
	return nil
}

// fitTogether returns the most of the first requests that can share a message
// with nothing left out, or else the first alone.
func fitTogether(requests []governor.Review, room int) []governor.Review {
	longest := 0
	for i, req := range requests {
		longest = max(longest, length(describe(req).whole())+titleRoom)
		if longest > room/(i+1) {
			return requests[:max(i, 1)]
		}
	}
	return requests
}

// postCount sends one line in place of the whole queue.
func (a *announcer) postCount(ctx context.Context) error {
	text := words.Count(len(a.state.Queue), "request") + " arrived, which is too many for a chat. Go through them on the review page, or with: files review"
	err := a.call(ctx, func(ctx context.Context) error {
		_, err := a.service.Post(ctx, Message{{Title: "Waiting for you", Text: text}})
		return err
	})
	if err == nil {
		a.state.Queue = nil
	}
	return err
}

// edit brings one message up to date. If it is gone, what still needs a message gets a new one.
func (a *announcer) edit(ctx context.Context, r inbox.Reviewer, p *post) error {
	requests := make([]governor.Review, len(p.Requests))
	for i, id := range p.Requests {
		var err error
		requests[i], err = a.load(ctx, r, id)
		if isUnknown(err) { // the store has been replaced
			a.state.forget(p)
			return nil
		} else if err != nil {
			return err
		}
	}
	message := compose(requests, a.service.Limits().Room, a.state.Key)
	if digest(message) != p.Digest {
		err := a.call(ctx, func(ctx context.Context) error { return a.service.Edit(ctx, p.Ref, message) })
		if errors.Is(err, ErrGone) {
			a.state.forget(p)
			for _, req := range requests {
				a.state.setQueued(req.ID, req.Status == governor.StatusPending)
			}
		} else if err != nil {
			return err
		}
	}
	p.shows(requests, message)
	return nil
}

func (p *post) shows(requests []governor.Review, message Message) {
	*p = post{Ref: p.Ref, Digest: digest(message)}
	for _, req := range requests {
		extent := view.OfRequest(req.Request).Extent
		p.Open = p.Open || extent == view.NotYet || extent == view.UnderWay
		p.Requests = append(p.Requests, req.ID)
	}
}

func digest(m Message) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", m))
	return fmt.Sprintf("%x", sum[:8])
}

// load returns a request as a message should show it. If a part of it was
// approved, that is the request made of that part.
func (a *announcer) load(ctx context.Context, r inbox.Reviewer, id governor.ID) (governor.Review, error) {
	req, err := r.Status(ctx, id)
	// A hub takes ReplacedBy from a machine unchecked, so the chain may be a loop.
	for seen := map[governor.ID]bool{}; err == nil && req.ReplacedBy != "" && !seen[id]; {
		seen[id] = true
		delete(a.maybeStale, id)
		id = req.ReplacedBy
		req, err = r.Status(ctx, id)
	}
	if err != nil {
		return governor.Review{}, err
	}
	if req.Status != governor.StatusPending {
		delete(a.maybeStale, id)
		return governor.Review{Request: req}, nil
	}
	// A review has the warnings that only a reviewer gets. Its diffs go no further.
	review, err := r.Review(ctx, id, governor.ReviewOptions{Brief: !a.maybeStale[id]})
	if errors.Is(err, governor.ErrDamaged) { // it cannot run, and must not hold up the others
		return governor.Review{Request: req}, nil
	}
	review.Diffs = nil
	return review, err
}

func isUnknown(err error) bool {
	return errors.Is(err, governor.ErrNotFound) || errors.Is(err, governor.ErrForbidden)
}
