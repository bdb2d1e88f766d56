package shell

import (
	"path"
	"slices"
	"strings"
)

// A gitCall is a call of git after its global options.
type gitCall struct {
	*call
	argv []string
	// elsewhere is set when the repository is not the one around the directory.
	elsewhere bool
}

const gitOptions = "+C= c= git-dir= work-tree= namespace= config-env= exec-path?"

func git(c *call) {
	o := c.getopt(gitOptions)
	for _, dir := range o.values("C") {
		c.chdir(dir)
	}
	g := gitCall{call: c, argv: c.record(append([]string{"git"}, o.operands...))}
	if len(o.operands) == 0 {
		return
	}
	g.elsewhere = o.has("git-dir", "work-tree") || slices.ContainsFunc(o.values("c"), func(setting string) bool {
		return strings.HasPrefix(strings.ToLower(setting), "core.worktree")
	})
	for _, name := range []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"} {
		g.elsewhere = g.elsewhere || c.state.vars[name].Set
	}
	verb := o.operands[0]
	if namesExcludes(o.values("c", "config-env")) || verb == "config" && namesExcludes(o.operands) {
		g.earlier.newIgnores = true
	}
	c.args = o.from(1)
	if run := gitVerb(verb); run != nil {
		run(g)
	} else if !known(verb) {
		c.stop(unknownCode("the git command"))
	} else {
		g.alias(verb, o.values("c"))
	}
}

// gitVerb is the table of git's commands. Any other may be an alias.
func gitVerb(verb string) func(gitCall) {
	switch verb {
	case "checkout":
		return gitCall.checkout
	case "restore":
		return gitCall.restore
	case "reset":
		return gitCall.reset
	case "clean":
		return gitCall.clean
	case "rm":
		return gitCall.remove
	case "push":
		return gitCall.push
	case "mv":
		return func(g gitCall) {
			if o := g.getopt("n|dry-run f|force"); !o.has("n") {
				if !o.has("f") {
					g.args = append([]string{"-n"}, g.args...)
				}
				mv(g.call)
			}
		}
	case "switch":
		return gitCall.switchBranch
	case "merge", "rebase", "cherry-pick", "revert", "am":
		return func(g gitCall) { g.integrate(verb) }
	case "fetch", "remote", "tag":
		return func(g gitCall) { g.earlier.newRefs = true }
	case "pull", "bisect":
		return func(g gitCall) { g.earlier.checkedOut() }
	case "apply":
		return func(g gitCall) { g.earlier.newIgnores = true }
	case "update-index", "update-ref", "sparse-checkout":
		return func(g gitCall) { g.earlier.unforeseen = true }
	case "symbolic-ref":
		return func(g gitCall) { g.earlier.unforeseen = g.earlier.unforeseen || len(g.getopt("m=").operands) > 1 }
	case "checkout-index":
		return func(g gitCall) {
			if g.getopt("f|force").has("f") {
				g.discardChanges("", nil)
			}
		}
	case "read-tree":
		return func(g gitCall) {
			if o := g.getopt("u reset"); o.has("u") && o.has("reset") {
				g.discardChanges(revision(o.operands), nil)
			}
			g.earlier.unforeseen = true
		}
	case "branch":
		return func(g gitCall) {
			if o := g.getopt("D d|delete f|force"); o.has("D") || o.has("d") && o.has("f") {
				g.ask("it deletes a branch whose commits may be on no other")
			}
			g.earlier.newRefs = true
		}
	case "stash":
		return gitCall.stash
	case "worktree":
		return func(g gitCall) {
			if o := g.getopt("f|force"); len(o.operands) > 0 && o.operands[0] == "remove" {
				g.removeWorktrees(o.from(1))
			}
		}
	case "submodule":
		return gitCall.submodule
	case "add", "stage":
		return gitCall.add
	case "init":
		return func(g gitCall) {
			dir := strings.Join(g.getopt("b|initial-branch= template=").operands, "")
			if repo, ok := g.lookup(path.Join(dir, ".git"), false); ok && !repo.exists() {
				repo.create(directory)
			}
		}
	case "rev-parse":
		return func(g gitCall) {
			if slices.Equal(g.args, []string{"--show-toplevel"}) && !g.elsewhere {
				g.print(g.top() + "\n")
				g.printed = true
			}
		}
	case "diff", "log", "show":
		return func(g gitCall) {
			g.write(getopt("output= output-indicator-new=", g.args).values("output")...)
			if verb == "diff" && slices.Contains(g.args, "--name-only") && !slices.Contains(g.args, "--no-index") {
				g.listFiles()
			}
		}
	case "ls-files":
		return func(g gitCall) {
			if !getopt("z c|cached m|modified o|others i|ignored exclude-standard x|exclude= full-name deduplicate", g.args).strange {
				g.listFiles()
			}
		}
	case "grep":
		return func(g gitCall) {
			if getopt("l|files-with-matches|name-only|L|files-without-match e= f=", g.args).has("l") {
				g.listFiles()
			}
		}
	case "merge-file":
		return func(g gitCall) {
			if o := g.getopt("p|stdout L= object-id"); !o.has("p", "object-id") && len(o.operands) > 0 {
				g.write(o.operands[0])
			}
		}
	case "archive":
		return func(g gitCall) { g.write(g.getopt("o|output=").values("o")...) }
	case "status", "commit", "clone", "config", "blame", "describe", "shortlog", "reflog", "notes", "help", "version",
		"ls-tree", "ls-remote", "rev-list", "cat-file", "merge-base", "for-each-ref", "show-ref",
		"check-ignore", "diff-tree", "diff-index", "format-patch", "range-diff", "gc", "fsck":
		return func(gitCall) {}
	}
	return nil
}

