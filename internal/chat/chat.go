// Package chat puts requests before people in a chat, and carries out the
// buttons that they press. Packages telegram and slack adapt it to a service.
//
// Two loops share nothing but a signing key. The announcer follows the event
// feed, and posts and edits messages; what it has yet to send is saved with its
// cursor, so a crash can repeat a message but not lose one. The other loop
// answers presses. A button carries all that is needed to check it, so it works
// whatever became of the announcer, and no decision ever waits for a message.
package chat

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/feed"
	"github.com/filegov/filegov/internal/inbox"
)

// A Service is one bot in one conversation. If it is called too often, it fails
// with a [feed.TooSoonError].
type Service interface {
	// Address changes when earlier messages can no longer be edited. It holds no secret.
	Address() string
	Limits() Limits
	Post(context.Context, Message) (Ref, error)
	// Edit replaces a message and its buttons, or fails with ErrGone.
	Edit(context.Context, Ref, Message) error
	// Listen shows each presser what answer returns, and tells report whether
	// the service can be reached. It returns once ctx has ended and every answer has returned.
	Listen(ctx context.Context, answer func(Press) Reply, report func(error))
}

// ErrGone says that a message has been deleted, or can no longer be edited.
var ErrGone = errors.New("the message is gone")

// Limits are what a service allows.
type Limits struct {
	Room    int           // for the titles and texts of one message, in UTF-16 code units
	Pause   time.Duration // between one post or edit and the next
	Timeout time.Duration // after which a post or edit counts as unanswered
}

// A Ref is a service's own name for a message.
type Ref string

// A Message is about one request, or several that arrived together.
type Message []Item

// An Item is the part of a message that is about one request.
type Item struct {
	// Title has only our own words.
	Title string
	// Text has names that anyone may have chosen. It must be shown as it is, and never as markup.
	Text    string
	Buttons []Button
}

// A Press is someone's click on a button, as the service reports it.
type Press struct {
	User string // the service's id of the person
	Data string // comes from their client, and may be anything
	// Elsewhere says that it was made in another conversation than ours.
	Elsewhere bool
}

// A Reply tells the presser what came of a press. Its Text is like an Item's.
type Reply struct {
	Text    string
	Refused bool // the press changed nothing
}

// Config is what a chat needs besides its service.
type Config struct {
	Reviewer inbox.Opener
	Org      string
	// Person returns the audit log's name for a user who may decide. It is
	// asked at each press, so that taking someone off the list acts at once.
	Person func(user string) (name string, listed bool, err error)

	Store  feed.Store
	Name   string // of its state in Store
	Health *feed.Health
	Log    *slog.Logger
}

// Run keeps the chat up to date and answers presses, until ctx ends. It fails
// only if it cannot start.
func Run(ctx context.Context, service Service, cfg Config) error {
	a, err := newAnnouncer(ctx, service, cfg)
	if err != nil {
		return err
	}
	cfg.Health.Reporter(ctx, feed.Starting)(nil)
	d := &decider{Config: cfg, key: a.state.Key, outdated: a.outdated}
	// A decision that has begun is finished, since a cancelled approval is a failed one.
	answer := func(p Press) Reply { return d.answer(context.WithoutCancel(ctx), p) }

	var loops sync.WaitGroup
	loops.Go(func() { service.Listen(ctx, answer, cfg.Health.Reporter(ctx, feed.Receiving)) })
	loops.Go(func() { feed.Repeat(ctx, func() error { return a.step(ctx) }, cfg.Health.Reporter(ctx, feed.Sending)) })
	loops.Wait()
	return nil
}

func (cfg Config) open(name string) (inbox.Reviewer, error) {
	return cfg.Reviewer(governor.Principal{Name: name, Orgs: []string{cfg.Org}})
}
