package observe

import (
	"context"
	"io"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/filegov/filegov/governor/internal/checkpoint"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/disk/safegit"
)

// A .git directory is saved like any other. But git changes it on almost every
// command and has its own ways back, so those changes are recorded only when
// git could not take them back.

// A gitState says what became of one .git directory.
type gitState int

const (
	gitInUse      gitState = iota // only its config and hooks are recorded
	gitCameOrWent                 // it was created, removed or moved, like any tree
	gitOfTheRun                   // the run created it, and undoing the run must remove all of it
	gitRuined                     // git can no longer read what it held
)

// isSummedUp reports whether all the changes inside are shown as one effect.
func (s gitState) isSummedUp() bool { return s == gitOfTheRun || s == gitRuined }

// gitDirOf returns the .git directory that path lies below, if it does.
func gitDirOf(path string) (dir string, inGit bool) {
	above, _, inGit := strings.Cut(path, "/.git/")
	return above + "/.git", inGit
}

func isGitSetting(dir, path string) bool { return path == dir+"/config" || isGitHook(dir, path) }

func isGitHook(dir, path string) bool { return paths.Within(dir+"/hooks", path) }

// gitStates returns the state of each .git directory with changes. One that is not listed is gitInUse.
func (v *visit) gitStates(scan *checkpoint.Scan, maker string) map[string]gitState {
	changes := map[string][]checkpoint.Change{}
	for _, c := range scan.Changes {
		if dir, inGit := gitDirOf(c.Path); inGit {
			changes[dir] = append(changes[dir], c)
		}
	}
	states := map[string]gitState{}
	for dir := range changes {
		before, after := scan.Before.At(dir), scan.After.At(dir)
		switch {
		case !before.IsDir() || !after.IsDir():
			states[dir] = gitCameOrWent
		case before.CreatedBy(maker):
			states[dir] = gitOfTheRun
		case v.isRuined(dir, before, after, changes[dir]):
			states[dir] = gitRuined
		}
	}
	return states
}

// isRuined reports whether a repository has lost what git needs to read it.
func (v *visit) isRuined(dir string, before, after *checkpoint.Entry, changes []checkpoint.Change) bool {
	was, now := v.savedFiles(before), v.savedFiles(after)
	oldHead, newHead := resolveHead(was, was), resolveHead(now, now)
	switch {
	case !after.Child("objects").IsDir(), !after.Child("refs").IsDir(), newHead.Ref == "" && newHead.Commit == "":
		return true
	case oldHead.Ref != "" && oldHead.Commit != "" && newHead.Commit == "" && resolveRef(now, oldHead.Ref) == "":
		return true // the branch is gone, and no other has taken its place
	case before.Child("index") != nil && !strings.HasPrefix(now("index", 4), "DIRC"):
		return true
	}
	lostObjects := slices.ContainsFunc(changes, func(c checkpoint.Change) bool {
		return isGitObject(dir, c.Path) && c.Before.IsFile() && (c.After == nil || !checkpoint.SameContent(c.Before, c.After))
	})
	repacked := slices.ContainsFunc(changes, func(c checkpoint.Change) bool {
		return isGitObject(dir, c.Path) && c.Before == nil && strings.HasSuffix(c.Path, ".pack")
	})
	switch {
	case !lostObjects:
		return false
	case before.Born != after.Born, oldHead.Commit != "" && !gitConfirms(v.ctx, dir, "cat-file", "-e", oldHead.Commit):
		return true // it may be a sound repository, but it is another one
	}
	return !repacked && !gitConfirms(v.ctx, dir, "rev-list", "--objects", "--all", "--indexed-objects", "--quiet")
}

func isGitObject(dir, path string) bool {
	return paths.Within(dir+"/objects", path) && !paths.Within(dir+"/objects/info", path) && !strings.Contains(path[len(dir):], "tmp")
}

// gitConfirms reports whether a git command that looks for objects finds them.
// No answer counts as no, which only records more.
func gitConfirms(ctx context.Context, dir string, args ...string) bool {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	return safegit.Command(ctx, append([]string{"--git-dir", dir}, args...)...).Run() == nil
}

// A gitReader returns the first bytes of a file of a repository, or "" if it cannot.
type gitReader func(rel string, limit int64) string

// savedFiles reads a repository as a checkpoint has it.
func (v *visit) savedFiles(dir *checkpoint.Entry) gitReader {
	return func(rel string, limit int64) string {
		if e := dir.Find(rel); e.IsFile() {
			return readStart(v.store.PathOf(e.Hash), limit)
		}
		return ""
	}
}

func readStart(path string, limit int64) string {
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0) // it could be a FIFO
	if err != nil {
		return ""
	}
	defer f.Close()
	if info, err := f.Stat(); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	data, _ := io.ReadAll(io.LimitReader(f, limit))
	return string(data)
}
