package policy

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/filegov/filegov/confine"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/disk/safegit"
)

// Origins says where the files of one run's roots came from. Its paths are real.
type Origins interface {
	// MadeByRun reports whether all at or below path was created by the run, and changed by nobody else.
	MadeByRun(path string) bool
	// HoldsMoved reports whether something at or below path was moved there.
	HoldsMoved(path string) bool
	// Covers reports whether path is in a root that has checkpoints.
	Covers(path string) bool
}

// meetsOrigin reports whether the entry at path meets r's conditions on where
// it came from. Only checkpoints can tell, so without them none is met.
func (p *Policy) meetsOrigin(r *Rule, path confine.Path) bool {
	if !r.MadeByRun && !r.Ignored {
		return true
	}
	if p.Origins == nil || !p.Origins.Covers(path.String()) {
		return false
	}
	if r.MadeByRun && !p.Origins.MadeByRun(path.String()) {
		return false
	}
	return !r.Ignored || p.isIgnored(path) && !p.Origins.HoldsMoved(path.String())
}

// isIgnored reports whether git ignores path and all below it. Git is asked
// once for each repository, however many paths a call names.
func (p *Policy) isIgnored(path confine.Path) bool {
	top := path.Root()
	for dir := range paths.Ancestors(path.String()) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil || dir == path.Root() {
			top = dir
			break
		}
	}
	if p.ignored == nil {
		p.ignored = map[string][]string{}
	}
	if _, asked := p.ignored[top]; !asked {
		p.ignored[top] = listIgnored(top)
	}
	listed := func(name string) bool {
		_, found := slices.BinarySearch(p.ignored[top], name)
		return found
	}
	if listed(path.String()) || slices.ContainsFunc(slices.Collect(paths.Ancestors(path.String())), listed) {
		return true
	}
	// Git lists only what exists, and a delete that was observed has happened
	// already. The slash lets a pattern such as "dist/" match.
	if _, err := os.Lstat(path.String()); err == nil {
		return false
	}
	_, err := askGit(top, "check-ignore", "--quiet", "--", path.String()+"/")
	return err == nil
}

const gitTimeout = 5 * time.Second

// listIgnored returns the sorted paths of what git ignores below dir. A
// directory that holds nothing else stands for all in it. If git fails, nothing
// counts as ignored, and a person is asked as if there were no such rule.
func listIgnored(dir string) (ignored []string) {
	out, err := askGit(dir, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	if err != nil {
		return nil
	}
	for name := range strings.SplitSeq(string(out), "\x00") {
		if name != "" {
			ignored = append(ignored, filepath.Join(dir, name))
		}
	}
	slices.Sort(ignored)
	return ignored
}

func askGit(dir string, args ...string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(context.Background(), gitTimeout)
	defer cancel()
	return safegit.Command(ctx, append([]string{"-C", dir}, args...)...).Output()
}
