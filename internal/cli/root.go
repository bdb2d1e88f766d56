package cli

import (
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/filegov/filegov/internal/failure"
)

// Command returns the tree of commands, for generating documentation.
func Command() *cobra.Command { return newRootCommand(newApp(os.Stdin, os.Stdout, os.Stderr)) }

func newRootCommand(a *app) *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   "files",
		Short: "Let an agent manage files without being able to destroy one",
		Long: `Let an agent manage files without being able to destroy one.

What a coding agent runs in your project is recorded, and can be undone. What it
would plainly destroy waits for your approval, and then goes through a trash.`,
		Example: `  files connect claude --relaxed   # put filegov in front of a coding agent here
  files init ~/Downloads           # or let an assistant ask for changes there
  files review                     # approve or deny what waits
  files undo                       # take the latest change back`,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)

	flags := root.PersistentFlags()
	flags.BoolVar(&a.json, "json", false, "print results and errors as JSON on stdout")
	flags.StringArrayVar(&a.roots, "root", nil, "use `DIR` in place of the saved roots (repeatable)")
	flags.StringVar(&a.scope.Org, "org", "", "request in `ORG`, or review only its requests")
	flags.StringVar(&a.scope.Agent, "agent", "", "request as `NAME`, or select its requests")
	flags.StringVar(&a.scope.Run, "run", "", "request as part of `RUN`, or select its requests")

	addGroup(root, "For you, to set up",
		newConnectCommand(a), newInitCommand(a), newRunCommand(a), newRootsCommand(a), newExplainCommand(a), newDoctorCommand(a))
	addGroup(root, "For you, to decide",
		newReviewCommand(a), newApprovalsCommand(a), newShowCommand(a), newApproveCommand(a), newDenyCommand(a))
	addGroup(root, "For you, to look back and undo",
		newRunsCommand(a), newDiffCommand(a), newUndoCommand(a), newLogCommand(a), newTrashCommand(a))
	addGroup(root, "For an agent or a script",
		newFindCommand(a), newRequestCommand(a), newStatusCommand(a), newCancelCommand(a))
	addGroup(root, "For an agent's host, which starts them itself",
		newMCPCommand(a), newHookCommand(a), newEnterCommand())
	addGroup(root, "For a team",
		newServeCommand(a), newTokenCommand(a), newChatCommand(a), newJoinCommand(a), newLeaveCommand(a))
	root.AddCommand(newVersionCommand(a))
	addCompletionCommand(root)
	a.prepare(root)
	// Cobra's own flag wants the version up front, which every command would pay for.
	showVersion := root.Flags().Bool("version", false, "print the version")
	root.RunE = func(cmd *cobra.Command, args []string) error {
		if *showVersion {
			return runVersion(a)
		}
		return needSubcommand(cmd, args)
	}
	return root
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, cmd := range commands {
		cmd.GroupID = title
		root.AddCommand(cmd)
	}
}

// prepare makes every command note when parsing is over, so that all errors before that are usage errors.
func (a *app) prepare(cmd *cobra.Command) {
	if run := cmd.RunE; run != nil {
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			a.started = true
			if err := checkSideOfWall(cmd); err != nil {
				return err
			}
			return run(cmd, args)
		}
	} else if !cmd.Runnable() {
		cmd.Args, cmd.RunE = cobra.ArbitraryArgs, needSubcommand
	}
	for _, sub := range cmd.Commands() {
		a.prepare(sub)
	}
}

// needSubcommand replaces cobra's answer to a misspelt subcommand, which is help and success.
func needSubcommand(cmd *cobra.Command, args []string) error {
	hint := "`" + cmd.CommandPath() + " --help` lists the commands"
	if len(args) > 0 {
		cmd.SuggestionsMinimumDistance = 2
		if near := cmd.SuggestionsFor(args[0]); len(near) > 0 {
			hint = "did you mean `" + cmd.CommandPath() + " " + near[0] + "`?"
		}
		return failure.Invalid(hint, "unknown command %q", args[0])
	} else if !cmd.HasParent() {
		return cmd.Help()
	}
	var names []string
	for _, sub := range cmd.Commands() {
		names = append(names, sub.Name())
	}
	return failure.Invalid(hint, "%s needs one of: %s", cmd.Name(), strings.Join(names, ", "))
}

// arguments accepts from least to most arguments, or any number from least if most is negative.
func arguments(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		usage := "usage: " + cmd.Parent().CommandPath() + " " + cmd.Use
		if len(args) < least {
			return failure.Invalid(usage, "an argument is missing")
		} else if most >= 0 && len(args) > most {
			return failure.Invalid(usage, "unexpected argument %q", args[most])
		}
		return nil
	}
}
