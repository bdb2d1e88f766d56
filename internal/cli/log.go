package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/cli/render"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/text/words"
)

func newLogCommand(a *app) *cobra.Command {
	var verify bool
	var limit uint16
	var feed feedFlags
	cmd := &cobra.Command{
		Use:   "log [PATH] [--since WHEN] [--follow] [--verify]",
		Short: "Show the audit log, or the history of one path",
		Long: `Show every request, refusal, decision, undo and purge, oldest first.

With PATH, show those that touched it, or something above or below it. With
--follow it goes on printing records as they are written, and --json then gives
one record a line.`,
		Example:    "  files log -n 20\n  files log notes.txt\n  files log --since 2h --follow\n  files log --verify",
		SuggestFor: []string{"history", "audit"},
		Args:       arguments(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if !verify {
				return runLog(cmd.Context(), a, args, int(limit), feed)
			} else if len(args) > 0 || limit > 0 || feed != (feedFlags{}) {
				return failure.Invalid("run `files log --verify` on its own", "--verify checks the whole log")
			}
			return runVerifyLog(cmd.Context(), a)
		},
	}
	cmd.Flags().BoolVar(&verify, "verify", false, "check that no record was edited, removed or reordered")
	cmd.Flags().Uint16VarP(&limit, "limit", "n", 0, "show only the latest `COUNT` records")
	cmd.Flags().StringVar(&feed.since, "since", "", "start at `WHEN`: after a record's seq, an age such as 2h, or a date")
	cmd.Flags().BoolVarP(&feed.follow, "follow", "f", false, "wait for new records, until interrupted")
	return cmd
}

func runLog(ctx context.Context, a *app, paths []string, limit int, feed feedFlags) (err error) {
	opts := governor.LogOptions{Agent: a.scope.Agent, Run: a.scope.Run, Limit: limit}
	if len(paths) > 0 {
		if opts.Path, err = typedPath(paths[0]); err != nil {
			return err
		}
	}
	if feed != (feedFlags{}) {
		return runLogFeed(ctx, a, opts, feed)
	}
	r, err := a.reviewer()
	if err != nil {
		return err
	}
	entries, err := r.Log(ctx, opts)
	switch {
	case err != nil:
		return err
	case a.json:
		return render.JSONList(a.out, entries)
	case len(entries) == 0:
		a.remark("there are no such records")
		a.suggest("see what is waiting", "files approvals")
		return nil
	}
	a.out.Log(entries)
	a.suggest("look at a request", "files show ID")
	return nil
}

func runVerifyLog(ctx context.Context, a *app) error {
	r, err := a.localReviewer()
	if err != nil {
		return err
	}
	records, err := r.VerifyLog(ctx)
	if err != nil {
		return err
	} else if a.json {
		return a.out.JSON(struct {
			OK      bool `json:"ok"`
			Records int  `json:"records"`
		}{true, records})
	}
	a.out.Linef("the audit log is intact: %s", words.Count(records, "record"))
	a.out.Next("read it", "files log")
	return nil
}
