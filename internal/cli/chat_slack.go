package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/chat/slack"
	"github.com/filegov/filegov/internal/config"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/feed"
	"github.com/filegov/filegov/internal/text/escape"
)

func newSlackCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "slack",
		Short: "Print the manifest of the Slack app, and check its tokens",
		Long: `Print the manifest of the Slack app, and check its tokens.

Run it once for the manifest and the steps, and again when [slack] is in the config.`,
		Example: "  files chat slack",
		Args:    arguments(0, 0),
		RunE:    func(cmd *cobra.Command, _ []string) error { return runChatSlack(cmd.Context(), a) },
	}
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
reviewers = { "U0123456789" = "ops" }
org = %q`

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
		a.remark(slackSteps, escape.Line(path), cmp.Or(a.scope.Org, "local"))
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
