package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/cli/render"
	"github.com/filegov/filegov/internal/text/view"
)

func newApprovalsCommand(a *app) *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:        "approvals [--all]",
		Short:      "List the requests that wait for a decision",
		Long:       "List the requests that wait for a decision, oldest first. On a terminal, ! marks\none that has warnings.",
		Example:    "  files approvals\n  files approvals --all --agent claude --json",
		SuggestFor: []string{"list", "ls", "pending"},
		Args:       arguments(0, 0),
		RunE:       func(cmd *cobra.Command, _ []string) error { return runApprovals(cmd.Context(), a, all) },
	}
	cmd.Flags().BoolVar(&all, "all", false, "list decided requests too")
	return cmd
}

func runApprovals(ctx context.Context, a *app, all bool) error {
	r, err := a.reviewer()
	if err != nil {
		return err
	}
	var statuses []governor.Status
	if !all {
		statuses = append(statuses, governor.StatusPending)
	}
	requests, err := a.list(ctx, r, statuses...)
	if err != nil {
		return err
	}
	if a.json {
		return render.JSONList(a.out, requests)
	}
	a.out.Requests(requests)
	for _, req := range requests {
		if view.IsStale(req) && !a.out.IsTerminal() { // on a terminal, the table says so
			a.remark("%s is stale: its files have changed", req.ID)
		}
	}
	switch {
	case slices.ContainsFunc(requests, func(req governor.Request) bool { return req.Status == governor.StatusPending }):
		a.suggest("go through them", "files review")
	case len(requests) > 0:
		a.suggest("look at one", "files show ID")
	case all:
		a.remark("there are no requests")
		a.suggest("make one", "files request delete PATH")
	default:
		a.remark("nothing is waiting")
		a.suggest("see past requests", "files approvals --all")
	}
	return nil
}
