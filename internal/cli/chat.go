package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/channels"
	"github.com/filegov/filegov/internal/chat/slack"
	"github.com/filegov/filegov/internal/config"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/feed"
	"github.com/filegov/filegov/internal/inbox"
	"github.com/filegov/filegov/internal/text/escape"
)

func newChatCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "chat",
		Short:   "Set up Telegram or Slack, to approve from anywhere",
		Long:    "Set up Telegram or Slack, to approve from anywhere. Messages are sent while\n`files serve` runs. Neither needs a public address.",
		Example: "  files chat telegram\n  files chat slack",
	}
	cmd.AddCommand(newTelegramCommand(a), &cobra.Command{
		Use:   "slack",
		Short: "Print the manifest of the Slack app, and check its tokens",
		Long: `Print the manifest of the Slack app, and check its tokens.

Run it once for the manifest and the steps, and again when [slack] is in the config.`,
		Example: "  files chat slack",
		Args:    arguments(0, 0),
		RunE:    func(cmd *cobra.Command, _ []string) error { return runChatSlack(cmd.Context(), a) },
	})
	return cmd
}

func configuredChannels() (config.Channels, error) {
	path, err := configFile()
	if err != nil {
		return config.Channels{}, err
	}
	file, err := config.Load(path)
	return file.Channels, err
}

// channelFindings are the doctor's checks of chats and webhooks.
func channelFindings(ctx context.Context, g *governor.Governor) []governor.Finding {
	home, homeErr := config.Locate("")
	configured, err := configuredChannels()
	if errors.Join(homeErr, err) != nil {
		return nil // the check of the config says why
	}
	open := inbox.Local(func() (*governor.Governor, error) { return g, nil })
	return channels.Check(ctx, configured, open, feed.Dir(home.ChannelsDir()))
}

const slackSteps = `1. At https://api.slack.com/apps, create an app from that manifest, and install it.
2. Save its bot token (xoxb-…) as slack.token, beside the config.
3. Under Basic Information, make an app-level token (xapp-…) with the scope
   connections:write, and save it as slack-app.token.
4. Invite the bot to a channel, add this to %s, and run this command again:

[slack]
token_file = "slack.token"
app_token_file = "slack-app.token"
channel = "C0123456789"
reviewers = { "U0123456789" = "ops" }`

func runChatSlack(ctx context.Context, a *app) error {
	path, err := configFile()
	if err != nil {
		return err
	}
	configured, err := configuredChannels()
	if err != nil {
		return err
	}
	if configured.Slack == nil {
		a.out.Linef("%s", slack.Manifest)
		a.remark(slackSteps, escape.Line(path))
		return nil
	}
	bot, workspace, err := checkSlack(ctx, *configured.Slack)
	if err != nil {
		return err
	}
	a.out.Linef("%s", slack.Manifest)
	a.remark("both tokens work: the bot is %s in %s", escape.Line(bot), escape.Line(workspace))
	a.remark("to start posting: files serve")
	return nil
}

func checkSlack(ctx context.Context, c config.Chat) (bot, workspace string, err error) {
	account := slack.Account{API: c.API}
	if account.Token, err = config.ReadSecret(c.TokenFile); err != nil {
		return "", "", err
	}
	if account.AppToken, err = config.ReadSecret(c.AppTokenFile); err != nil {
		return "", "", err
	}
	service, err := slack.New(account, c.Conversation)
	if err != nil {
		return "", "", failure.Invalid("swap them", "%v", err)
	}
	bot, workspace, err = service.Check(ctx)
	if err != nil {
		return "", "", failure.New(governor.CodeFailed, "check the connection, and copy the token again from the app's settings",
			"the check failed for %s", feed.Redact(err, account.Token, account.AppToken))
	}
	return bot, workspace, nil
}
