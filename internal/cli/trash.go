package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/cli/render"
	"github.com/filegov/filegov/internal/text/words"
)

func newTrashCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "trash",
		Short:   "List what is kept for undo, or purge it",
		Long:    "List what is kept for undo: where it came from, its size and its age.",
		Example: "  files trash\n  files trash purge",
		Args:    arguments(0, 0),
		RunE:    func(cmd *cobra.Command, _ []string) error { return runTrash(cmd.Context(), a) },
	}
	cmd.AddCommand(newPurgeCommand(a))
	return cmd
}

func (a *app) selectedTrash(kept []governor.Trashed) []governor.Trashed {
	return slices.DeleteFunc(kept, func(t governor.Trashed) bool { return !a.selects(t.Scope) })
}

func runTrash(ctx context.Context, a *app) error {
	g, err := a.open()
	if err != nil {
		return err
	}
	kept, err := g.Reviewer(a.principal()).Trash(ctx)
	kept = a.selectedTrash(kept)
	switch {
	case err != nil:
		return err
	case a.json:
		return render.JSONList(a.out, kept)
	case len(kept) == 0:
		a.remark("the trash is empty")
		a.remarkOnCheckpoints(g)
		a.suggest("see what was done", "files log")
		return nil
	}
	a.out.Trash(kept)
	a.remark("in all: %s", render.TrashTotal(kept))
	a.remarkOnCheckpoints(g)
	switch sound := slices.DeleteFunc(slices.Clone(kept), func(t governor.Trashed) bool { return t.Problem != "" }); len(sound) {
	case len(kept):
		a.suggest("bring something back", "files undo TOKEN")
	case 0:
		a.suggest("see how to mend it", "files doctor")
		return nil
	default:
		a.suggest("see how to mend a problem", "files doctor")
		a.suggest("bring back one that has none", "files undo TOKEN")
	}
	if slices.ContainsFunc(kept, func(t governor.Trashed) bool { return len(t.Items) > 0 }) {
		a.suggest("free the space", "files trash purge --all")
	}
	return nil
}

func (a *app) remarkOnCheckpoints(g *governor.Governor) {
	switch usage, err := g.CheckpointUsage(); {
	case err != nil:
		a.remark("the checkpoints cannot be measured: %v", err)
	case usage.Present+usage.Earlier > 0:
		a.remark("checkpoints: %s of present files and %s of earlier versions", words.Size(usage.Present), words.Size(usage.Earlier))
	}
}
