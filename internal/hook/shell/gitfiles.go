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
	if !allKnown(paths) {
		paths = nil
	}
	g.refuseIfStale(false)
	another := source != "" && source != "HEAD"
	sources := slices.Clone(g.earlier.sources)
	if another && known(source) {
		sources = append(sources, source)
	}
	var lost []string
	for _, source := range sources {
		lost = append(lost, g.inTheWay(repo.onlyIn(source, paths))...)
	}
	// What was added a step ago goes if the source lacks it, and a source that
	// is not known yet may have a file of any name.
	var also []string
	if source != "" && g.earlier.added || another && (g.earlier.newRefs || !known(source)) {
		also = append(also, "--untracked-files=all")
	}
	for _, change := range repo.changes(paths, also...) {
		if change.unstaged || source != "" || g.earlier.unstaged || g.earlier.added {
			lost = append(lost, change.path)
		}
	}
	g.writeOver(lost)
	if another {
		g.earlier.checkedOut()
	}
}

// writeOver puts files of git's in the place of whatever has these names.
func (g gitCall) writeOver(names []string) {
	for _, name := range names {
		g.earlier.newIgnores = g.earlier.newIgnores || isIgnoreFile(name)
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
		g.earlier.unstaged = true
		g.earlier.untracked = true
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
	g.refuseIfStale(false)
	for _, source := range g.earlier.sources {
		g.deleteTrees(repo.onlyIn(source, paths)...)
	}
	args := []string{"ls-files", "-z", "--full-name", "--cached"}
	if g.earlier.added {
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
	newIgnores := g.ignoresChanged() || g.earlier.stashed &&
		slices.ContainsFunc(repo.changes(nil, "--untracked-files=all"), func(c gitChange) bool { return isIgnoreFile(c.path) })
	g.refuseIfStale(g.earlier.untracked || g.movedInto(repo) || newIgnores && !o.has("x"))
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
	if g.earlier.unstaged {
		for _, change := range repo.changes(o.operands) {
			if change.added {
				g.discard(change.path)
			}
		}
	}
}
