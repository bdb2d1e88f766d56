package cli

import "github.com/spf13/cobra"

// agentCommands are the commands that give an agent its tools.
func agentCommands(a *app) []*cobra.Command { return []*cobra.Command{newMCPCommand(a)} }
