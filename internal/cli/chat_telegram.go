package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/chat"
	"github.com/filegov/filegov/internal/chat/telegram"
	"github.com/filegov/filegov/internal/cli/render"
	"github.com/filegov/filegov/internal/config"
	"github.com/filegov/filegov/internal/disk/durable"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/feed"
	"github.com/filegov/filegov/internal/text/escape"
)

const pairingTime = 10 * time.Minute

type telegramFlags struct{ name, api string }

func newTelegramCommand(a *app) *cobra.Command {
	var flags telegramFlags
	cmd := &cobra.Command{
		Use:   "telegram [--name NAME]",
		Short: "Pair a Telegram bot with you, and write the config",
		Long: `Pair a Telegram bot with you, and write the config.

Make a bot by writing /newbot to @BotFather. This command asks for its token, or
reads it from stdin, and prints a code. Send that to the bot: its messages then
go to the chat where you sent it, and you may press their buttons.

Pairing again in the same chat adds a reviewer. In another, it replaces them all.`,
		Example: "  files chat telegram\n  files chat telegram --name ops < bot.token",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 { // most likely the token, so it is not repeated
				return failure.Invalid("run it without, and paste the token when asked", "this takes no argument, since other users can read those")
			}
			return nil
		},
		PreRunE: rejectEmptyFlags,
		RunE:    func(cmd *cobra.Command, _ []string) error { return runChatTelegram(cmd.Context(), a, flags) },
	}
	cmd.Flags().StringVar(&flags.name, "name", "", "your `NAME` in the audit log; by default, your user name here")
	cmd.Flags().StringVar(&flags.api, "api", "", "use the Bot API server at `URL`, in place of Telegram's own")
	return cmd
}

func runChatTelegram(ctx context.Context, a *app, flags telegramFlags) error {
	name, err := config.ParseName(cmp.Or(flags.name, userName()))
	if err != nil {
		return failure.Invalid("give another with --name", "%v", err)
	}
	path, err := configFile()
	if err != nil {
		return err
	}
	settings, err := telegramSettings(path, a.scope.Org, flags.api)
	if err != nil {
		return err
	}
	account := telegram.Account{API: settings.API}
	if account.Token, err = a.readToken(ctx); err != nil {
		return err
	}
	paired, err := a.pair(ctx, account)
	if err != nil {
		return err
	}
	if paired.Chat != settings.Conversation {
		settings.Reviewers = map[string]string{}
	}
	settings.Conversation = paired.Chat
	settings.Reviewers[paired.User] = name
	if err := saveTelegram(path, settings, account.Token); err != nil {
		return err
	}
	greet(ctx, account, paired.Chat)
	if a.json {
		return a.out.JSON(map[string]string{"chat": paired.Chat, "user": paired.User, "name": name})
	}
	a.out.Linef("paired with %s (user %s, in chat %s), who decides as %s", escape.Line(paired.Name), paired.User, paired.Chat, name)
	a.out.Next("start sending", "files serve")
	return nil
}

// telegramSettings returns what the config says already, with the flags and the defaults applied.
func telegramSettings(configPath, org, api string) (config.Chat, error) {
	settings := config.Chat{TokenFile: filepath.Join(filepath.Dir(configPath), "telegram.token"), Org: "local"}
	configured, err := configuredChannels()
	if err != nil {
		return settings, err
	}
	if configured.Telegram != nil {
		settings = *configured.Telegram
	}
	settings.Org = cmp.Or(org, settings.Org)
	if api != "" {
		if settings.API, err = config.ParseEndpoint(api); err != nil {
			return settings, failure.Invalid("correct it, or leave it out", "--api: %v", err)
		}
	}
	return settings, nil
}

// readToken asks on a terminal, without echo, or else reads stdin.
func (a *app) readToken(ctx context.Context) (string, error) {
	var text []byte
	var err error
	if tty := render.Terminal(a.stdin); tty != nil {
		a.remark("paste the bot's token from @BotFather, and press Enter (it is not shown):")
		text, err = readUnechoed(ctx, int(tty.Fd()))
	} else {
		text, err = io.ReadAll(io.LimitReader(interruptible(ctx, io.NopCloser(a.stdin)), 4<<10))
	}
	if err != nil {
		return "", err
	}
	token, ok := config.CleanSecret(string(text))
	if !ok {
		return "", failure.Invalid("give the bot's token alone, as @BotFather sent it", "the input is not one token")
	}
	return token, nil
}

// readUnechoed gives the terminal its echo back even if it is interrupted.
func readUnechoed(ctx context.Context, fd int) ([]byte, error) {
	before, err := term.GetState(fd)
	if err != nil {
		return nil, err
	}
	var line []byte
	done := make(chan error, 1)
	go func() {
		var err error
		line, err = term.ReadPassword(fd)
		done <- err
	}()
	select {
	case err := <-done:
		return line, err
	case <-ctx.Done():
		return nil, errors.Join(ctx.Err(), term.Restore(fd, before))
	}
}

func (a *app) pair(ctx context.Context, account telegram.Account) (telegram.Pairing, error) {
	failed := func(hint string, err error) error {
		return failure.New(governor.CodeFailed, "nothing was saved; "+hint, "cannot pair: %s", feed.Redact(err, account.Token))
	}
	bot, err := account.Username(ctx)
	if err != nil {
		return telegram.Pairing{}, failed("check the token and the connection", err)
	}
	code := rand.Text()[:10]
	if a.json {
		err = a.out.JSON(map[string]string{"bot": bot, "code": code})
	} else {
		a.out.Linef("send the code %s to @%s", code, escape.Line(bot))
		a.out.Linef("or open https://t.me/%s?start=%s", escape.Line(bot), code)
	}
	if err := cmp.Or(err, a.out.Flush()); err != nil {
		return telegram.Pairing{}, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, pairingTime, errors.New("the code did not arrive within 10 minutes"))
	defer cancel()
	paired, err := account.AwaitCode(ctx, code)
	if err != nil {
		return telegram.Pairing{}, failed("stop any `files serve` that uses this bot, and try again", err)
	}
	return paired, nil
}

// saveTelegram writes the token first, so that the config never names a file that is missing.
func saveTelegram(configPath string, settings config.Chat, token string) error {
	if saved, _ := config.ReadSecret(settings.TokenFile); saved != token {
		if err := durable.MkdirAll(filepath.Dir(settings.TokenFile), 0o700); err != nil {
			return err
		}
		if err := durable.WriteFile(settings.TokenFile, []byte(token+"\n"), 0o600); err != nil {
			return err
		}
	}
	return config.SetTelegram(configPath, settings)
}

// greet shows the person that their code arrived. The pairing stands whether or not it can.
func greet(ctx context.Context, account telegram.Account, chatID string) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	if service, err := telegram.New(account, chatID); err == nil {
		_, _ = service.Post(ctx, chat.Message{{Title: "Paired", Text: "Requests will appear here while this runs: files serve"}})
	}
}
