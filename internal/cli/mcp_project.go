package cli

import (
	"os"
	"slices"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/disk/worktree"
	"github.com/filegov/filegov/internal/server/sandbox"
)

// projectDir returns the root that a host started this server for, or "" if that
// is not known. A tool's relative paths start there.
//
// That is the one --root, or else the saved root that holds the working
// directory. A host that works in a linked worktree finds the project's entry
// for the server, and then means the worktree.
func (a *app) projectDir() string {
	settings, _ := governor.LoadOptions() // a mistake in the config is reported by each call
	saved := paths.RealAll(settings.SavedRoots)
	candidates := saved
	dir := ""
	if len(a.roots) > 0 {
		roots, err := absolutePaths(a.roots)
		if err != nil || len(roots) > 1 {
			return ""
		}
		dir = paths.Real(roots[0])
		candidates = worktree.Linked(dir)
	}
	here, _ := os.Getwd() // without one, no candidate holds it
	// A directory is named only if the governor is sure to know it by that path. Inside
	// the sandbox, paths are the same as outside. Elsewhere the governor may be a server
	// with other paths, so the choice is left to it unless there are several saved roots.
	known := func(dir string) bool { return sandbox.Inside() || len(saved) > 1 && slices.Contains(saved, dir) }
	innermost := ""
	for _, candidate := range candidates {
		if here != "" && known(candidate) && paths.Within(candidate, paths.Real(here)) && len(candidate) > len(innermost) {
			innermost = candidate
		}
	}
	if innermost == "" && known(dir) {
		return dir
	}
	return innermost
}
