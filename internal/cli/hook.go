package cli

import (
	"context"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/hook"
	"github.com/filegov/filegov/internal/hook/host"
	"github.com/filegov/filegov/internal/server/client"
	"github.com/filegov/filegov/internal/server/sandbox"
)

func newHookCommand(a *app) *cobra.Command {
	var askInHost bool
	cmd := &cobra.Command{
		Use:   "hook HOST",
		Short: "Judge and record the tool calls of an agent's host",
		Long: `Judge and record the tool calls of an agent's host.

The host runs this itself, once ` + "`files connect`" + ` has registered it, with its event
on stdin. Before a call, no output lets it go ahead; a line of JSON blocks it.
After a call, and at the start and end of a turn, it records what has changed.
The exit status is always 0, and any error before a call blocks it.`,
		Example:   `  echo '{"cwd": "'$PWD'", "tool_name": "Bash", "tool_input": {"command": "rm a.txt"}}' | files hook claude`,
		ValidArgs: host.Names(),
		RunE: func(cmd *cobra.Command, args []string) error {
			answerHost(cmd.Context(), a, args, askInHost, nil)
			return nil
		},
	}
	cmd.Flags().BoolVar(&askInHost, "ask-in-host", false, "have Claude Code's own prompt ask, in place of a block")
	return cmd
}

// runHookFirst runs before flags are parsed, as the hook exits 0 whatever they are. args omits the program's name.
func runHookFirst(args []string, stdin io.Reader, stdout, stderr io.Writer) (handled bool) {
	words := operands(args)
	if len(words) == 0 || words[0] != "hook" || len(words) == 1 && (slices.Contains(args, "--help") || slices.Contains(args, "-h")) {
		return false
	}
	a := &app{stdin: stdin, stdout: stdout, stderr: stderr}
	flags := new(cobra.Command).Flags()
	flags.Bool("json", false, "")
	flags.StringArrayVar(&a.roots, "root", nil, "")
	flags.StringVar(&a.scope.Org, "org", "", "")
	askInHost := flags.Bool("ask-in-host", false, "")
	flags.Usage = func() {}
	flagErr := flags.Parse(args)
	answerHost(context.Background(), a, words[1:], *askInHost, flagErr)
	return true
}

// operands returns the arguments that are not flags, even if some flag is unknown.
func operands(args []string) (words []string) {
	for i := 0; i < len(args); i++ {
		if slices.Contains([]string{"--root", "--org", "--agent", "--run"}, args[i]) {
			i++
		} else if !strings.HasPrefix(args[i], "-") {
			words = append(words, args[i])
		}
	}
	return words
}

func answerHost(ctx context.Context, a *app, args []string, askInHost bool, flagErr error) {
	const hint = "ask the user to register the hook again with `files connect`"
	h := a.hook()
	if askInHost {
		h.Person = userName()
	}
	switch {
	case flagErr != nil:
		h.Fault = failure.Invalid(hint, "the hook's command line is wrong: %v", flagErr)
	case len(args) > 1:
		h.Fault = failure.Invalid(hint, "the hook's command line is wrong: unexpected argument %q", args[1])
	case os.Getenv(client.ReviewTokenVar) != "":
		h.Fault = failure.New(governor.CodeForbidden, "ask the user to unset it where they start the agent, and to start it again",
			"%s is in the agent's environment, so the agent could approve its own requests", client.ReviewTokenVar)
	}
	var name string
	if len(args) > 0 {
		name = args[0]
	}
	if line := h.Answer(ctx, name, a.stdin); line != nil {
		_, _ = a.stdout.Write(line) // a host that has stopped listening can be told nothing
	}
}

func (a *app) hook() hook.Hook {
	if socket := sandbox.HookSocket(); socket != "" {
		return hook.Forward(socket)
	}
	if os.Getenv(client.URLVar) != "" && os.Getenv(client.TokenVar) != "" {
		return hook.Remote()
	}
	return hook.Local(a.scope.Org, a.options)
}
