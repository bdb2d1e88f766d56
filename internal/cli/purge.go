package cli

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/cli/render"
	"github.com/filegov/filegov/internal/config"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/text/words"
)

func newPurgeCommand(a *app) *cobra.Command {
	var all, yes bool
	cmd := &cobra.Command{
		Use:   "purge [--all | TOKEN…] [--yes]",
		Short: "Free space for good; what is purged cannot be undone",
		Long: `Free space for good; what is purged cannot be undone.

On its own it removes what is older than "keep" in the config, which is 30 days
by default. A clock can be wrong, so what dates from before the last restart
goes only once two purges, a day apart, have found it old enough.

With --all or tokens it lists what would go, and asks first. --all leaves the
requests that take no space, such as moves, so those can still be undone.`,
		Example:           "  files trash purge\n  files trash purge U-81c2\n  files trash purge --all --yes",
		PreRunE:           rejectEmptyFlags,
		ValidArgsFunction: a.completeTokens(governor.StatusExecuted, governor.StatusUndone),
		RunE:              func(cmd *cobra.Command, names []string) error { return runPurge(cmd.Context(), a, names, all, yes) },
	}
	cmd.Flags().BoolVar(&all, "all", false, "purge all that takes space, whatever its age")
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	return cmd
}

func runPurge(ctx context.Context, a *app, names []string, all, yes bool) error {
	if all && len(names) > 0 {
		return failure.Invalid("give one or the other", "--all and tokens conflict")
	}
	r, err := a.localReviewer()
	if err != nil {
		return err
	}
	opts := governor.PurgeOptions{All: all}
	for _, name := range names {
		id, token, err := a.find(ctx, r, name)
		if err != nil {
			return err
		}
		if token == "" {
			return failure.New(governor.CodeNotFound, "`files trash` lists what is kept", "request %s has not run, so the trash keeps nothing for it", id)
		}
		opts.Tokens = append(opts.Tokens, token)
	}
	if ask := !yes && (all || len(names) > 0); ask || a.narrowed() {
		if opts.Tokens, err = confirmedTokens(ctx, a, r, opts, ask); err != nil {
			return err
		}
		if len(opts.Tokens) == 0 {
			return printPurged(a, nil)
		}
		opts.All = false
	}
	purged, err := r.Purge(ctx, opts)
	if err == nil || len(purged) > 0 {
		if err := printPurged(a, purged); err != nil {
			return err
		}
	}
	if err == nil && !all && len(names) == 0 && !a.json {
		remarkOnUnconfirmed(ctx, a, r)
	}
	return err
}

// remarkOnUnconfirmed explains why a purge by age has left what looks old enough.
func remarkOnUnconfirmed(ctx context.Context, a *app, r *governor.Reviewer) {
	opts, optsErr := a.options()
	kept, err := r.Trash(ctx)
	if optsErr != nil || err != nil || opts.Keep == governor.KeepForever {
		return
	}
	old := slices.DeleteFunc(a.selectedTrash(kept), func(t governor.Trashed) bool {
		return t.Problem != "" || time.Since(t.TrashedAt) < cmp.Or(opts.Keep, config.DefaultKeep)
	})
	if len(old) > 0 {
		a.remark("kept %s, old enough by the date alone; if the clock is right, a later purge will confirm that, or name the tokens now", render.TrashTotal(old))
	}
}

// confirmedTokens fixes the set to purge, so that what reaches the trash during the question stays.
func confirmedTokens(ctx context.Context, a *app, r *governor.Reviewer, opts governor.PurgeOptions, ask bool) (tokens []governor.Token, err error) {
	opts.DryRun = true
	chosen, err := r.Purge(ctx, opts)
	chosen = a.selectedTrash(chosen)
	if err == nil && ask && len(chosen) > 0 {
		err = a.confirm(ctx, "purge "+render.TrashTotal(chosen)+" for good?", func(p *render.Printer) { p.Trash(chosen) })
	}
	for _, t := range chosen {
		tokens = append(tokens, t.UndoToken)
	}
	return tokens, err
}

func printPurged(a *app, purged []governor.Trashed) error {
	if a.json {
		return render.JSONList(a.out, purged)
	}
	for _, t := range purged {
		a.out.Linef("purged %s (%s)", t.UndoToken, words.Amount(t.Files, t.Bytes))
	}
	if len(purged) == 0 {
		a.out.Linef("nothing was due to be purged")
	} else {
		a.out.Linef("freed %s", render.TrashTotal(purged))
	}
	a.out.Next("see what is still kept", "files trash")
	return nil
}
