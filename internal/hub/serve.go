package hub

import (
	"context"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/filegov/filegov/internal/channels"
	"github.com/filegov/filegov/internal/config"
	"github.com/filegov/filegov/internal/feed"
	"github.com/filegov/filegov/internal/hub/store"
	"github.com/filegov/filegov/internal/server"
	"github.com/filegov/filegov/internal/server/tokens"
	"github.com/filegov/filegov/internal/server/web"
)

const (
	pruneInterval = 10 * time.Minute
	healthTimeout = 3 * time.Second
)

// Config is what one copy of the hub needs.
type Config struct {
	Store *store.Store
	// Channels returns the chats and webhooks, as they are configured now.
	Channels func() (config.Channels, error)
	// SignOn, if set, lets people sign in without a token.
	SignOn  web.SignOn
	Keep    store.Retention
	Version string
	// Secure says that browsers reach the hub over TLS.
	Secure bool
	Log    *slog.Logger
}

type hub struct {
	Config
	metrics *metrics
}

// Serve runs one copy of the hub on listener, until ctx ends.
func Serve(ctx context.Context, listener *server.Listener, cfg Config) error {
	h := &hub{Config: cfg, metrics: newMetrics(cfg.Store)}
	scrape := h.metrics.handler()
	handler, err := server.New(ctx, server.Config{
		Reviewer: opener(cfg.Store), Lookup: cfg.Store.Lookup, Version: cfg.Version, Secure: cfg.Secure,
		Sessions: cfg.Store.Sessions(), SignOn: cfg.SignOn, Health: h.health,
		Routes: append(h.machineRoutes(), server.Route{Pattern: "GET /metrics", Handle: func(w http.ResponseWriter, r *http.Request, _ tokens.Identity) error {
			scrape.ServeHTTP(w, r)
			return nil
		}}),
	})
	if err != nil {
		return err
	}
	var background sync.WaitGroup
	defer background.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	// Decisions that are under way when the hub is stopped still wait for their signals.
	listening, stopListening := context.WithCancel(context.WithoutCancel(ctx))
	defer stopListening()
	background.Go(func() { cfg.Store.Listen(listening, h.logOutages()) })
	background.Go(func() { h.runChannels(ctx) })
	background.Go(func() { h.prune(ctx) })
	return listener.Serve(ctx, server.Timed(handler, h.metrics.answered), cfg.Log)
}

func (h *hub) health(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, healthTimeout)
	defer cancel()
	return h.Store.Ping(ctx)
}

func (h *hub) logOutages() func(error) {
	down := false
	return func(err error) {
		if err != nil && !down {
			h.Log.Error("the database does not answer", "error", err)
		}
		if err == nil && down {
			h.Log.Info("the database answers again")
		}
		down = err != nil
	}
}

// runChannels stops all channels if one loses its lock, and then waits its turn like any other copy.
func (h *hub) runChannels(ctx context.Context) {
	for ok := true; ok; ok = feed.Sleep(ctx, time.Second) {
		holding, lost := context.WithCancel(ctx)
		channels.Run(holding, channels.Config{Channels: h.Channels, Reviewer: opener(h.Store), Store: h.Store.Channels(lost), Log: h.Log})
		lost()
	}
}

func (h *hub) prune(ctx context.Context) {
	for ok := true; ok; ok = feed.Sleep(ctx, pruneInterval) {
		if err := h.Store.Prune(ctx, h.Keep); err != nil && ctx.Err() == nil {
			h.Log.Warn("cannot delete what is past its retention", "error", err)
		}
	}
}
