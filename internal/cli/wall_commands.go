package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/client"
	"github.com/filegov/filegov/internal/sandbox"
)

// wallCommands are the commands that keep the governor out of an agent's reach.
func wallCommands(a *app) []*cobra.Command {
	return []*cobra.Command{newRunCommand(a), newServeCommand(a), newTokenCommand(a), newEnterCommand()}
}

// remoteAgent returns the server that FILEGOV_URL names, or nil if that is unset.
func remoteAgent() (requester, error) {
	remote, err := client.FromEnv()
	if remote == nil {
		return nil, err
	}
	return remote, nil
}

// refuseInSandbox stops a command that needs the store or changes the config.
// The sandbox would stop it too, but with a puzzling error, or an empty list.
func refuseInSandbox(cmd *cobra.Command) error {
	for cmd.HasParent() && cmd.Parent().HasParent() {
		cmd = cmd.Parent()
	}
	forAgents := []string{"request", "status", "cancel", "mcp", "hook", "explain", "version", "completion", "help", enterCommand}
	if !sandbox.Inside() || slices.Contains(forAgents, cmd.Name()) {
		return nil
	}
	return failure(governor.CodeForbidden, "ask the user to run it in a terminal of their own; here you can use `files request`, `files status` and `files cancel`",
		"`%s` cannot be used inside `files run`", cmd.CommandPath())
}
