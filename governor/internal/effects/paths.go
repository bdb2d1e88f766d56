package effects

import (
	"path/filepath"
	"strings"

	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/failure"
)

// RealEntries resolves the paths that a reviewer names, to compare them with a request's.
func RealEntries(paths []string) ([]string, error) { return EntriesBefore(model.Request{}, paths) }

// EntriesBefore is RealEntries for the time before req ran. Where it took a directory
// away, a link that has that name now is not followed, and a link that it wrote through is.
func EntriesBefore(req model.Request, named []string) (actual []string, err error) {
	if len(named) == 0 {
		return nil, nil
	}
	taken := PathSet{}
	through := map[string]string{} // from a link to the file that was written
	for _, e := range req.Ops {
		if e.Type == "dir" {
			taken[e.Path] = true
		}
		if e.Via != "" {
			through[e.Via] = e.Path
		}
	}
	known := paths.Resolver{}
	var entry func(path string) string
	entry = func(path string) string {
		dir, name := paths.Split(strings.TrimRight(path, "/"))
		if name == "" {
			return "/"
		}
		dir = entry(dir)
		if !taken.Covers(dir) {
			dir = known.Of(dir)
		}
		return filepath.Join(dir, name)
	}
	for _, path := range named {
		if !filepath.IsAbs(path) {
			return nil, failure.New(model.CodeInvalid, "give the full path", "%q is not absolute", path)
		}
		path = entry(path)
		if target := through[path]; target != "" && !RequestTouches(req, path) {
			path = target
		}
		actual = append(actual, path)
	}
	return actual, nil
}

// A PathSet holds paths (true) and the directories above them (false).
type PathSet map[string]bool

// NewPathSet returns the paths that effects change.
func NewPathSet(effects []model.Effect) PathSet {
	set := PathSet{}
	for _, e := range effects {
		for _, path := range ChangedPaths(e) {
			set.Add(path)
		}
	}
	return set
}

// Add makes path a member.
func (set PathSet) Add(path string) {
	for dir := range paths.Ancestors(path) {
		if _, ok := set[dir]; !ok {
			set[dir] = false
		}
	}
	set[path] = true
}

// Overlaps reports whether path is in the set, or above or below a member.
func (set PathSet) Overlaps(path string) bool {
	_, found := set[path]
	return found && path != "" || set.Covers(path)
}

// Covers reports whether path is in the set or below a member.
func (set PathSet) Covers(path string) bool {
	found := set[path] && path != ""
	for dir := range paths.Ancestors(path) {
		found = found || set[dir]
	}
	return found
}
