package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// A gitHistory is what earlier steps may have done to a repository. The queries
// to git see it as it is before the whole command. Each of these flags means that
// more files must count as at risk than a query says, or that its answer is useless.
type gitHistory struct {
	unstaged   bool // staged changes may have become unstaged
	added      bool // untracked files may have become tracked
	untracked  bool // committed files may have become untracked
	stashed    bool // changes may have been put away, those to ignore files too
	newIgnores bool // other files may be ignored
	newRefs    bool // a revision's name may mean another commit
	unforeseen bool // any file may be tracked, with any content
	// sources are the revisions whose files may be tracked although the files on disk are not theirs.
	sources []string
}

// unstage notes that the index was set to a revision, and the files left alone.
func (h *gitHistory) unstage(source string) {
	h.unstaged = true
	if source != "" && source != "HEAD" {
		h.unforeseen = h.unforeseen || h.newRefs || !known(source)
		h.untracked = true
		h.newRefs = true
		h.sources = append(h.sources, source)
	}
}

// checkedOut notes that the files of another commit were written.
func (h *gitHistory) checkedOut() {
	h.newIgnores = true
	h.newRefs = true
}

func namesExcludes(settings []string) bool {
	return strings.Contains(strings.ToLower(strings.Join(settings, " ")), "core.excludesfile")
}

func isIgnoreFile(name string) bool {
	base := path.Base(name)
	return strings.Contains(base, "gitignore") || base == "ignore" || base == "exclude"
}

func (g gitCall) ignoresChanged() bool {
	return g.earlier.newIgnores || slices.ContainsFunc(g.result.Effects, func(e Effect) bool {
		return e.Kind != Metadata && (isIgnoreFile(e.Path) || isIgnoreFile(e.Named) || isIgnoreFile(e.To))
	})
}

// movedInto reports whether an earlier step gave a file a name that the queries do not know.
func (g gitCall) movedInto(repo *repository) bool {
	return slices.ContainsFunc(g.result.Effects, func(e Effect) bool { return strings.HasPrefix(e.To, repo.top+"/") })
}

// refuseIfStale refuses a command whose losses depend on an earlier step.
func (g gitCall) refuseIfStale(stale bool) {
	if stale || g.earlier.unforeseen {
		command := "git " + g.argv[1]
		g.stop(&RefusalError{
			Reason: "what " + command + " would lose cannot be worked out: an earlier step changes which files git tracks or ignores",
			Hint:   "run the earlier steps first, then " + command + " as its own call",
			cause:  ErrUnknown,
		})
	}
}

func (g gitCall) add() {
	g.earlier.added = true
	if g.getopt("f|force N|intent-to-add").has("f", "N") || g.ignoresChanged() {
		g.earlier.unforeseen = true
	}
}

func (g gitCall) stash() {
	switch cmp.Or(g.args...) {
	case "drop", "clear":
		g.ask("it discards stashed changes")
	case "pop", "apply", "branch":
		g.earlier.unforeseen = true
	case "list", "show":
	default:
		g.earlier.stashed = true
	}
}
