package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/cli/render"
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
	r, err := a.localReviewer()
	if err != nil {
		return err
	}
	kept, err := r.Trash(ctx)
	kept = a.selectedTrash(kept)
	switch {
	case err != nil:
		return err
	case a.json:
		return render.JSONList(a.out, kept)
	case len(kept) == 0:
		a.remark("the trash is empty")
		a.suggest("see what was done", "files log")
		return nil
	}
	a.out.Trash(kept)
	a.remark("in all: %s", render.TrashTotal(kept))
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
