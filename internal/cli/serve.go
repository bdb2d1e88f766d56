package cli

import (
	"context"
	"log/slog"
	"sync"

	"github.com/spf13/cobra"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/channels"
	"github.com/filegov/filegov/internal/config"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/feed"
	"github.com/filegov/filegov/internal/hub/machine"
	"github.com/filegov/filegov/internal/inbox"
	"github.com/filegov/filegov/internal/server"
	"github.com/filegov/filegov/internal/text/escape"
)

type serveFlags struct{ listen, cert, key string }

func newServeCommand(a *app) *cobra.Command {
	var flags serveFlags
	cmd := &cobra.Command{
		Use:   "serve [--listen ADDR]",
		Short: "Serve agents and reviewers over HTTP, each with a token",
		Long: `Serve agents and reviewers over HTTP, each with a token.

Run it as a user who can write to the roots, and the agent as one who cannot.
It also runs the chats and webhooks in the config, and keeps in touch with a hub
that was joined. It prints its address on stdout and its log on stderr. Changes
to the config and to the tokens act at once. When interrupted it finishes
running approvals first.`,
		Example: `  files serve
  files serve --listen unix:/run/filegov/socket
  files serve --listen :7443 --tls-cert cert.pem --tls-key key.pem`,
		Args: arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return runServe(cmd.Context(), a, flags) },
	}
	cmd.Flags().StringVar(&flags.listen, "listen", "127.0.0.1:7380", "listen on `ADDR`: HOST:PORT or unix:PATH; beyond loopback needs TLS")
	cmd.Flags().StringVar(&flags.cert, "tls-cert", "", "serve TLS with the certificate chain in `FILE`")
	cmd.Flags().StringVar(&flags.key, "tls-key", "", "the certificate's private key is in `FILE`")
	return cmd
}

func runServe(ctx context.Context, a *app, flags serveFlags) error {
	if a.scope != (governor.Scope{}) {
		return failure.Invalid("give --org and --name to `files token create`; a token's id is its run", "a server takes org, agent and run from each token, not from flags")
	}
	issued, err := tokenFile()
	if err != nil {
		return err
	}
	known, err := issued.List()
	if err != nil {
		return err
	}
	listener, err := server.Listen(flags.listen, flags.cert, flags.key)
	if err != nil {
		return err
	}
	defer listener.Close()
	governors := a.governors()
	handler, err := server.New(ctx, server.Config{Governor: governors, Lookup: issued.Lookup, Version: currentVersion().Version, Secure: flags.cert != ""})
	if err != nil {
		return err
	}
	if err := a.announce("listening on", listener.URL()); err != nil {
		return err
	}

	log := slog.New(slog.NewTextHandler(a.stderr, nil))
	if a.json {
		log = slog.New(slog.NewJSONHandler(a.stderr, nil))
	}
	if g, err := governors(); err == nil && len(g.Roots()) == 0 {
		log.Warn(noRoots)
	}
	if len(known) == 0 {
		log.Warn("there is no token, so nobody can use the routes or the page; make one with `files token create`")
	}
	home, err := config.Locate("")
	if err != nil {
		return err
	}
	var background sync.WaitGroup
	defer background.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	background.Go(func() { a.purgeDaily(ctx, governors) })
	background.Go(func() {
		channels.Run(ctx, channels.Config{Channels: configuredChannels, Reviewer: inbox.Local(governors), Store: feed.Dir(home.ChannelsDir()), Log: log})
	})
	background.Go(func() { machine.Run(ctx, home, inbox.Local(governors), log) })
	return listener.Serve(ctx, handler, log)
}

// announce prints where a command that goes on running can be reached.
func (a *app) announce(label, url string) error {
	if !a.json {
		a.out.Linef("%s %s", label, escape.Line(url))
	} else if err := a.out.JSON(map[string]string{"url": url}); err != nil {
		return err
	}
	return a.out.Flush()
}
