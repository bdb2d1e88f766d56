package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/filegov/filegov/governor"
)

func newDenyCommand(a *app) *cobra.Command {
	var reason string
	cmd := &cobra.Command{
		Use:               "deny ID… [--reason TEXT]",
		Short:             "Turn requests down, and tell the agent why",
		Example:           `  files deny P-3f9a --reason "keep the originals"`,
		SuggestFor:        []string{"reject"},
		Args:              arguments(1, -1),
		PreRunE:           rejectEmptyFlags,
		ValidArgsFunction: a.completeIDs(governor.StatusPending),
		RunE:              func(cmd *cobra.Command, names []string) error { return runDeny(cmd.Context(), a, names, reason) },
	}
	cmd.Flags().StringVar(&reason, "reason", "", "tell the agent why, in `TEXT`")
	a.addEventsFlag(cmd)
	return cmd
}

func runDeny(ctx context.Context, a *app, names []string, reason string) error {
	r, err := a.reviewer()
	if err != nil {
		return err
	}
	return tryEach(ctx, a, names, func(name string) error {
		id, err := a.findID(ctx, r, name)
		if err != nil {
			return err
		}
		req, err := r.Deny(ctx, id, reason)
		if err != nil {
			return err
		}
		return a.printRequest(req)
	})
}
