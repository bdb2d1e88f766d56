package shell

import (
	"slices"
	"strings"
)

func revision(operands []string) string {
	if len(operands) == 0 {
		return "HEAD"
	}
	if operands[0] == "-" {
		return "@{-1}"
	}
	return operands[0]
}

// pathspecs returns the paths that a command is limited to.
func pathspecs(o options, paths []string) []string {
	if o.has("pathspec-from-file") {
		return []string{unknown}
	}
	return paths
}

func (g gitCall) checkout() {
	o := g.getopt("f|force b|B|orphan= p|patch pathspec-from-file= recurse-submodules")
	source, paths := "", o.operands
	switch {
	case o.dashes == 0:
	case o.has("b"):
		source = revision(paths)
		paths = nil
	case o.dashes > 0 || len(paths) > 0 && !g.mayBePath(paths[0]):
		source = revision(paths)
		paths = paths[1:]
	case len(paths) > 1 && g.isRevision(paths[0]):
		source = paths[0]
		paths = paths[1:]
	case o.has("f") && len(paths) == 1 && g.isRevision(paths[0]):
		source = revision(paths)
		paths = nil
	}
	paths = pathspecs(o, paths)
	switch {
	case len(paths) > 0:
		g.discardChanges(source, paths)
	case o.has("f", "p"):
		g.discardChanges(revision(strings.Fields(source)), nil)
	case source != "":
		g.checkOut(source, false)
	}
	// Git takes a name that is both a file's and a branch's for the branch.
	if source == "" && o.dashes < 0 && len(paths) == 1 && g.isRevision(paths[0]) {
		g.checkOut(paths[0], false)
	}
}

// mayBePath spares a query for a name that can only be a branch or a file that
// is not there to be lost.
func (g gitCall) mayBePath(name string) bool {
	if strings.ContainsAny(name, "*?[:") {
		return true
	}
	if !known(g.state.dir) && slices.Contains([]string{"-", "HEAD", "main", "master", "develop"}, name) {
		return false
	}
	file, ok := g.lookup(name, false)
	return !ok || file.exists()
}

func (g gitCall) restore() {
	o := g.getopt("S|staged W|worktree s|source= p|patch pathspec-from-file=")
	source := o.value("s")
	if o.has("S") && !o.has("W") {
		g.earlier.unstage(source)
		return
	}
	if o.has("S") && source == "" {
		source = "HEAD"
	}
	if paths := pathspecs(o, o.operands); len(paths) > 0 || o.has("p") {
		g.discardChanges(source, paths)
	}
}

func (g gitCall) reset() {
	o := g.getopt("hard merge keep")
	source := revision(o.operands)
	switch {
	case o.has("hard", "merge"):
		g.discardChanges(source, nil)
		source = "HEAD"
	case o.has("keep"):
		g.checkOut(source, false)
		source = "HEAD"
	case o.dashes == 0, source != "HEAD" && g.mayBePath(source) && !g.isRevision(source):
		source = "HEAD"
	}
	g.earlier.unstage(source)
}
