package channels

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/filegov/filegov/internal/feed"
)

const reloadInterval = time.Second

// Run keeps the channels running until ctx ends, and returns when the decisions
// that they had begun are finished. It follows changes to the config and to the
// secrets. While the config has an error, the channels stay as they were.
func Run(ctx context.Context, cfg Config) {
	var all sync.WaitGroup
	defer all.Wait()
	running := map[channel]context.CancelFunc{}
	for ok := true; ok; ok = feed.Sleep(ctx, reloadInterval) {
		current, err := cfg.Channels()
		if err != nil {
			continue
		}
		wanted := channelsOf(current)
		for ch, stop := range running {
			if !slices.Contains(wanted, ch) {
				stop()
				delete(running, ch)
			}
		}
		for _, ch := range wanted {
			if running[ch] == nil {
				ctx, stop := context.WithCancel(ctx)
				running[ch] = stop
				all.Go(func() { ch.run(ctx, cfg) })
			}
		}
	}
}

func (ch channel) run(ctx context.Context, cfg Config) {
	cfg.Log = cfg.Log.With("channel", ch.label())
	health := feed.NewHealth(cfg.Store, ch.name, cfg.Log, ch.secret, ch.appToken)
	report := health.Reporter(ctx, feed.Starting)
	feed.Repeat(ctx, func() error {
		// Of several servers on one store, one runs the channel and the others wait to take over.
		release, err := cfg.Store.Hold(ctx, ch.name)
		if err != nil {
			return err
		}
		defer release()
		run, err := ch.prepare()
		if err != nil {
			return err
		}
		cfg.Log.Info("starting")
		return run(ctx, cfg, health)
	}, report)
}
