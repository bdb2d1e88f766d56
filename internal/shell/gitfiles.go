package shell

import (
	"slices"
	"strconv"
	"strings"
)

// discardChanges overwrites the files whose changes git would throw away when it
// writes paths, or all, from a source: a revision, or "" for the index.
func (g gitCall) discardChanges(source string, paths []string) {
	if slices.Contains(g.args, "--recurse-submodules") {
		g.stop(submoduleRefusal())
	}
	repo := g.repository()
	if repo == nil {
		return
	}
	if !known(strings.Join(paths, "")) {
		paths = nil
	}
	// What was added a step ago goes if the source lacks it.
	untracked := source != "" && g.index == indexAdded
	var lost []string
	if source != "" && source != "HEAD" && known(source) {
		lost = repo.onlyIn(source, paths)
	}
	for _, change := range repo.changes(paths, untracked) {
		if change.unstaged || source != "" || g.index != indexUntouched {
			lost = append(lost, change.path)
		}
	}
	for _, name := range lost {
		if file, ok := g.target(name, false); ok && file.kind == directory {
			g.delete(file, true)
		} else if ok && file.exists() {
			g.replace(file)
		}
	}
}

func (g gitCall) remove() {
	o := g.getopt("cached n|dry-run r pathspec-from-file=")
	if o.has("n") {
		return
	}
	if o.has("cached") {
		g.index = max(g.index, indexReset)
		return
	}
	paths := pathspecs(o, o.operands)
	for _, name := range paths {
		g.target(name, false)
	}
	repo := g.repository()
	if repo == nil || len(paths) == 0 {
		return
	}
	args := []string{"ls-files", "-z", "--full-name", "--cached"}
	if g.index == indexAdded {
		args = append(args, "--others", "--exclude-standard")
	}
	g.deleteTrees(repo.paths(slices.Concat(args, []string{"--"}, paths)...)...)
}

func (g gitCall) clean() {
	o := g.getopt("n|dry-run f|force d x X e|exclude=")
	if o.has("n") {
		return
	}
	repo := g.repository()
	if repo == nil {
		return
	}
	args := []string{"clean", "--dry-run"}
	for _, given := range o.given {
		if given.name == "e" && known(given.value) {
			args = append(args, "--exclude="+given.value)
		} else if slices.Contains([]string{"f", "d", "x", "X"}, given.name) {
			args = append(args, "-"+given.name)
		}
	}
	for _, name := range o.operands {
		g.target(name, false)
	}
	for line := range strings.Lines(repo.query(slices.Concat(args, []string{"--"}, o.operands)...)) {
		name, ok := strings.CutPrefix(strings.TrimSuffix(line, "\n"), "Would remove ")
		if !ok {
			continue
		}
		if unquoted, err := strconv.Unquote(name); err == nil && name[0] == '"' {
			name = unquoted
		}
		g.deleteTrees(repo.dir + "/" + strings.TrimSuffix(name, "/"))
	}
	// An earlier reset can turn a newly added file into an untracked one.
	if g.index != indexUntouched {
		for _, change := range repo.changes(o.operands, false) {
			if change.added {
				g.discard(change.path)
			}
		}
	}
}
