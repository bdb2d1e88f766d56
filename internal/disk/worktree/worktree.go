// Package worktree finds git's working trees by reading git's own small files.
// It starts no process, since the hook asks before each of an agent's calls.
//
// A repository has one main worktree, which holds the directory .git, and may
// have linked ones, where .git is a file that leads to .git/worktrees/NAME.
package worktree

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/filegov/filegov/internal/disk/paths"
)

// Top returns the top of the worktree that holds dir, or "" if there is none.
func Top(dir string) string {
	for {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
		dir = filepath.Dir(dir)
	}
}

// CommonDir returns the directory of git's data that the worktree at top shares
// with the others, or "" if top is not a worktree's.
func CommonDir(top string) string {
	own := gitDir(top)
	if own == "" {
		return ""
	}
	if common := follow(own, "commondir", ""); common != "" {
		return common
	}
	return own
}

// Linked returns the real paths of the linked worktrees of the main one at top.
func Linked(top string) (trees []string) {
	records := filepath.Join(top, ".git", "worktrees")
	entries, _ := os.ReadDir(records) // most projects have none
	for _, entry := range entries {
		record := filepath.Join(records, entry.Name())
		dotGit := follow(record, "gitdir", "")
		// A record outlives a worktree that is removed by hand, and another folder may take its place.
		if tree := filepath.Dir(dotGit); dotGit != "" && gitDir(tree) == paths.Real(record) {
			trees = append(trees, tree)
		}
	}
	return trees
}

// gitDir returns the real path of a worktree's own data, or "".
func gitDir(top string) string {
	dotGit := filepath.Join(top, ".git")
	if info, err := os.Stat(dotGit); err == nil && info.IsDir() {
		return paths.Real(dotGit)
	}
	return follow(top, ".git", "gitdir: ")
}

// follow returns the real path that a file in dir names after prefix, or "".
func follow(dir, name, prefix string) string {
	file := filepath.Join(dir, name)
	// Opening a pipe would wait for a writer.
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > 8<<10 {
		return ""
	}
	content, err := os.ReadFile(file)
	target, ok := strings.CutPrefix(strings.TrimRight(string(content), "\r\n"), prefix)
	if err != nil || !ok || target == "" {
		return ""
	}
	if !filepath.IsAbs(target) {
		target = paths.Join(dir, target)
	}
	return paths.Real(target)
}
