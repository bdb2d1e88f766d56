package cli

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/mcp"
	"github.com/filegov/filegov/internal/server/client"
	"github.com/filegov/filegov/skills"
)

// firstPurgeDelay keeps the store and the disk free while a host is connecting.
const firstPurgeDelay = 500 * time.Millisecond

type mcpFlags struct{ readTools, elicit bool }

func newMCPCommand(a *app) *cobra.Command {
	var flags mcpFlags
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Serve the agent's tools to an MCP host on stdin and stdout",
		Long: `Serve the agent's tools to an MCP host on stdin and stdout.

The host starts this command. The tools park requests for you to decide, whatever
FILEGOV_APPROVAL and the approval settings say. Requests are made as the agent
"mcp", in a run of their own for each process, unless --agent and --run are given.`,
		Example: `  files mcp
  files mcp --root ~/Downloads --read-tools`,
		Args:    arguments(0, 0),
		PreRunE: rejectEmptyFlags,
		RunE:    func(cmd *cobra.Command, _ []string) error { return runMCP(cmd.Context(), a, flags) },
	}
	cmd.Flags().BoolVar(&flags.readTools, "read-tools", false, "add list_files, read_file and find_files, for a host with no file tools")
	cmd.Flags().BoolVar(&flags.elicit, "elicit", false, "let the host's own dialog approve; this trusts the host to ask you")
	return cmd
}

func runMCP(ctx context.Context, a *app, flags mcpFlags) error {
	a.json = false // stdout belongs to the protocol
	remote, err := client.FromEnv()
	if err != nil {
		return err
	}
	if remote != nil {
		return relayMCP(ctx, a, flags, remote)
	}

	if dir := a.projectDir(); dir != "" && len(a.roots) == 1 {
		a.roots = []string{dir} // it may be a worktree of the one that was given
	}
	governors := a.governors()
	g, err := governors()
	if err != nil {
		return err
	}
	opts := localMCP(a.scope, flags, governors)
	opts.Roots = g.Roots()
	if len(opts.Roots) == 0 {
		a.remark("files: %s", noRoots)
	}

	var purging sync.WaitGroup
	defer purging.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	purging.Go(func() {
		select {
		case <-time.After(firstPurgeDelay):
			a.purgeDaily(ctx, governors)
		case <-ctx.Done():
		}
	})
	return serveMCP(ctx, a, opts)
}

// localMCP gives the tools a governor without an approver, so they can only park.
func localMCP(scope governor.Scope, flags mcpFlags, governors func() (*governor.Governor, error)) mcp.Options {
	scope = governor.Scope{Org: cmp.Or(scope.Org, "local"), Agent: cmp.Or(scope.Agent, "mcp"), Run: cmp.Or(scope.Run, uuid.NewString())}
	opts := mcp.Options{Agent: func(context.Context) (skills.Agent, error) {
		return handleOf(governors, func(g *governor.Governor) skills.Agent { return g.Agent(scope) })
	}}
	if flags.readTools {
		opts.Reader = func() (mcp.Reader, error) { return handleOf(governors, (*governor.Governor).Reader) }
	}
	if flags.elicit {
		person := governor.Principal{Name: userName() + " (host dialog)", Orgs: []string{scope.Org}}
		opts.Reviewer = func() (*governor.Reviewer, error) {
			return handleOf(governors, func(g *governor.Governor) *governor.Reviewer { return g.Reviewer(person) })
		}
	}
	return opts
}

func handleOf[Handle any](governors func() (*governor.Governor, error), from func(*governor.Governor) Handle) (handle Handle, err error) {
	g, err := governors()
	if err != nil {
		return handle, explain(err)
	}
	return from(g), nil
}

// relayMCP passes each call to a server, which has its own roots and takes the scope from the token.
func relayMCP(ctx context.Context, a *app, flags mcpFlags, remote *client.Client) error {
	const hint = "drop the flag, or unset FILEGOV_URL"
	switch {
	case flags.elicit:
		return failure.Invalid(hint, "--elicit cannot be used with FILEGOV_URL: an agent's token cannot approve")
	case flags.readTools && lacksReadTools(ctx, remote):
		return failure.Invalid("drop the flag, or ask for a token made with `files token create --role agent --read-tools`",
			"--read-tools cannot be used with FILEGOV_URL and this token, which may not read files")
	case len(a.roots) > 0 || a.scope != (governor.Scope{}):
		// Not an error: the same host settings serve inside and outside `files run`.
		a.remark("files: with FILEGOV_URL set, the server decides the roots and the identity; --root, --org, --agent and --run have no effect")
	}
	opts := mcp.Options{Agent: func(context.Context) (skills.Agent, error) { return remote, nil }}
	if flags.readTools {
		opts.Reader = func() (mcp.Reader, error) { return remote.Reader(), nil }
	}
	return serveMCP(ctx, a, opts)
}

// lacksReadTools is false if the server cannot say. The host may start before it, and each call is checked there.
func lacksReadTools(ctx context.Context, remote *client.Client) bool {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	who, err := remote.Identity(ctx)
	return err == nil && !who.ReadTools
}

func serveMCP(ctx context.Context, a *app, opts mcp.Options) error {
	opts.Dir = a.projectDir()
	opts.Version = currentVersion().Version
	return mcp.Serve(ctx, opts, a.stdin, a.stdout)
}
