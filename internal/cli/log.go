package cli

import (
	"context"
	"strings"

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
	var find string
	cmd := &cobra.Command{
		Use:   "log [PATH] [--find TEXT] [--since WHEN] [--follow] [--verify]",
		Short: "Show the audit log, or the history of one path",
		Long: `Show every request, refusal, decision, undo and purge, oldest first. A terminal
gets one line for each change; a pipe and --json get every record.

With PATH, show those that touched it, or something above or below it. With
--follow it goes on printing records as they are written, and --json then gives
one record a line.`,
		Example:    "  files log -n 20\n  files log notes.txt\n  files log --find invoice\n  files log --since 2h --follow\n  files log --verify",
		SuggestFor: []string{"history", "audit"},
		Args:       arguments(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case cmd.Flags().Changed("find") && strings.TrimSpace(find) == "":
				return failure.Invalid("give it part of a name, or leave it out", "--find is empty")
			case find != "" && feed != (feedFlags{}):
				return failure.Invalid("pipe the log through grep instead", "--find cannot be used with --since or --follow")
			case !verify:
				return runLog(cmd.Context(), a, args, find, int(limit), feed)
			case len(args) > 0 || limit > 0 || find != "" || feed != (feedFlags{}):
				return failure.Invalid("run `files log --verify` on its own", "--verify checks the whole log")
			}
			return runVerifyLog(cmd.Context(), a)
		},
	}
	cmd.Flags().BoolVar(&verify, "verify", false, "check that no record was edited, removed or reordered")
	cmd.Flags().Uint16VarP(&limit, "limit", "n", 0, "show only the latest `COUNT` records")
	cmd.Flags().StringVar(&find, "find", "", "show only what has `TEXT` in a path, agent's reason or command, in any case")
	cmd.Flags().StringVar(&feed.since, "since", "", "start at `WHEN`: after a record's seq, an age such as 2h, or a date")
	cmd.Flags().BoolVarP(&feed.follow, "follow", "f", false, "wait for new records, until interrupted")
	return cmd
}

func runLog(ctx context.Context, a *app, paths []string, find string, limit int, feed feedFlags) (err error) {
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
	forPerson := a.out.IsTerminal() && !a.json
	if find != "" {
		opts.Limit = 0
	} else if forPerson {
		opts.Limit *= recordsPerChange
	}
	entries, err := r.Log(ctx, opts)
	if err == nil && find != "" {
		entries, err = keepFound(ctx, r, entries, find)
	}
	if forPerson {
		entries = changesOf(entries)
	}
	if limit > 0 {
		entries = entries[max(0, len(entries)-limit):]
	}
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
	if forPerson {
		changes, err := describeChanges(ctx, r, entries, opts.Path, find)
		if err != nil {
			return err
		}
		a.out.LogChanges(changes)
	} else {
		a.out.Log(entries)
	}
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
	}
	if a.json {
		return a.out.JSON(struct {
			OK      bool `json:"ok"`
			Records int  `json:"records"`
		}{true, records})
	}
	a.out.Linef("the audit log is intact: %s", words.Count(records, "record"))
	a.out.Next("read it", "files log")
	return nil
}
