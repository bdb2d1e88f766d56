package chat_test

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/chat"
	"github.com/filegov/filegov/internal/chat/slack"
	"github.com/filegov/filegov/internal/chat/telegram"
	"github.com/filegov/filegov/internal/dev/chattest"
	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/internal/feed"
	"github.com/filegov/filegov/internal/inbox"
)

const (
	listed   = "1001"
	unlisted = "2002"
	// pause takes the place of a service's second, on both sides.
	pause = 20 * time.Millisecond
	// content is in every file, and must get nowhere.
	content = "private-content"
)

type presser interface {
	Press(user, data string)
	PressIn(conversation, user, data string)
}

// A room is a real governor, and a chat about it on a stand-in.
type room struct {
	filetest.Place
	*chattest.Chat
	presser
	t        *testing.T
	g        *governor.Governor
	reviewer *governor.Reviewer
	service  hurried
	store    feed.Dir
	stop     func()
	// onPress, if set, is called before a press is acted on.
	onPress func()
}

type hurried struct {
	chat.Service
	timeout time.Duration
}

func (h hurried) Limits() chat.Limits {
	return chat.Limits{Room: h.Service.Limits().Room, Pause: pause, Timeout: h.timeout}
}

// inBoth runs test on each service, with a root that holds the named files. The chat is not started.
func inBoth(t *testing.T, names []string, test func(*room)) {
	t.Parallel()
	t.Run("telegram", func(t *testing.T) {
		t.Parallel()
		r, _ := onTelegram(t, names)
		test(r)
	})
	t.Run("slack", func(t *testing.T) {
		t.Parallel()
		r, _ := onSlack(t, names)
		test(r)
	})
}

func onTelegram(t *testing.T, names []string) (*room, *chattest.Telegram) {
	standIn := chattest.NewTelegram(t, pause)
	service, err := telegram.New(telegram.Account{Token: chattest.TelegramToken, API: standIn.URL}, chattest.TelegramChat)
	filetest.Check(t, err)
	return newRoom(t, names, &standIn.Chat, standIn, service), standIn
}

func onSlack(t *testing.T, names []string) (*room, *chattest.Slack) {
	standIn := chattest.NewSlack(t, pause)
	service, err := slack.New(slack.Account{Token: chattest.SlackToken, AppToken: chattest.SlackAppToken, API: standIn.URL}, chattest.SlackChannel)
	filetest.Check(t, err)
	return newRoom(t, names, &standIn.Chat, standIn, service), standIn
}

func newRoom(t *testing.T, names []string, standIn *chattest.Chat, p presser, service chat.Service) *room {
	tree := filetest.Tree{}
	for _, name := range names {
		tree[name] = content
	}
	r := &room{Place: filetest.NewPlace(t, tree), Chat: standIn, presser: p, t: t, service: hurried{service, time.Minute}}
	r.store = feed.Dir(r.UserHome)
	var err error
	r.g, err = governor.Open(governor.Options{Home: r.Home, Roots: []string{r.Root}})
	r.check(err)
	r.reviewer = r.g.Reviewer(governor.Principal{Name: "desk", AllOrgs: true})
	return r
}

// start runs the chat. When it stops, nothing private may have reached a message, the log or its state.
func (r *room) start() {
	var logged strings.Builder
	log := slog.New(slog.NewTextHandler(&logged, nil))
	cfg := chat.Config{
		Reviewer: inbox.Local(func() (*governor.Governor, error) { return r.g, nil }), Org: "local",
		Person: r.person, Store: r.store, Name: "chat", Log: log,
		Health: feed.NewHealth(r.store, "chat", log, chattest.TelegramToken, chattest.SlackToken, chattest.SlackAppToken),
	}
	ctx, cancel := context.WithCancel(r.t.Context())
	ended := make(chan error, 1)
	go func() { ended <- chat.Run(ctx, r.service, cfg) }()
	r.stop = sync.OnceFunc(func() {
		cancel()
		r.check(<-ended)
		said := logged.String()
		for _, text := range filetest.Read(r.t, string(r.store)) {
			said += text
		}
		if strings.Contains(said, r.Root) {
			r.t.Errorf("a path is in the log or the state:\n%s", said)
		}
		said += r.EverShown()
		for _, private := range []string{content, "stand-in-", " U-"} {
			if strings.Contains(said, private) {
				r.t.Errorf("%q got out:\n%s", private, said)
			}
		}
	})
	r.t.Cleanup(r.stop)
}

func (r *room) person(user string) (name string, isListed bool, err error) {
	if r.onPress != nil {
		r.onPress()
	}
	return "ops", user == listed, nil
}

func (r *room) check(err error) {
	r.t.Helper()
	filetest.Check(r.t, err)
}

func (r *room) request(ops ...governor.Op) governor.Request {
	r.t.Helper()
	req, err := r.g.Agent(governor.Scope{Agent: "tidy"}).Request(r.t.Context(), governor.Plan{Reason: "not needed", Ops: ops})
	r.check(err)
	return req
}

func (r *room) has(name string) bool {
	_, err := os.Lstat(filepath.Join(r.Root, name))
	return err == nil
}

// wantLog checks what happened to a request after it was made, and who did it.
func (r *room) wantLog(id governor.ID, want ...string) {
	r.t.Helper()
	entries, err := r.reviewer.Log(r.t.Context(), governor.LogOptions{})
	r.check(err)
	var got []string
	for _, e := range entries {
		if e.ID == id && e.Event != "requested" {
			got = append(got, e.Event+" by "+e.Actor)
		}
	}
	if strings.Join(got, ", ") != strings.Join(want, ", ") {
		r.t.Errorf("the log has %q, want %q", got, want)
	}
}
