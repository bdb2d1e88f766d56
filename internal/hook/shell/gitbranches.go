package shell

import (
	"slices"
	"strings"
)

func (g gitCall) switchBranch() {
	o := g.getopt("f|force|discard-changes c|create= C|force-create= orphan=")
	if o.has("f") {
		g.discardChanges(revision(o.operands), nil)
	} else {
		g.checkOut(revision(o.operands), false)
	}
	g.earlier.newIgnores = g.earlier.newIgnores || o.has("orphan")
}

// integrate follows merge, rebase, cherry-pick, revert and am.
func (g gitCall) integrate(verb string) {
	o := g.getopt("abort skip onto= m|message|mainline= F|file= s|strategy= X|strategy-option= exec=")
	switch {
	case o.has("abort") && verb == "rebase":
		g.discardChanges("ORIG_HEAD", nil)
	case o.has("abort", "skip"): // conflicts that were resolved by hand go too
		g.discardChanges("HEAD", nil)
	case verb != "am" && verb != "revert":
		for _, source := range slices.Concat(o.values("onto"), o.operands) {
			g.checkOut(revision([]string{source}), verb != "rebase")
		}
	}
	g.earlier.checkedOut()
}

// checkOut overwrites the ignored files that source tracks. Git stops for any
// other file in its way. A merge brings only what source changed since it forked.
//
// These are everyday commands, so one whose repository or revision is not known passes.
func (g gitCall) checkOut(source string, merges bool) {
	if source == "HEAD" {
		return
	}
	defer g.earlier.checkedOut()
	near := g.nearby()
	if near.top == "" || g.elsewhere || !known(source) {
		return
	}
	incoming := near.onlyIn(source, nil)
	if merges && len(incoming) > 0 {
		if out, err := near.run("diff-tree", "-r", "-z", "--name-only", "--no-renames", "--merge-base", "HEAD", source, "--"); err == nil {
			changed := slices.Sorted(slices.Values(near.absolute(out)))
			incoming = slices.DeleteFunc(incoming, func(name string) bool {
				_, found := slices.BinarySearch(changed, name)
				return !found
			})
		}
	}
	inTheWay := g.inTheWay(incoming)
	if len(inTheWay) == 0 {
		return
	}
	if repo := g.repository(); repo != nil {
		args := []string{"--literal-pathspecs", "ls-files", "-z", "--full-name", "--others"}
		if !g.ignoresChanged() {
			args = append(args, "--ignored", "--exclude-standard")
		}
		g.writeOver(repo.paths(slices.Concat(args, []string{"--"}, inTheWay)...))
	}
}

// inTheWay returns what has one of the names, or stands where its directory would.
func (g gitCall) inTheWay(names []string) (found []string) {
	for _, name := range names {
		at := g.disk.root
		for part := range strings.SplitSeq(name[1:], "/") {
			if at.kind == directory {
				at = at.child(part)
			}
		}
		if at.exists() {
			found = append(found, at.path())
		}
	}
	return slices.Compact(found)
}

// removeWorktrees loses what each worktree has not committed. Ignored files go even without --force.
func (g gitCall) removeWorktrees(names []string) {
	list, _ := g.nearby().run("worktree", "list", "--porcelain")
	for _, name := range names {
		g.removeWorktree(name)
		// The end of a worktree's path names it too.
		for line := range strings.SplitSeq(list, "\n") {
			if dir, ok := strings.CutPrefix(line, "worktree "); ok && strings.HasSuffix(dir, "/"+name) {
				g.removeWorktree(dir)
			}
		}
	}
}

func (g gitCall) removeWorktree(dir string) {
	tree, ok := g.target(dir, true)
	if !ok || tree.child(".git").kind != regular {
		return
	}
	inside := *g.call
	inside.state = g.state.in(tree.path())
	if repo := (gitCall{call: &inside}).repository(); repo != nil {
		g.refuseIfStale(g.movedInto(repo))
		for _, change := range repo.changes(nil, "--untracked-files=all", "--ignored=matching") {
			g.deleteTrees(change.path)
		}
	}
}
