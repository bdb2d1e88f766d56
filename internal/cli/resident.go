package cli

import (
	"context"
	"fmt"
	"reflect"
	"sync"
	"time"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/text/escape"
)

// noRoots is the warning of a command that starts to serve requests without a root.
const noRoots = "there is no root, so every request will be refused; add one with `files init DIR`"

// governors is for a command that keeps running. The function that it returns
// gives the governor for the config as it is now, and is safe for concurrent
// use. While the config has an error it fails, rather than apply old rules.
func (a *app) governors() func() (*governor.Governor, error) {
	var mu sync.Mutex
	var current *governor.Governor
	var openedWith governor.Options
	return func() (*governor.Governor, error) {
		mu.Lock()
		defer mu.Unlock()
		opts, err := a.options()
		if err != nil {
			return nil, err
		}
		if current == nil || !reflect.DeepEqual(opts, openedWith) {
			current, err = governor.Open(opts)
			openedWith = opts
		}
		return current, err
	}
}

// purgeDaily removes what is older than `keep` from the trash, now and then
// once a day, until ctx ends. Run it in a goroutine.
func (a *app) purgeDaily(ctx context.Context, governors func() (*governor.Governor, error)) {
	for {
		g, err := governors()
		if err == nil {
			_, err = g.Reviewer(governor.Principal{Name: "clock", AllOrgs: true}).Purge(ctx, governor.PurgeOptions{Unattended: true})
		}
		if err != nil && ctx.Err() == nil {
			fmt.Fprintln(a.stderr, "files: cannot purge the trash:", escape.Line(explain(err).Message))
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(24 * time.Hour):
		}
	}
}
