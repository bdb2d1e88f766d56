package connect

import (
	"path/filepath"

	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/disk/worktree"
	"github.com/filegov/filegov/internal/hook/host"
)

// GuardsStartIn reports whether h, started in dir, finds a hook of ours: that
// of a project above it, or one that was connected in dir itself.
func GuardsStartIn(h host.Host, dir string) bool {
	if h.Settings.FormerHookFile != "" && hasHook(h, filepath.Join(dir, h.Settings.FormerHookFile)) {
		return true
	}
	for _, place := range searched(h, dir) {
		if hasHook(h, filepath.Join(place, h.Settings.HookFile)) {
			return true
		}
	}
	return false
}

func hasHook(h host.Host, path string) bool {
	hooks, _ := readHooks(h, path) // a file that cannot be read has none
	return len(hooks) > 0
}

// searched returns the directories in which h looks for its HookFile when it starts in dir.
func searched(h host.Host, dir string) []string {
	top := worktree.Top(dir)
	if top == "" {
		return []string{dir}
	}
	var places []string
	switch h.Settings.Search {
	case host.SearchStart:
		places = []string{dir}
	case host.SearchTop:
		places = []string{top}
	case host.SearchStartAndTop:
		places = []string{dir, top}
	case host.SearchUpToTop:
		for at := dir; at != top; at = paths.Parent(at) {
			places = append(places, at)
		}
		places = append(places, top)
	}
	if common := worktree.CommonDir(top); h.Settings.FromWorktrees && filepath.Base(common) == ".git" {
		places = append(places, filepath.Dir(common))
	}
	return places
}
