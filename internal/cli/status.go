package cli

import (
	"context"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/config"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/inbox"
	"github.com/filegov/filegov/internal/text/view"
)

func newStatusCommand(a *app) *cobra.Command {
	var wait string
	cmd := &cobra.Command{
		Use:   "status ID [--wait DURATION]",
		Short: "Say where a request stands, or wait for its outcome",
		Long: `Say where a request stands, or wait for its outcome.

With --wait the exit status is the outcome: 0 approved, 1 failed, 3 denied,
4 cancelled, expired or stale, 6 still pending.`,
		Example:           "  files status P-3f9a\n  files status P-3f9a --wait 10m && echo approved",
		Args:              arguments(1, 1),
		ValidArgsFunction: a.completeIDs(),
		RunE: func(cmd *cobra.Command, args []string) error {
			if !cmd.Flags().Changed("wait") {
				return runStatus(cmd.Context(), a, args[0])
			}
			timeout, err := config.ParseDuration(wait)
			if err != nil {
				return failure.Invalid("give a duration such as 30s or 10m", "--wait: %v", err)
			}
			return runWait(cmd.Context(), a, args[0], timeout)
		},
	}
	cmd.Flags().StringVar(&wait, "wait", "", "wait up to `DURATION` for a decision, such as 30s or 10m")
	return cmd
}

func runStatus(ctx context.Context, a *app, name string) error {
	w, id, err := a.watch(ctx, name)
	if err != nil {
		return err
	}
	req, err := checkedStatus(ctx, w, id)
	if err != nil {
		return err
	}
	return a.printRequest(req)
}

// checkedStatus includes the warning that a request is stale, which a reviewer gets only from a review.
func checkedStatus(ctx context.Context, w watcher, id governor.ID) (governor.Request, error) {
	req, err := w.Status(ctx, id)
	r, isReviewer := w.(inbox.Requests)
	if err != nil || !isReviewer || req.Status != governor.StatusPending {
		return req, err
	}
	review, err := r.Review(ctx, id, governor.ReviewOptions{})
	fresh := slices.DeleteFunc(review.Warnings, func(w governor.Warning) bool { return w.Code != view.WarnStale })
	req.Warnings = slices.Insert(req.Warnings, 0, fresh...)
	return req, err
}

func runWait(ctx context.Context, a *app, name string, timeout time.Duration) error {
	w, id, err := a.watch(ctx, name)
	if err != nil {
		return err
	}
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	req, err := w.Wait(limited, id)
	if err != nil && limited.Err() != nil && ctx.Err() == nil {
		req, err = checkedStatus(ctx, w, id)
	}
	if err == nil {
		err = a.printRequest(req)
	}
	if err != nil {
		return err
	}
	switch req.Status {
	case governor.StatusExecuted, governor.StatusGranted, governor.StatusUndone:
		return nil
	case governor.StatusPending, governor.StatusRunning:
		return exitPending
	case governor.StatusDenied:
		return exitRefused
	case governor.StatusCancelled, governor.StatusExpired, governor.StatusStale:
		return exitConflict
	}
	return exitFailed
}
