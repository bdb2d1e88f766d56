package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/filegov/filegov/governor"
)

func newCancelCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:               "cancel ID…",
		Short:             "Withdraw requests that have not run",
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
	w, id, err := a.watch(ctx, name)
	if err != nil {
		return err
	}
	req, err := w.Cancel(ctx, id)
	if err != nil {
		return err
	}
	return a.printRequest(req)
}
