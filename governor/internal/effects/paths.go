package effects

import (
	"path/filepath"
	"slices"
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
	var taken paths.Set
	through := map[string]string{} // from a link to the file that was written
	for _, e := range req.Ops {
		if e.Type == "dir" {
			taken.Add(e.Path)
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
		touches := func(e model.Effect) bool { return Touches(e, path) }
		if target := through[path]; target != "" && !slices.ContainsFunc(req.Ops, touches) {
			path = target
		}
		actual = append(actual, path)
	}
	return actual, nil
}
