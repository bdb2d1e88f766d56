package paths

import (
	"os"
	"path/filepath"
	"strings"
)

// A Resolver resolves the links in paths that the operator gave, as far as they
// exist, and remembers the directories on the way: a policy names a dozen paths
// in two or three places. Make one for each piece of work. It is no gate, since
// it works by name and not on open directories.
type Resolver map[string]string

// Real is Of for a single path.
func Real(path string) string { return Resolver{}.Of(path) }

// RealAll is Real for each path.
func RealAll(paths []string) []string { return Resolver{}.OfAll(paths) }

// Of returns path made absolute, with every link resolved.
func (known Resolver) Of(path string) string {
	resolved, ok := known[path]
	if ok {
		return resolved
	}
	resolved = known.OfEntry(path)
	if info, err := os.Lstat(resolved); err == nil && info.Mode()&os.ModeSymlink != 0 {
		if target, err := filepath.EvalSymlinks(resolved); err == nil {
			resolved = target
		}
	}
	known[path] = resolved
	return resolved
}

// OfEntry is Of for all but the last name, which may be a link that is meant itself.
func (known Resolver) OfEntry(path string) string {
	if !filepath.IsAbs(path) {
		wd, err := os.Getwd()
		if err != nil || !strings.HasPrefix(wd, "/") {
			return path
		}
		path = wd + "/" + path
	}
	// Not cleaned first: ".." after a link is the parent of its target.
	dir, name := Split(strings.TrimRight(path, "/"))
	if name == "" {
		return "/"
	}
	return filepath.Join(known.Of(dir), name)
}

// OfAll returns Of each path.
func (known Resolver) OfAll(paths []string) (resolved []string) {
	for _, path := range paths {
		resolved = append(resolved, known.Of(path))
	}
	return resolved
}
