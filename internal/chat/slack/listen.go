package slack

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"sync"

	"github.com/slack-go/slack"
	"github.com/slack-go/slack/socketmode"

	"github.com/filegov/filegov/internal/chat"
	"github.com/filegov/filegov/internal/feed"
)

// Listen implements [chat.Service].
func (s *Service) Listen(ctx context.Context, answer func(chat.Press) chat.Reply, report func(error)) {
	var presses sync.WaitGroup
	defer presses.Wait()
	feed.Repeat(ctx, func() error {
		me, err := s.api.AuthTestContext(ctx)
		if err != nil {
			return explain(err)
		}
		return s.connect(ctx, report, func(callback slack.InteractionCallback) {
			presses.Go(func() { s.reply(ctx, callback, answer(s.press(callback, me.TeamID))) })
		})
	}, report)
}

// connect passes on presses until the library, which reconnects by itself, gives up.
func (s *Service) connect(ctx context.Context, report func(error), pressed func(slack.InteractionCallback)) error {
	socket := socketmode.New(s.api)
	ended := make(chan error, 1)
	go func() { ended <- socket.RunContext(ctx) }()
	for {
		select {
		case err := <-ended:
			return cmp.Or(err, errors.New("the connection has ended"))
		case event := <-socket.Events:
			// Slack waits three seconds for this, and an approval can take longer.
			if event.Request != nil && event.Request.EnvelopeID != "" {
				_ = socket.AckCtx(ctx, event.Request.EnvelopeID, nil) // fails only when ctx has ended
			}
			switch data := event.Data.(type) {
			case *socketmode.ConnectedEvent:
				report(nil)
			case *slack.ConnectionErrorEvent:
				report(explain(data.ErrorObj))
			case slack.InteractionCallback:
				if len(data.ActionCallback.BlockActions) > 0 && data.ActionCallback.BlockActions[0] != nil {
					pressed(data)
				}
			}
		}
	}
}

// press spells a member of another workspace as "TEAM/USER", since an id names a person only within one.
func (s *Service) press(callback slack.InteractionCallback, ourTeam string) chat.Press {
	p := chat.Press{User: callback.User.ID, Data: callback.ActionCallback.BlockActions[0].Value}
	if team := cmp.Or(callback.User.TeamID, callback.Team.ID, ourTeam); team != ourTeam {
		p.User = team + "/" + p.User
	}
	// A channel that the config gives by name, or a person, has an id that we do not know.
	isID := strings.ContainsAny(s.channel[:1], "CDG")
	p.Elsewhere = isID && cmp.Or(channelOf(callback), s.channel) != s.channel
	return p
}

func channelOf(callback slack.InteractionCallback) string {
	return cmp.Or(callback.Channel.ID, callback.Container.ChannelID)
}

// reply shows a refusal to the presser alone. A success needs none, as the request's own message shows it.
func (s *Service) reply(ctx context.Context, callback slack.InteractionCallback, reply chat.Reply) {
	if !reply.Refused {
		return
	}
	content := asText("filegov: your press changed nothing", slack.NewSectionBlock(plain(reply.Text), nil, nil))
	_, _ = s.api.PostEphemeralContext(ctx, cmp.Or(channelOf(callback), s.channel), callback.User.ID, content...) // there is no other way to tell them
}
