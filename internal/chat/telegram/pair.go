package telegram

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"
)

// Username checks the token, and returns the name that people find the bot by.
func (a Account) Username(ctx context.Context) (string, error) {
	api, err := a.client(func(error) {})
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	me, err := api.GetMe(ctx)
	if errors.Is(err, bot.ErrorUnauthorized) || errors.Is(err, bot.ErrorNotFound) {
		return "", errors.New("the token is not one that Telegram knows")
	} else if err != nil {
		return "", explain(err)
	}
	return me.Username, nil
}

// A Pairing is who sent a code, and in which chat.
type Pairing struct {
	Chat, User string // ids
	Name       string // as they call themselves
}

// AwaitCode returns once somebody has sent the bot a message that holds code.
// Anyone can write to a bot, so other messages are passed over.
func (a Account) AwaitCode(ctx context.Context, code string) (Pairing, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var found *Pairing
	handle := func(_ context.Context, _ *bot.Bot, update *models.Update) {
		m := update.Message
		// A post in a group's own name has a stand-in sender that all such posts share.
		if found != nil || m == nil || m.From == nil || m.From.IsBot || !strings.Contains(strings.ToUpper(m.Text), code) {
			return
		}
		found = &Pairing{Chat: strconv.FormatInt(m.Chat.ID, 10), User: strconv.FormatInt(m.From.ID, 10), Name: strings.TrimSpace(m.From.FirstName + " " + m.From.LastName)}
		stop(nil)
	}
	report := func(err error) {
		if errors.Is(err, errShared) || errors.Is(err, bot.ErrorUnauthorized) {
			stop(err)
		}
	}
	api, err := a.client(report, bot.WithDefaultHandler(handle), bot.WithNotAsyncHandlers(), bot.WithAllowedUpdates(bot.AllowedUpdates{"message", "callback_query"}))
	if err != nil {
		return Pairing{}, err
	}
	api.Start(ctx)
	if found == nil {
		return Pairing{}, context.Cause(ctx)
	}
	return *found, nil
}
