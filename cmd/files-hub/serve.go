package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/filegov/filegov/internal/config"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/hub"
	"github.com/filegov/filegov/internal/server"
)

type serveFlags struct {
	*shared
	listen, tlsCert, tlsKey string
	config                  string
	keep, keepLog           string
	oidc                    oidcFlags
}

func newServeCommand(common *shared) *cobra.Command {
	f := &serveFlags{shared: common}
	cmd := &cobra.Command{
		Use:   "serve --database URL --key FILE [--listen ADDR]",
		Short: "Serve machines and reviewers",
		Long: `Serve machines and reviewers. It first brings the database's schema up to date.

It keeps nothing outside the database, so any number of copies can run. It
prints its address on stdout and its log on stderr.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return f.serve(cmd.Context()) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.listen, "listen", "127.0.0.1:7390", "listen on `ADDR`: HOST:PORT or unix:PATH; beyond loopback needs TLS")
	flags.StringVar(&f.tlsCert, "tls-cert", "", "serve TLS with the certificate chain in `FILE`")
	flags.StringVar(&f.tlsKey, "tls-key", "", "the certificate's private key is in `FILE`")
	flags.StringVar(&f.config, "config", "", "run the chats and webhooks in `FILE`, which is written like filegov's config")
	flags.StringVar(&f.keep, "keep", "30d", "delete a request from the hub `DURATION` after it last changed; 0 is never")
	flags.StringVar(&f.keepLog, "keep-log", "0", "delete audit records from the hub after `DURATION`; 0 is never")
	f.oidc.declare(cmd)
	return cmd
}

func (f *serveFlags) serve(ctx context.Context) (err error) {
	cfg := hub.Config{Channels: f.channels, Version: version, Secure: f.tlsCert != "" || strings.HasPrefix(f.oidc.url, "https:")}
	cfg.Log = slog.New(slog.NewTextHandler(os.Stderr, nil))
	if f.json {
		cfg.Log = slog.New(slog.NewJSONHandler(os.Stderr, nil))
	}
	cfg.Keep.Requests, err = retention("--keep", f.keep)
	if err != nil {
		return err
	}
	cfg.Keep.Log, err = retention("--keep-log", f.keepLog)
	if err != nil {
		return err
	}
	if _, err := f.channels(); err != nil {
		return err
	}
	provider, err := f.oidc.provider()
	if err != nil {
		return err
	}
	listener, err := server.Listen(f.listen, f.tlsCert, f.tlsKey)
	if err != nil {
		return err
	}
	defer listener.Close()
	cfg.Store, err = f.open(ctx)
	if err != nil {
		return err
	}
	defer cfg.Store.Close()
	if provider != nil {
		provider.Key = cfg.Store.Key()
		cfg.SignOn = provider
		if err := provider.Check(ctx); err != nil {
			cfg.Log.Warn("only tokens will work until the provider answers", "error", err)
		}
	}
	if f.json {
		err = printJSON(map[string]string{"url": listener.URL()})
	} else {
		_, err = fmt.Fprintln(os.Stdout, "listening on", listener.URL())
	}
	if err != nil {
		return err
	}
	return hub.Serve(ctx, listener, cfg)
}

func retention(flag, value string) (time.Duration, error) {
	d, err := config.ParseDuration(value)
	if err != nil {
		return 0, failure.Invalid("give a duration such as 30d, or 0 to keep everything", "%s: %v", flag, err)
	}
	return d, nil
}

func (f *serveFlags) channels() (config.Channels, error) {
	if f.config == "" {
		return config.Channels{}, nil
	}
	if _, err := os.Stat(f.config); err != nil { // Load takes a missing file for an empty one
		return config.Channels{}, failure.Invalid("correct --config, or leave it out", "cannot read the config: %v", err)
	}
	file, err := config.Load(f.config)
	return file.Channels, err
}
