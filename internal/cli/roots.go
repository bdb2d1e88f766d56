package cli

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/cli/render"
	"github.com/filegov/filegov/internal/config"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/text/escape"
	"github.com/filegov/filegov/internal/text/words"
)

func newRootsCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "roots",
		Short:   "List the roots, or move or remove one",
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
	cmd.AddCommand(&cobra.Command{
		Use:   "move OLD NEW",
		Short: "Follow a root that you have moved or renamed",
		Long: `Follow a root that you have moved or renamed: its history, its waiting requests
and what the config says of it are carried to the new path. It moves no files.`,
		Example:           "  mv ~/shop ~/store && files roots move ~/shop ~/store",
		Args:              arguments(2, 2),
		ValidArgsFunction: completeDirs,
		RunE:              func(cmd *cobra.Command, args []string) error { return runRootsMove(cmd.Context(), a, args[0], args[1]) },
	})
	return cmd
}

func runRootsMove(ctx context.Context, a *app, oldDir, newDir string) error {
	from, fromErr := absolutePath(oldDir)
	to, toErr := absolutePath(newDir)
	home, homeErr := config.Locate("")
	if err := cmp.Or(fromErr, toErr, homeErr); err != nil {
		return err
	}
	to = paths.Real(to)
	g, err := a.open()
	if err != nil {
		return err
	}
	requests, err := g.MoveRoot(ctx, from, to)
	if err != nil {
		return err
	}
	// The config may spell it as it was typed, or with its links resolved.
	configured := false
	hosts := config.Connections{}
	for _, spelling := range []string{from, filepath.Join(paths.Real(filepath.Dir(from)), filepath.Base(from))} {
		if paths.Overlap(spelling, to) {
			continue
		}
		changed, err := config.MoveRoot(home.ConfigFile(), spelling, to)
		if err != nil {
			return err
		}
		configured = configured || changed
		moved, err := home.MoveConnections(spelling, to)
		if err != nil {
			return err
		}
		maps.Copy(hosts, moved)
	}
	switch {
	case requests == 0 && !configured:
		return failure.New(governor.CodeMissing, "`files doctor` names the roots that are not there", "filegov knows nothing of %q, or has followed it already", from)
	case a.json:
		return a.out.JSON(struct {
			From     string `json:"from"`
			To       string `json:"to"`
			Requests int    `json:"requests"`
		}{from, to, requests})
	}
	a.out.Linef("%s is now %s, with %s", escape.Line(from), escape.Line(to), words.Count(requests, "request"))
	for _, name := range slices.Sorted(maps.Keys(hosts)) {
		a.out.Next("update the settings of "+name, "cd "+escape.Shell(to)+" && "+connectCommand(name, hosts[name]))
	}
	a.out.Next("check the set-up", "files doctor")
	return nil
}

// runRoots and runRootsRemove do not open the governor, so that a saved root
// which it refuses can be seen and removed.
func runRoots(a *app) error {
	opts, err := a.options()
	if err != nil {
		return err
	}
	if a.json {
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
	home, err := config.Locate("")
	if err != nil {
		return err
	}
	switch removed, err := config.RemoveRoot(home.ConfigFile(), dir); {
	case err != nil:
		return err
	case !removed:
		return failure.New(governor.CodeMissing, "`files roots` lists them", "%q is not a saved root", dir)
	case a.json:
		return a.out.JSON(map[string]string{"removed": dir})
	}
	a.out.Linef("removed the root %s; its files are untouched", escape.Line(dir))
	hosts, _ := home.Connections(paths.Real(dir)) // only for advice: the root is removed either way
	for _, name := range slices.Sorted(maps.Keys(hosts)) {
		a.out.Next("disconnect "+name+", whose hook is still there", "cd "+escape.Shell(dir)+" && "+connectCommand(name, []string{"--remove"}))
	}
	a.out.Next("add it again", "files init "+escape.Shell(dir))
	return nil
}
