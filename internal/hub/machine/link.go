package machine

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/config"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/feed"
	"github.com/filegov/filegov/internal/hub/protocol"
	"github.com/filegov/filegov/internal/inbox"
	"github.com/filegov/filegov/internal/server/client"
)

const (
	reloadInterval = time.Second
	callTimeout    = protocol.Wait + 35*time.Second
)

// Run keeps the machine in touch with whichever hub it has joined, until ctx
// ends. It follows a join or a leave, and finishes an order that it has begun.
func Run(ctx context.Context, home config.Home, open inbox.Opener, log *slog.Logger) {
	feed.Repeat(ctx, func() error {
		m, err := Load(home)
		if err != nil || m == (Membership{}) {
			feed.Sleep(ctx, reloadInterval)
			return err
		}
		ctx, stop := context.WithCancel(ctx)
		defer stop()
		isCurrent := func() bool {
			now, err := Load(home)
			if err == nil && now != m {
				stop()
			}
			return ctx.Err() == nil
		}
		go func() {
			for feed.Sleep(ctx, reloadInterval) {
				if !isCurrent() {
					return
				}
			}
		}()
		// Of several servers on one home, one talks to the hub.
		release, err := feed.Dir(home.ChannelsDir()).Hold(ctx, "hub")
		if err != nil {
			return err
		}
		defer release()
		return Link{Membership: m, Open: open, Log: log, IsCurrent: isCurrent}.Run(ctx)
	}, logChanges(log, "joining the hub"))
}

// A Link joins one inbox to one hub.
type Link struct {
	Membership
	Open inbox.Opener
	Log  *slog.Logger
	// IsCurrent is asked before each report and each order, so that leaving acts at once.
	IsCurrent func() bool
}

// Run reports and takes orders until ctx ends. It fails only if it cannot start.
func (l Link) Run(ctx context.Context) error {
	hub, err := dial(l.Membership)
	if err != nil {
		return err
	}
	l.Log.Info("keeping in touch with the hub", "url", l.URL, "machine", l.Name, "org", l.Org)
	s := &session{Link: l, hub: hub}
	var loops sync.WaitGroup
	loops.Go(func() {
		feed.Repeat(ctx, func() error { return s.follow(ctx) }, logChanges(l.Log, "reporting to the hub"))
	})
	loops.Go(func() {
		feed.Repeat(ctx, func() error { return s.obey(ctx) }, logChanges(l.Log, "fetching decisions from the hub"))
	})
	loops.Wait()
	return nil
}

// A session is a Link that is running.
type session struct {
	Link
	hub *client.Caller

	// reporting is held from reading the log until the hub has answered, so that reports do not overtake each other.
	reporting sync.Mutex
	cursor    feed.Cursor // the hub's, as of greeted or the last receipt
	greeted   time.Time

	unsent []protocol.Result // only obey uses it
}

func (s *session) reviewer(name string) (inbox.Reviewer, error) {
	if !s.IsCurrent() {
		return nil, context.Canceled
	}
	return s.Open(governor.Principal{Name: name, Orgs: []string{s.Org}})
}

// logChanges logs a failure once, and then the recovery.
func logChanges(log *slog.Logger, task string) func(error) {
	var last string
	return func(err error) {
		switch {
		case err == nil && last != "":
			last = ""
			log.Info(task + " works again")
		case err != nil && err.Error() != last:
			last = err.Error()
			log.Warn(task+" failed; local work goes on", "error", last, "hint", failure.From(err).Hint)
		}
	}
}

func dial(m Membership) (*client.Caller, error) {
	return client.NewCaller(m.URL, m.Token, client.Source{
		Address: "the hub's URL", Token: "the input",
		Advice: "give `files join` a token that the hub's operator made with `files-hub token create --role machine`",
	})
}

func call[Answer any](ctx context.Context, hub *client.Caller, route string, body []byte) (Answer, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	var answer Answer
	data, err := hub.Post(ctx, route, protocol.ContentType, body)
	if err != nil {
		return answer, err
	}
	answer, err = protocol.Decode[Answer](data)
	if err != nil {
		return answer, errNoHub(hub.Address())
	}
	return answer, nil
}

func errNoHub(url string) error {
	return failure.Invalid("give the address that `files-hub serve` printed", "%s answered, but not as a hub does", url)
}
