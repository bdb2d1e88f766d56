package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/cli/render"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/inbox"
	"github.com/filegov/filegov/internal/text/view"
	"github.com/filegov/filegov/internal/text/words"
)

type approveFlags struct {
	all, yes, skipStale bool
	fingerprint         string
	skip                []string
}

func newApproveCommand(a *app) *cobra.Command {
	var f approveFlags
	cmd := &cobra.Command{
		Use:   "approve ID… | --all",
		Short: "Run requests, and print the tokens that undo them",
		Long: `Run requests, and print the tokens that undo them.

Each runs once, whole or not at all, and only if its files are as they were when
it was made. Ctrl-C rolls it back. Four digits of an id are enough.`,
		Example: `  files approve P-3f9a
  files approve P-3f9a --skip photos/keep.jpg
  files approve --all --agent tidy`,
		PreRunE:           rejectEmptyFlags,
		ValidArgsFunction: a.completeIDs(governor.StatusPending),
		RunE:              func(cmd *cobra.Command, names []string) error { return runApprove(cmd.Context(), a, names, f) },
	}
	cmd.Flags().BoolVar(&f.all, "all", false, "list what is pending now, and approve that once confirmed")
	cmd.Flags().BoolVarP(&f.yes, "yes", "y", false, "with --all, do not ask")
	cmd.Flags().StringVar(&f.fingerprint, "fingerprint", "", "refuse unless the request has the fingerprint `HASH`")
	cmd.Flags().StringArrayVar(&f.skip, "skip", nil, "leave out the operations at or below `PATH` (repeatable)")
	cmd.Flags().BoolVar(&f.skipStale, "skip-stale", false, "leave out the operations whose files have changed, and those that depend on them")
	a.addEventsFlag(cmd)
	return cmd
}

func runApprove(ctx context.Context, a *app, names []string, f approveFlags) error {
	switch {
	case f.all && len(names) > 0:
		return failure.Invalid("give one or the other", "--all and ids conflict")
	case !f.all && len(names) == 0:
		return failure.Invalid("`files approvals` lists what is waiting", "name a request, or give --all")
	case len(names) != 1 && (f.fingerprint != "" || len(f.skip) > 0):
		return failure.Invalid("approve them one at a time", "--fingerprint and --skip need exactly one id")
	case f.all && f.skipStale:
		return failure.Invalid("name the requests, once you have seen what changed", "--all and --skip-stale conflict")
	}
	skip, err := eachPath(f.skip, typedPath)
	if err != nil {
		return err
	}
	r, err := a.reviewer()
	if err != nil {
		return err
	}
	if f.all {
		return approveAll(ctx, a, r, f.yes)
	}
	return tryEach(ctx, a, names, func(name string) error {
		id, err := a.findID(ctx, r, name)
		if err != nil {
			return err
		}
		opts := governor.ApproveOptions{Fingerprint: f.fingerprint, Skip: skip}
		if f.skipStale {
			review, err := r.Review(ctx, id, governor.ReviewOptions{})
			if err != nil {
				return err
			}
			if view.CanApprove(review) { // or else approving says why not
				opts.SkipOps = review.StaleOps
			}
		}
		return approveOne(ctx, a, r, id, opts)
	})
}

// approveAll lists once, so that a request which arrives during the question is not approved unseen.
func approveAll(ctx context.Context, a *app, r inbox.Reviewer, yes bool) error {
	requests, err := a.list(ctx, r, governor.StatusPending)
	if err != nil {
		return err
	}
	if len(requests) == 0 {
		a.remark("nothing is waiting")
		return nil
	}
	if !yes {
		question := "approve " + words.Count(len(requests), "request") + "?"
		if err := a.confirm(ctx, question, func(p *render.Printer) { p.Requests(requests) }); err != nil {
			return err
		}
	}
	return tryEach(ctx, a, requests, func(req governor.Request) error {
		return approveOne(ctx, a, r, req.ID, governor.ApproveOptions{Fingerprint: req.Fingerprint})
	})
}

func approveOne(ctx context.Context, a *app, r inbox.Reviewer, id governor.ID, opts governor.ApproveOptions) error {
	req, err := r.Approve(ctx, id, opts)
	if err != nil {
		return err
	}
	defer a.out.Flush() // the token is out before the next request starts
	return a.printRequest(req)
}
