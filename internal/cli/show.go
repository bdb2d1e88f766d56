package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/cli/render"
)

func newShowCommand(a *app) *cobra.Command {
	var opts governor.ReviewOptions
	cmd := &cobra.Command{
		Use:   "show ID [--all] [--reveal]",
		Short: "Show what a request does: effects, diffs and warnings",
		Long: `Show what a request does: effects, diffs and warnings.

filegov works these out itself; only the reason is the agent's word. Diffs are
there while the request is pending, and once it has run until it is purged.`,
		Example:           "  files show P-3f9a\n  files show P-3f9a --all | less",
		Args:              arguments(1, 1),
		ValidArgsFunction: a.completeIDs(),
		RunE:              func(cmd *cobra.Command, args []string) error { return runShow(cmd.Context(), a, args[0], opts) },
	}
	cmd.Flags().BoolVar(&opts.All, "all", false, "list every operation and every diff in full")
	cmd.Flags().BoolVar(&opts.Reveal, "reveal", false, "do not mask values that look like secrets")
	return cmd
}

func runShow(ctx context.Context, a *app, name string, opts governor.ReviewOptions) error {
	r, err := a.reviewer()
	if err != nil {
		return err
	}
	id, err := a.findID(ctx, r, name)
	if err != nil {
		return err
	}
	review, err := r.Review(ctx, id, opts)
	if err != nil {
		return err
	}
	if a.json {
		return a.out.JSON(review)
	}
	shortened := a.out.Review(review, opts.All)
	a.out.Linef("%s", a.out.Paint(render.Faint, "fingerprint: "+review.Fingerprint))
	if shortened {
		a.out.Next("see all", "files show --all "+string(id))
	}
	if review.Status == governor.StatusPending && review.Queued == "" {
		a.out.Next("deny", "files deny "+string(id))
	}
	a.out.OutlookOfReview(review)
	return nil
}
