package config

import (
	"slices"
	"strings"

	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/disk/pattern"
	"github.com/filegov/filegov/internal/disk/worktree"
)

// Worktrees returns the linked git worktrees of a project that has a connected
// host. Those of any other root are not the agent's to reach.
func (h Home) Worktrees(project string) []string {
	trees := worktree.Linked(project)
	if len(trees) == 0 {
		return nil
	}
	if connections, err := h.Connections(paths.Real(project)); err == nil && len(connections) == 0 {
		return nil
	}
	return trees
}

// WithWorktrees returns the config with the [Home.Worktrees] of each root governed
// as that root is: each is a root, is checkpointed if the root is, and has its
// own copy of every pattern that names the root in full. A worktree that is a
// saved root keeps to what the config says of it.
func (f File) WithWorktrees(home Home) File {
	for _, root := range f.Roots {
		for _, tree := range home.Worktrees(root) {
			if !slices.Contains(f.Roots, tree) {
				f = f.withWorktree(root, tree)
			}
		}
	}
	return f
}

func (f File) withWorktree(root, tree string) File {
	prefix := pattern.Quote(root) + "/"
	extended := func(patterns []string) []string {
		for _, p := range patterns {
			absolute, _ := paths.ExpandHome(p) // a pattern that this fails for is reported when it is compiled
			if below, ok := strings.CutPrefix(absolute, prefix); ok {
				patterns = append(slices.Clip(patterns), pattern.Quote(tree)+"/"+below)
			}
		}
		return patterns
	}
	f.Roots = append(slices.Clip(f.Roots), tree)
	if slices.Contains(f.Checkpoint, root) {
		f.Checkpoint = append(slices.Clip(f.Checkpoint), tree)
	}
	f.Protect = extended(f.Protect)
	f.Unprotect = extended(f.Unprotect)
	f.Scratch = extended(f.Scratch)
	f.Rules = slices.Clone(f.Rules)
	for i := range f.Rules {
		f.Rules[i].Paths = extended(f.Rules[i].Paths)
	}
	return f
}
