package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/inbox"
	"github.com/filegov/filegov/internal/text/escape"
)

func newDiffCommand(a *app) *cobra.Command {
	var stat, reveal bool
	cmd := &cobra.Command{
		Use:   "diff [ID | TOKEN | --run RUN] [--stat]",
		Short: "Show the net change that a run or a request has made",
		Long: `Show the net change that a run or a request has made, as a unified diff.

With no argument it shows the latest run in this directory's root. The content
of a protected file is never shown, and values that look like secrets are masked.`,
		Example:           "  files diff\n  files diff --stat --run 3f9a\n  files diff U-81c2",
		Args:              arguments(0, 1),
		PreRunE:           rejectEmptyFlags,
		ValidArgsFunction: a.completeIDs(),
		RunE:              func(cmd *cobra.Command, args []string) error { return runDiff(cmd.Context(), a, args, stat, reveal) },
	}
	cmd.Flags().BoolVar(&stat, "stat", false, "list the files and count their lines")
	cmd.Flags().BoolVar(&reveal, "reveal", false, "do not mask values that look like secrets")
	return cmd
}

func runDiff(ctx context.Context, a *app, args []string, stat, reveal bool) error {
	if len(args) > 0 && a.scope.Run != "" {
		return failure.Invalid("give one or the other", "--run and a request conflict")
	}
	r, err := a.reviewer()
	if err != nil {
		return err
	}
	opts := governor.DiffOptions{Agent: a.scope.Agent, Reveal: reveal}
	switch {
	case len(args) > 0:
		opts.ID, _, err = r.Find(ctx, args[0])
		if errors.Is(err, governor.ErrInvalid) && looksLikePath(args[0]) {
			return failure.Invalid("to list the requests that changed that path: files log "+escape.Shell(args[0]), "%q is not an id or a token", args[0])
		}
	case a.scope.Run != "":
		opts.Run = a.scope.Run
	default:
		opts.InRootOf, err = workingDir()
	}
	if err != nil {
		return err
	}
	runs, err := inbox.RunsOf(r)
	if err != nil {
		return err
	}
	changes, err := runs.Diff(ctx, opts)
	if errors.Is(err, governor.ErrNotFound) && opts.Run != "" {
		if opts.Run, err = completeRun(ctx, runs, opts.Run, err); err == nil {
			changes, err = runs.Diff(ctx, opts)
		}
	}
	if err != nil {
		return err
	}
	if a.json {
		if stat {
			dropLines(changes.Files)
		}
		return a.out.JSON(changes)
	}
	if stat {
		a.out.DiffStat(changes)
	} else {
		a.out.UnifiedDiff(changes)
	}
	isPurged := func(w governor.Warning) bool { return w.Code == "purged" }
	if len(changes.Files) == 0 && !slices.ContainsFunc(changes.Warnings, isPurged) {
		a.remark("no file differs")
	}
	for _, w := range changes.Warnings {
		a.remark("warning: %s", w.Message)
	}
	return nil
}

func dropLines(files []governor.FileChange) {
	for i := range files {
		files[i].Text = ""
		files[i].Patch = nil
	}
}
