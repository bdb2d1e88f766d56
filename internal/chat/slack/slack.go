// Package slack is a chat.Service on Slack. It uses Socket Mode, so it needs no public address.
package slack

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/slack-go/slack"

	"github.com/filegov/filegov/internal/chat"
	"github.com/filegov/filegov/internal/feed"
)

const callTimeout = 10 * time.Second

// Manifest describes the app that a workspace needs. It may post, and can read nothing.
const Manifest = `{
  "display_information": {"name": "filegov"},
  "features": {"bot_user": {"display_name": "filegov"}, "app_home": {"messages_tab_enabled": true}},
  "oauth_config": {"scopes": {"bot": ["chat:write"]}},
  "settings": {"socket_mode_enabled": true, "interactivity": {"is_enabled": true}}
}`

// An Account is an app that is installed in a workspace.
type Account struct {
	Token, AppToken string
	API             string // empty for Slack's own
}

// A Service is an app in one channel.
type Service struct {
	api     *slack.Client
	channel string
}

// New returns the app in a channel. It does not connect.
func New(account Account, channel string) (*Service, error) {
	if strings.HasPrefix(account.Token, "xapp-") || strings.HasPrefix(account.AppToken, "xoxb-") {
		return nil, errors.New("token_file needs the bot token (xoxb-…), and app_token_file the app-level token (xapp-…)")
	}
	opts := []slack.Option{slack.OptionAppLevelToken(account.AppToken), slack.OptionHTTPClient(&http.Client{Timeout: callTimeout})}
	if account.API != "" {
		opts = append(opts, slack.OptionAPIURL(strings.TrimRight(account.API, "/")+"/"))
	}
	return &Service{api: slack.New(account.Token, opts...), channel: channel}, nil
}

// Check tries both tokens, and returns the names of the bot and its workspace. It posts nothing.
func (s *Service) Check(ctx context.Context) (bot, workspace string, err error) {
	me, err := s.api.AuthTestContext(ctx)
	if err != nil {
		return "", "", fmt.Errorf("the bot token: %w", explain(err))
	}
	if _, _, err := s.api.StartSocketModeContext(ctx); err != nil {
		return "", "", fmt.Errorf("the app-level token: %w", explain(err))
	}
	return me.User, me.Team, nil
}

// Address implements [chat.Service].
func (s *Service) Address() string { return s.channel }

// Limits implements [chat.Service]. A section has 3,000 characters, and an app may edit 50 times a minute.
func (s *Service) Limits() chat.Limits {
	return chat.Limits{Room: 3000, Pause: 1250 * time.Millisecond, Timeout: callTimeout}
}

// Post implements [chat.Service]. The Ref has the channel's id, which for a
// direct message is not the one that was posted to.
func (s *Service) Post(ctx context.Context, m chat.Message) (chat.Ref, error) {
	channel, timestamp, err := s.api.PostMessageContext(ctx, s.channel, content(m)...)
	return chat.Ref(channel + " " + timestamp), explain(err)
}

// Edit implements [chat.Service].
func (s *Service) Edit(ctx context.Context, ref chat.Ref, m chat.Message) error {
	channel, timestamp, _ := strings.Cut(string(ref), " ")
	_, _, _, err := s.api.UpdateMessageContext(ctx, channel, timestamp, content(m)...)
	if err != nil && slices.Contains([]string{"message_not_found", "cant_update_message", "edit_window_closed", "channel_not_found"}, err.Error()) {
		return chat.ErrGone
	}
	return explain(err)
}

func explain(err error) error {
	if limited, ok := errors.AsType[*slack.RateLimitedError](err); ok {
		return &feed.TooSoonError{Wait: limited.RetryAfter}
	}
	if err != nil && (err.Error() == "not_in_channel" || err.Error() == "channel_not_found") {
		return fmt.Errorf("%w: check the channel's id, and invite the bot to it", err)
	}
	return err
}

// content puts all text in plain_text objects, because mrkdwn cannot escape * _ ~ or `.
// The top-level text, which a notification shows, gets only our own words.
func content(m chat.Message) []slack.MsgOption {
	var blocks []slack.Block
	for _, item := range m {
		blocks = append(blocks, slack.NewHeaderBlock(plain(item.Title)), slack.NewSectionBlock(plain(item.Text), nil, nil))
		if len(item.Buttons) > 0 {
			blocks = append(blocks, slack.NewActionBlock("", buttons(item)...))
		}
	}
	return asText("filegov: "+m[0].Title, blocks...)
}

func asText(notification string, blocks ...slack.Block) []slack.MsgOption {
	return []slack.MsgOption{
		slack.MsgOptionText(notification, true), slack.MsgOptionBlocks(blocks...), slack.MsgOptionParse(false),
		slack.MsgOptionDisableLinkUnfurl(), slack.MsgOptionDisableMediaUnfurl(),
	}
}

func plain(text string) *slack.TextBlockObject {
	return slack.NewTextBlockObject(slack.PlainTextType, text, false, false)
}

func buttons(item chat.Item) (elements []slack.BlockElement) {
	styles := map[chat.Action]slack.Style{chat.Approve: slack.StylePrimary, chat.ApproveRest: slack.StylePrimary, chat.Deny: slack.StyleDanger}
	for _, b := range item.Buttons {
		elements = append(elements, slack.NewButtonBlockElement(b.Label, b.Data, plain(b.Label)).WithStyle(styles[b.Action]))
	}
	return elements
}
