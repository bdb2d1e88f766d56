package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/server/client"
)

func newCancelCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:               "cancel ID…",
		Short:             "Withdraw requests that have not run",
		Long:              "Withdraw requests that have not run. On a hub, it withdraws their queued decisions.",
		Example:           "  files cancel P-3f9a",
		Args:              arguments(1, -1),
		PreRunE:           rejectEmptyFlags,
		ValidArgsFunction: a.completeIDs(governor.StatusPending, governor.StatusGranted),
		RunE: func(cmd *cobra.Command, names []string) error {
			return tryEach(cmd.Context(), a, names, func(name string) error { return runCancel(cmd.Context(), a, name) })
		},
	}
	a.addEventsFlag(cmd)
	return cmd
}

func runCancel(ctx context.Context, a *app, name string) error {
	w, id, err := a.canceller(ctx, name)
	if err != nil {
		return err
	}
	req, err := w.Cancel(ctx, id)
	if err != nil {
		return err
	}
	return a.printRequest(req)
}

type canceller interface {
	Cancel(context.Context, governor.ID) (governor.Request, error)
}

// canceller is a server's reviewer if the environment names one, and otherwise whoever watches the request.
func (a *app) canceller(ctx context.Context, name string) (canceller, governor.ID, error) {
	if !client.ReviewerInEnv() {
		return a.watch(ctx, name)
	}
	r, err := a.remoteReviewer()
	if err != nil {
		return nil, "", err
	}
	id, err := a.findID(ctx, r, name)
	return r, id, err
}
