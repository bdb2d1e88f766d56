package cli

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/cli/render"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/inbox"
	"github.com/filegov/filegov/internal/text/escape"
)

func newRunsCommand(a *app) *cobra.Command {
	var all bool
	var limit uint16
	cmd := &cobra.Command{
		Use:   "runs [--all]",
		Short: "List what each run of an agent has changed",
		Long: `List the runs that have changed something in this directory's root, oldest first.

A run is one session of an agent's host, or the requests that share a --run.
It takes a checkpoint first, so a call that is still open is included.`,
		Example:    "  files runs\n  files runs --all --agent claude",
		SuggestFor: []string{"sessions"},
		Args:       arguments(0, 0),
		PreRunE:    rejectEmptyFlags,
		RunE:       func(cmd *cobra.Command, _ []string) error { return runRuns(cmd.Context(), a, all, int(limit)) },
	}
	cmd.Flags().BoolVar(&all, "all", false, "list the runs of every root")
	cmd.Flags().Uint16VarP(&limit, "limit", "n", 0, "show only the latest `COUNT` runs")
	return cmd
}

func runRuns(ctx context.Context, a *app, all bool, limit int) (err error) {
	opts := governor.RunsOptions{Agent: a.scope.Agent}
	if a.scope.Run == "" {
		opts.Limit = limit
	}
	if !all {
		if opts.InRootOf, err = workingDir(); err != nil {
			return err
		}
	}
	r, err := a.runs()
	if err != nil {
		return err
	}
	runs, err := r.Runs(ctx, opts)
	runs = slices.DeleteFunc(runs, func(run governor.Run) bool { return !strings.HasPrefix(run.Run, a.scope.Run) })
	switch {
	case err != nil:
		return err
	case a.json:
		return render.JSONList(a.out, runs)
	case len(runs) == 0 && all:
		a.remark("no run has changed anything")
		return nil
	case len(runs) == 0:
		a.remark("no run has changed anything here")
		a.suggest("see every root", "files runs --all")
		return nil
	}
	a.out.Runs(runs)
	latest := runs[len(runs)-1]
	name := escape.Shell(latest.Run)
	if latest.Undone == latest.Requests {
		a.suggest("see what the latest did", "files log --run "+name)
		return nil
	}
	a.suggest("see the latest", "files diff --run "+name)
	a.suggest("take it back", "files undo --run "+name)
	return nil
}

// completeRun returns the one run whose name starts with prefix. If there is none, it returns notFound.
func completeRun(ctx context.Context, r inbox.Runs, prefix string, notFound error) (string, error) {
	const shortest = 4
	if utf8.RuneCountInString(prefix) < shortest {
		return "", notFound
	}
	runs, err := r.Runs(ctx, governor.RunsOptions{})
	if err != nil {
		return "", err
	}
	var names []string
	for _, run := range runs {
		if strings.HasPrefix(run.Run, prefix) && !slices.Contains(names, run.Run) {
			names = append(names, run.Run)
		}
	}
	switch len(names) {
	case 0:
		return "", notFound
	case 1:
		return names[0], nil
	}
	return "", failure.Invalid("give more of its name", "%q is ambiguous: it starts %s", prefix, strings.Join(names, ", "))
}
