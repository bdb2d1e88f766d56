package cli

import (
	"cmp"
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/spf13/cobra"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/config"
	"github.com/filegov/filegov/internal/server"
	"github.com/filegov/filegov/internal/server/client"
	"github.com/filegov/filegov/internal/server/sandbox"
	"github.com/filegov/filegov/internal/server/tokens"
)

const enterCommand = "enter-sandbox"

func newRunCommand(a *app) *cobra.Command {
	var write []string
	var edit bool
	cmd := &cobra.Command{
		Use:   "run [--edit] [--write DIR]… -- COMMAND…",
		Short: "Run an agent in a sandbox, where it must ask or can be undone",
		Long: `Run an agent in a sandbox, where it must ask or can be undone.

The command runs under bubblewrap. Everything is read-only but a private temp
directory and the --write directories; the store, the key and your session's
sockets are hidden. Its requests reach a governor outside, and you decide them
in another terminal. They are made in the name of the program, unless --agent
is given. The exit status is the command's.

With --edit the roots are checkpointed and then writable, so that the agent can
build, format and commit. All that changes in them belongs to one run, which
` + "`files undo --run`" + ` takes back.`,
		Example: `  files run -- bash
  files run --edit --root . -- make
  files run --agent codex --write ~/agent-home -- env HOME=$HOME/agent-home codex`,
		Args: arguments(1, -1),
		RunE: func(cmd *cobra.Command, argv []string) error { return runRun(cmd.Context(), a, edit, write, argv) },
	}
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().BoolVar(&edit, "edit", false, "make the roots writable, once a checkpoint holds all of them")
	cmd.Flags().StringArrayVar(&write, "write", nil, "let the command write in `DIR`, which cannot overlap a root (repeatable)")
	return cmd
}

func newEnterCommand() *cobra.Command {
	return &cobra.Command{
		Use: enterCommand, Hidden: true, DisableFlagParsing: true,
		RunE: func(_ *cobra.Command, args []string) error { return sandbox.Enter(args) },
	}
}

func runRun(ctx context.Context, a *app, edit bool, write, argv []string) error {
	spec, err := a.sandboxFor(write, argv)
	if err != nil {
		return err
	}
	if len(spec.Roots) == 0 && !edit {
		a.remark("files: %s", noRoots)
	}
	scope := governor.Scope{Org: cmp.Or(a.scope.Org, "local"), Agent: cmp.Or(a.scope.Agent, filepath.Base(argv[0])), Run: a.scope.Run}
	if edit && scope.Run == "" {
		scope.Run = newRunName()
	}
	token, secret, err := tokens.NewSingle(scope)
	if err != nil {
		return err
	}
	// This also creates the home, which must exist to be hidden.
	handler, err := server.New(ctx, server.Config{Governor: a.governors(), Lookup: token.Lookup, Version: currentVersion().Version})
	if err != nil {
		return err
	}
	// Not TMPDIR, which may be too long for the path of a socket.
	private, err := os.MkdirTemp("/tmp", "filegov-run-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(private)
	spec.Socket = filepath.Join(private, "socket")
	listener, err := server.Listen("unix:"+spec.Socket, "", "")
	if err != nil {
		return err
	}
	spec.Env = []string{client.URLVar + "=" + listener.URL(), client.TokenVar + "=" + secret}

	// Signals are for the command, and the governor serves for as long as that runs.
	var serving sync.WaitGroup
	defer serving.Wait()
	serveCtx, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	serving.Go(func() {
		if err := listener.Serve(serveCtx, handler, slog.New(slog.DiscardHandler)); err != nil {
			a.remark("files: the governor has stopped, so requests will fail: %v", err)
		}
	})
	if err := ctx.Err(); err != nil {
		return err
	}
	var status int
	if edit {
		status, err = a.runEditing(ctx, spec, scope)
	} else {
		status, err = sandbox.Run(spec)
	}
	if err != nil || status == 0 {
		return err
	}
	return exitStatus(status)
}

func (a *app) sandboxFor(write, argv []string) (sandbox.Spec, error) {
	spec := sandbox.Spec{Command: argv, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Entry: []string{enterCommand}}
	opts, err := a.options()
	if err != nil {
		return spec, err
	}
	// --root does not make a saved root writable.
	spec.Roots = slices.Concat(opts.Roots, opts.SavedRoots)
	spec.Secrets = opts.Secrets
	if spec.Write, err = absolutePaths(write); err != nil {
		return spec, err
	}
	if spec.Dir, err = workingDir(); err != nil {
		return spec, err
	}
	spec.Home, err = config.Locate("")
	return spec, err
}