func (g gitCall) ask(reason string) {
	if !slices.ContainsFunc(g.result.BeyondUndo, func(ask Ask) bool { return slices.Equal(ask.Command, g.argv) }) {
		g.result.BeyondUndo = append(g.result.BeyondUndo, Ask{g.argv, reason})
	}
}

func (g gitCall) push() {
	o := g.getopt("f|force force-with-lease? mirror prune d|delete n|dry-run o|push-option= repo=")
	switch {
	case o.has("n"):
	case o.has("f", "force-with-lease", "mirror") || slices.ContainsFunc(o.operands, func(ref string) bool { return strings.HasPrefix(ref, "+") }):
		g.ask("a forced push can discard commits on the remote")
	case o.has("d", "prune") || slices.ContainsFunc(o.operands, func(ref string) bool { return len(ref) > 1 && ref[0] == ':' }):
		g.ask("it deletes a branch or tag on the remote")
	}
}

func (g gitCall) submodule() {
	o := g.getopt("+q|quiet")
	if len(o.operands) == 0 {
		return
	}
	switch rest := o.from(1); o.operands[0] {
	case "foreach":
		text := strings.Join(getopt("+recursive", rest).operands, " ")
		g.spawn(g.state.in(unknown), []string{"sh", "-c", text})
	case "deinit", "update":
		if getopt("f|force", rest).has("f") {
			g.stop(submoduleRefusal())
		}
	}
}

func submoduleRefusal() *RefusalError {
	refusal := unknownCode("what git would discard in the submodules")
	refusal.Hint = "run git in each submodule in turn, with git -C"
	return refusal
}

func (g gitCall) alias(name string, settings []string) {
	text := ""
	for _, setting := range settings {
		if value, ok := strings.CutPrefix(setting, "alias."+name+"="); ok {
			text = value
		}
	}
	if text == "" {
		text = g.configuredAlias(name)
	}
	s := g.state.child(append([]string{"git"}, g.args...))
	if script, ok := strings.CutPrefix(text, "!"); ok {
		text = script
		s = s.in(g.top())
	} else if text != "" {
		text = "git " + text
	} else {
		return
	}
	if g.elsewhere {
		s = s.set("GIT_DIR", exported(unknown))
	}
	g.subshell(s, func(s *state) outcome { return g.script(s, text+` "$@"`) })
}

// readsAsDestructiveGit reports whether args would lose something if the
// program that gets them is git, or a wrapper before git.
func readsAsDestructiveGit(args []string) bool {
	if len(args) > 0 && programName(args[0]) == "git" {
		args = args[1:]
	}
	words := getopt(gitOptions, args).operands
	if len(words) == 0 {
		return false
	}
	o := getopt("f|force|force-with-lease|discard-changes|D|hard|abort|skip", words[1:])
	switch words[0] {
	case "checkout":
		return true
	case "restore", "rm":
		return strings.ContainsAny(strings.Join(o.operands, ""), "*?[:")
	case "stash":
		return slices.Contains(o.operands, "drop") || slices.Contains(o.operands, "clear")
	case "clean", "reset", "switch", "push", "branch", "worktree", "merge", "rebase", "cherry-pick":
		return o.has("f")
	}
	return false
}
