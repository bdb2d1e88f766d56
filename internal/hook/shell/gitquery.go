package shell

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/filegov/filegov/internal/disk/safegit"
)

// A repository answers read-only questions with git. It switches off every
// program that the repository's configuration could make git start.
type repository struct {
	*analyzer
	dir, top string
	filters  []string // the keys that configure filters
}

// enclosing returns the directory of the call and the nearest above it with a .git.
func (g gitCall) enclosing() (dir, top *node) {
	here, ok := g.lookup(".", true)
	if !ok || !here.exists() {
		return nil, nil
	}
	for top = here.node; top != nil && !top.child(".git").exists(); {
		top = top.parent
	}
	return here.node, top
}

func (g gitCall) top() string {
	if _, top := g.enclosing(); top != nil {
		return top.path()
	}
	return unknown
}

// repository returns nil where git can lose none of the user's files, or the
// command has been refused.
func (g gitCall) repository() *repository {
	if g.elsewhere {
		refusal := unknownCode("the work tree that git would change")
		refusal.Hint = "use git -C with the repository's directory instead"
		g.stop(refusal)
	}
	g.target(".", true)
	dir, top := g.enclosing()
	if g.err != nil || top == nil || top.copied || top.child(".git").origin == "" {
		return nil
	}
	if top.origin != top.path() {
		g.stop(unknownCode("the state of a repository that has just been moved"))
	}
	for dir.origin != dir.path() && dir != top {
		dir = dir.parent
	}
	repo := &repository{analyzer: g.analyzer, dir: dir.path()}
	// Filters have names of the user's choosing, so they must be listed first.
	for key := range strings.SplitSeq(repo.query("config", "-z", "--name-only", "--list"), "\x00") {
		if strings.HasPrefix(key, "filter.") {
			repo.filters = append(repo.filters, key)
		}
	}
	repo.top = strings.TrimSuffix(repo.query("rev-parse", "--show-toplevel"), "\n")
	return repo
}

func (r *repository) run(args ...string) (string, error) {
	if !r.spend(maxWork / 500) {
		return "", r.err
	}
	cmd := safegit.Command(r.ctx, append([]string{"-C", r.dir, "-c", "core.quotePath=true"}, args...)...)
	cmd.Env = append(cmd.Env, "LC_ALL=C", "HOME="+cmp.Or(r.env.Home, os.Getenv("HOME")))
	for _, key := range r.filters {
		// Unlike -c, this form takes a key that holds "=".
		cmd.Args = slices.Insert(cmd.Args, 1, "--config-env="+key+"=GIT_EMPTY_SETTING")
	}
	cmd.Env = append(cmd.Env, "GIT_EMPTY_SETTING=")
	out, err := cmd.Output()
	r.spend(len(out) / 64)
	return string(out), err
}

// query is run, refusing the command if git fails.
func (r *repository) query(args ...string) string {
	out, err := r.run(args...)
	if err == nil {
		return out
	}
	cause := err.Error()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		cause, _, _ = strings.Cut(string(exit.Stderr), "\n")
	}
	r.stop(&RefusalError{
		Reason: fmt.Sprintf("git cannot say which files would be lost: %.300s", cause),
		Hint:   "check the command, and that `git status` works in that directory",
		cause:  ErrUnknown,
	})
	return ""
}

// paths runs a query that lists names relative to the top of the work tree.
func (r *repository) paths(args ...string) []string { return r.absolute(r.query(args...)) }

func (r *repository) absolute(list string) (paths []string) {
	for name := range strings.SplitSeq(list, "\x00") {
		if name != "" {
			paths = append(paths, r.top+"/"+name)
		}
	}
	return paths
}

type gitChange struct {
	path            string
	unstaged, added bool
}

// changes lists the files that differ from HEAD or from the index, and any
// others that the options of git status add.
func (r *repository) changes(paths []string, also ...string) (changes []gitChange) {
	args := []string{"status", "--porcelain=v1", "-z", "--no-renames", "--ignore-submodules=all", "--untracked-files=no"}
	for entry := range strings.SplitSeq(r.query(slices.Concat(args, also, []string{"--"}, paths)...), "\x00") {
		if len(entry) > 3 {
			changes = append(changes, gitChange{r.top + "/" + strings.TrimSuffix(entry[3:], "/"), entry[1] != ' ', entry[0] == 'A'})
		}
	}
	return changes
}

// onlyIn lists the files that a revision has and the index lacks. Whatever has
// such a name now is untracked, and git would write over it. A revision that is
// not there yet, because an earlier step fetches it, lists nothing.
func (r *repository) onlyIn(revision string, paths []string) []string {
	if strings.HasPrefix(revision, "-") {
		return nil
	}
	args := []string{"diff-index", "--cached", "-z", "--name-only", "--no-renames", "--no-relative", "--ignore-submodules=all", "--diff-filter=D"}
	out, err := r.run(slices.Concat(args, []string{revision, "--"}, paths)...)
	if err != nil {
		// A checkout makes a missing branch from a remote's of that name.
		if remote, _ := r.run("for-each-ref", "--count=1", "--format=%(refname)", "refs/remotes/*/"+revision); remote != "" {
			out, _ = r.run(slices.Concat(args, []string{strings.TrimSpace(remote), "--"}, paths)...)
		}
	}
	return r.absolute(out)
}

// nearby returns a repository good for questions that read no work tree.
func (g gitCall) nearby() *repository {
	repo := &repository{analyzer: g.analyzer, dir: "/"}
	if _, top := g.enclosing(); top != nil && top.origin != "" {
		repo.dir = top.origin
		repo.top = top.origin
	}
	return repo
}

func (g gitCall) isRevision(name string) bool {
	if !known(name) {
		return true
	}
	_, err := g.nearby().run("rev-parse", "--quiet", "--verify", "--end-of-options", name+"^{tree}")
	return err == nil
}

func (g gitCall) configuredAlias(name string) string {
	out, _ := g.nearby().run("config", "--get", "alias."+name)
	return strings.TrimSuffix(out, "\n")
}
