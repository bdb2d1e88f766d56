package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/config"
	"github.com/filegov/filegov/internal/text/escape"
)

func newInitCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "init [DIR…]",
		Short: "Save directories as roots, in which agents may request changes",
		Long: `Save directories as roots, in which agents may request changes.

DIR is the current directory if none is given. Nothing is written inside it: the
list is kept in your config file, which is created if need be.`,
		Example:           "  files init\n  files init ~/Downloads ~/src/shop",
		ValidArgsFunction: completeDirs,
		RunE:              func(_ *cobra.Command, args []string) error { return runInit(a, slices.Concat(args, a.roots)) },
	}
}

func runInit(a *app, dirs []string) error {
	if len(dirs) == 0 {
		dirs = []string{"."}
	}
	dirs, err := absolutePaths(dirs)
	if err != nil {
		return err
	}
	opts, err := governor.LoadOptions()
	if err != nil {
		return err
	}
	opts.Roots = dirs
	if _, err := governor.Open(opts); err != nil {
		return err
	}
	file, err := configFile()
	if err != nil {
		return err
	}
	added, err := config.AddRoots(file, dirs...)
	if err != nil {
		return err
	}
	if a.json {
		return a.out.JSON(struct {
			Config string   `json:"config"`
			Roots  []string `json:"roots"`
			Added  []string `json:"added"`
		}{file, append(append([]string{}, opts.SavedRoots...), added...), append([]string{}, added...)})
	}
	for _, dir := range dirs {
		if slices.Contains(added, dir) {
			a.out.Linef("added the root %s", escape.Line(dir))
		} else {
			a.out.Linef("%s is a root already", escape.Line(dir))
		}
	}
	a.out.Linef("the config is %s", escape.Line(file))
	a.out.Next("put an agent behind it", "files connect HOST --relaxed")
	a.out.Next("try it yourself", "files request delete PATH")
	return nil
}
