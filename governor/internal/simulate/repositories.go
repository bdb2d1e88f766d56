package simulate

import (
	"os"

	"github.com/filegov/filegov/governor/internal/find"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/text/words"
)

// repositories counts what a plan's selectors take out of git repositories that
// lie below where they search. Whoever sorts the documents in Downloads does not
// mean the README of a project that was unpacked there.
type repositories struct {
	isTop    map[string]bool // of each directory that was looked at
	affected map[string]bool
	taken    int
	hasDirs  bool
	// example is the first path that is taken, and exampleTop its repository.
	example, exampleTop string
}

// note counts op, which a selector gave for match, if it takes that out of a repository.
func (r *repositories) note(op model.Op, match find.Match) {
	if op.Kind != model.OpMove && op.Kind != model.OpDelete {
		return
	}
	top := r.around(match)
	if top == "" || op.Kind == model.OpMove && paths.Within(top, op.To) {
		return
	}
	if r.taken == 0 {
		r.example = match.Path
		r.exampleTop = top
		r.affected = map[string]bool{}
	}
	r.taken++
	r.affected[top] = true
	r.hasDirs = r.hasDirs || match.Mode.IsDir()
}

// around returns the innermost repository that holds match and lies below its search, or "".
func (r *repositories) around(match find.Match) string {
	if r.isTop == nil {
		r.isTop = map[string]bool{}
	}
	for dir := range paths.Ancestors(match.Path) {
		if len(dir) <= len(match.Under) {
			break
		}
		isTop, known := r.isTop[dir]
		if !known {
			_, err := os.Lstat(paths.Join(dir, ".git")) // a file, in a submodule or a linked work tree
			isTop = err == nil
			r.isTop[dir] = isTop
		}
		if isTop {
			return dir
		}
	}
	return ""
}

func (s *Simulation) warnOfRepositories() {
	r := &s.repositories
	if r.taken == 0 {
		return
	}
	noun := "file"
	if r.hasDirs {
		noun = "path"
	}
	where := "a git repository"
	if len(r.affected) > 1 {
		where = words.Number(len(r.affected)) + " git repositories"
	}
	s.warn("in_repository", `the plan takes %s out of %s, such as %q; to leave that repository alone, approve with --skip %q, or select with a narrower "under" or "glob"`,
		words.Count(r.taken, noun), where, r.example, r.exampleTop)
}
