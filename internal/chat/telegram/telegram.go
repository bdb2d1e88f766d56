// Package telegram is a chat.Service on Telegram's Bot API. It polls, so it needs no public address.
package telegram

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"github.com/filegov/filegov/internal/chat"
	"github.com/filegov/filegov/internal/feed"
)

const (
	pollTime    = 25 * time.Second
	callTimeout = 10 * time.Second
)

// An Account is a bot.
type Account struct {
	Token string
	API   string // empty for Telegram's own
}

// client returns the library's client, without connecting. Each poll's result goes to report.
func (a Account) client(report func(error), opts ...bot.Option) (*bot.Bot, error) {
	id, secret, _ := strings.Cut(a.Token, ":")
	if _, err := strconv.ParseUint(id, 10, 63); err != nil || secret == "" || strings.ContainsAny(secret, "/?#%") {
		return nil, errors.New("the token does not have the form that BotFather gives: digits, a colon, and letters")
	}
	opts = append(opts,
		bot.WithSkipGetMe(),
		bot.WithHTTPClient(pollTime, &watchedClient{Client: http.Client{Timeout: pollTime + callTimeout}, report: report}),
		bot.WithErrorsHandler(func(err error) { report(explain(err)) }),
	)
	if a.API != "" {
		opts = append(opts, bot.WithServerURL(strings.TrimRight(a.API, "/")))
	}
	return bot.New(a.Token, opts...)
}

// A watchedClient reports each poll that works, since the library tells only of those that fail.
type watchedClient struct {
	http.Client
	report func(error)
}

func (c *watchedClient) Do(r *http.Request) (*http.Response, error) {
	resp, err := c.Client.Do(r)
	if err == nil && resp.StatusCode == http.StatusOK && strings.HasSuffix(r.URL.Path, "/getUpdates") {
		c.report(nil)
	}
	return resp, err
}

var errShared = errors.New("another program is receiving this bot's updates, or the bot has a webhook; each server needs a bot of its own")

func explain(err error) error {
	if tooMany, ok := errors.AsType[*bot.TooManyRequestsError](err); ok {
		return &feed.TooSoonError{Wait: time.Duration(tooMany.RetryAfter) * time.Second}
	}
	if moved, ok := errors.AsType[*bot.MigrateError](err); ok {
		return fmt.Errorf("the group has a new id; set chat = %d", moved.MigrateToChatID)
	}
	if errors.Is(err, bot.ErrorConflict) {
		return fmt.Errorf("409 Conflict: %w", errShared)
	}
	return err
}

// A Service is a bot in one chat.
type Service struct {
	account Account
	chat    int64
	api     *bot.Bot
}

// New returns the bot in the chat that has the given number. It does not connect.
func New(account Account, chatID string) (*Service, error) {
	id, err := strconv.ParseInt(chatID, 10, 64)
	if err != nil {
		return nil, err
	}
	api, err := account.client(func(error) {})
	if err != nil {
		return nil, err
	}
	return &Service{account: account, chat: id, api: api}, nil
}

// Address implements [chat.Service].
func (s *Service) Address() string { return fmt.Sprintf("bot %d in %d", s.api.ID(), s.chat) }

// Limits implements [chat.Service]. A message has 4,096 characters. A bot may
// send about one a second, or 20 a minute to a group, whose id is negative.
func (s *Service) Limits() chat.Limits {
	limits := chat.Limits{Room: 4000, Pause: 1050 * time.Millisecond, Timeout: callTimeout}
	if s.chat < 0 {
		limits.Pause = 3100 * time.Millisecond
	}
	return limits
}

// Post implements [chat.Service].
func (s *Service) Post(ctx context.Context, m chat.Message) (chat.Ref, error) {
	sent, err := s.api.SendMessage(ctx, &bot.SendMessageParams{
		ChatID: s.chat, Text: markup(m), ParseMode: models.ParseModeHTML, LinkPreviewOptions: noPreview(), ReplyMarkup: keyboard(m),
	})
	if err != nil {
		return "", explain(err)
	}
	return chat.Ref(strconv.Itoa(sent.ID)), nil
}

// Edit implements [chat.Service].
func (s *Service) Edit(ctx context.Context, ref chat.Ref, m chat.Message) error {
	id, err := strconv.Atoi(string(ref))
	if err != nil {
		return chat.ErrGone
	}
	_, err = s.api.EditMessageText(ctx, &bot.EditMessageTextParams{
		ChatID: s.chat, MessageID: id, Text: markup(m), ParseMode: models.ParseModeHTML, LinkPreviewOptions: noPreview(), ReplyMarkup: keyboard(m),
	})
	switch {
	case !errors.Is(err, bot.ErrorBadRequest):
		return explain(err)
	case strings.Contains(err.Error(), "not modified"): // an earlier try arrived, but its answer did not
		return nil
	}
	return chat.ErrGone
}

// markup puts text in <pre>, because Telegram makes links of addresses and @names even in plain text.
func markup(m chat.Message) string {
	items := make([]string, len(m))
	for i, item := range m {
		items[i] = "<b>" + escapeText(item.Title) + "</b>\n<pre>" + escapeText(item.Text) + "</pre>"
	}
	return strings.Join(items, "\n\n")
}

func escapeText(s string) string {
	return strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(s)
}

func noPreview() *models.LinkPreviewOptions { return &models.LinkPreviewOptions{IsDisabled: new(true)} }

// keyboard has a row for each item. An edit without one takes the buttons away.
func keyboard(m chat.Message) models.ReplyMarkup {
	var rows [][]models.InlineKeyboardButton
	for _, item := range m {
		var row []models.InlineKeyboardButton
		for _, b := range item.Buttons {
			row = append(row, models.InlineKeyboardButton{Text: b.Label, CallbackData: b.Data})
		}
		if row != nil {
			rows = append(rows, row)
		}
	}
	if rows == nil {
		return nil
	}
	return &models.InlineKeyboardMarkup{InlineKeyboard: rows}
}

// Listen implements [chat.Service].
func (s *Service) Listen(ctx context.Context, answer func(chat.Press) chat.Reply, report func(error)) {
	handle := func(ctx context.Context, _ *bot.Bot, update *models.Update) {
		if query := update.CallbackQuery; query != nil {
			s.reply(ctx, query.ID, answer(s.press(query)))
		}
	}
	api, err := s.account.client(report, bot.WithDefaultHandler(handle), bot.WithAllowedUpdates(bot.AllowedUpdates{"callback_query"}))
	if err != nil {
		report(err)
		return
	}
	api.Start(ctx)
}

func (s *Service) press(query *models.CallbackQuery) chat.Press {
	p := chat.Press{User: strconv.FormatInt(query.From.ID, 10), Data: query.Data}
	if m := query.Message.Message; m != nil {
		p.Elsewhere = m.Chat.ID != s.chat
	} else if m := query.Message.InaccessibleMessage; m != nil {
		p.Elsewhere = m.Chat.ID != s.chat
	}
	return p
}

// reply falls back on a message if a refusal comes too late to be an answer.
// A success needs none, as the request's own message shows it.
func (s *Service) reply(ctx context.Context, queryID string, reply chat.Reply) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	_, err := s.api.AnswerCallbackQuery(ctx, &bot.AnswerCallbackQueryParams{CallbackQueryID: queryID, Text: reply.Text, ShowAlert: reply.Refused})
	if reply.Refused && errors.Is(err, bot.ErrorBadRequest) {
		_, _ = s.Post(ctx, chat.Message{{Title: "A press changed nothing", Text: reply.Text}}) // there is no third way to tell them
	}
}
