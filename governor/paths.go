package governor

import (
	"path/filepath"
	"strings"

	"github.com/filegov/filegov/internal/fsys"
)

func overlaps(a, b string) bool { return fsys.Within(a, b) || fsys.Within(b, a) }

func realPaths(paths []string) []string { return fsys.RealPaths{}.OfAll(paths) }

// realEntries resolves the paths that a reviewer names, to compare them with a request's.
func realEntries(paths []string) ([]string, error) { return entriesBefore(paths) }

// entriesBefore is realEntries for the time before requests ran: where they took
// a directory away, a link that has its name now is not followed.
func entriesBefore(paths []string, requests ...Request) (actual []string, err error) {
	taken := pathSet{}
	for _, req := range requests {
		for _, e := range req.Ops {
			if e.Type == "dir" {
				taken[e.Path] = true
			}
		}
	}
	known := fsys.RealPaths{}
	var entry func(path string) string
	entry = func(path string) string {
		dir, name := fsys.Split(strings.TrimRight(path, "/"))
		if name == "" {
			return "/"
		}
		if dir = entry(dir); !taken.covers(dir) {
			dir = known.Of(dir)
		}
		return filepath.Join(dir, name)
	}
	for _, path := range paths {
		if !filepath.IsAbs(path) {
			return nil, newError(CodeInvalid, "give the full path", "%q is not absolute", path)
		}
		actual = append(actual, entry(path))
	}
	return actual, nil
}

// A pathSet holds paths (true) and the directories above them (false).
type pathSet map[string]bool

func newPathSet(effects []Effect) pathSet {
	set := pathSet{}
	for _, e := range effects {
		for _, path := range []string{e.Path, e.To} {
			for dir := range fsys.Ancestors(path) {
				if _, ok := set[dir]; !ok {
					set[dir] = false
				}
			}
			set[path] = true
		}
	}
	return set
}

func (set pathSet) overlaps(path string) bool {
	_, found := set[path]
	return found && path != "" || set.covers(path)
}

// covers reports whether path is in the set or below a member.
func (set pathSet) covers(path string) bool {
	found := set[path] && path != ""
	for dir := range fsys.Ancestors(path) {
		found = found || set[dir]
	}
	return found
}
