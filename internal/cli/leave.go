package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/config"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/hub/machine"
	"github.com/filegov/filegov/internal/text/escape"
)

func newLeaveCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "leave",
		Short: "Stop sending requests to the hub, and taking its decisions",
		Long: `Stop sending requests to the hub, and taking its decisions.

It acts at once, even while the hub is down. The hub keeps the history that it
has. Requests that are waiting can still be decided here.`,
		Example: "  files leave",
		Args:    arguments(0, 0),
		RunE:    func(cmd *cobra.Command, _ []string) error { return runLeave(cmd.Context(), a) },
	}
}

func runLeave(ctx context.Context, a *app) error {
	const goodbyeTimeout = 5 * time.Second
	home, err := config.Locate("")
	if err != nil {
		return err
	}
	joined, err := machine.Load(home)
	if err != nil {
		return err
	}
	if joined.URL == "" {
		return failure.New(governor.CodeNotFound, "nothing was changed; `files join URL` joins one", "this machine has not joined a hub")
	}
	if err := machine.Leave(home); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, goodbyeTimeout)
	defer cancel()
	if err := joined.SayGoodbye(ctx); err != nil {
		a.remark("the hub was not told, and may go on listing this machine's requests until its token is revoked: %s", explain(err).Message)
	}
	joined.Token = ""
	if a.json {
		return a.out.JSON(joined)
	}
	a.out.Linef("left %s; waiting requests can still be decided here", escape.Line(joined.URL))
	return nil
}
