package cli

import (
	"github.com/spf13/cobra"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/cli/render"
	"github.com/filegov/filegov/internal/config"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/text/escape"
)

func newRootsCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "roots",
		Short:   "List the roots, or remove one",
		Example: "  files roots\n  files roots remove ~/Downloads",
		Args:    arguments(0, 0),
		RunE:    func(*cobra.Command, []string) error { return runRoots(a) },
	}
	cmd.AddCommand(&cobra.Command{
		Use:   "remove DIR",
		Short: "Forget a saved root",
		Long: `Forget a saved root. Its files stay as they are, and its pending requests can no
longer be approved.`,
		Example:           "  files roots remove ~/Downloads",
		Args:              arguments(1, 1),
		ValidArgsFunction: completeDirs,
		RunE:              func(_ *cobra.Command, args []string) error { return runRootsRemove(a, args[0]) },
	})
	return cmd
}

// Neither opens the governor, so that a saved root which it refuses can be seen and removed.
func runRoots(a *app) error {
	opts, err := a.options()
	if err != nil {
		return err
	} else if a.json {
		return render.JSONList(a.out, opts.Roots)
	}
	for _, root := range opts.Roots {
		a.out.Linef("%s", escape.Line(root))
	}
	if len(opts.Roots) == 0 {
		a.remark("there are no roots, so nothing is reachable")
	}
	a.suggest("add one", "files init DIR")
	return nil
}

func runRootsRemove(a *app, dir string) error {
	dir, err := absolutePath(dir)
	if err != nil {
		return err
	}
	file, err := configFile()
	if err != nil {
		return err
	}
	switch removed, err := config.RemoveRoot(file, dir); {
	case err != nil:
		return err
	case !removed:
		return failure.New(governor.CodeMissing, "`files roots` lists them", "%q is not a saved root", dir)
	case a.json:
		return a.out.JSON(map[string]string{"removed": dir})
	}
	a.out.Linef("removed the root %s; its files are untouched", escape.Line(dir))
	a.out.Next("add it again", "files init "+escape.Shell(dir))
	return nil
}
