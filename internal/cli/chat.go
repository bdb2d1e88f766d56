package cli

import (
	"github.com/spf13/cobra"

	"github.com/filegov/filegov/internal/config"
)

func newChatCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "chat",
		Short:   "Set up Telegram or Slack, to approve from anywhere",
		Long:    "Set up Telegram or Slack, to approve from anywhere. Messages are sent while\n`files serve` runs. Neither needs a public address.",
		Example: "  files chat telegram\n  files chat slack",
	}
	cmd.AddCommand(newTelegramCommand(a), newSlackCommand(a))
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
