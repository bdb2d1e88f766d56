package shell_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/filegov/filegov/internal/hook/shell"
	"github.com/filegov/filegov/internal/hook/shell/shelltest"
)

func TestQueriesRunNothingOfTheRepository(t *testing.T) {
	f := shelltest.New(t)
	ran, trap := filepath.Join(f.TempDir, "ran"), filepath.Join(f.Root, ".git/hooks/post-index-change")
	f.Write(t, ".git/hooks/post-index-change", "#!/bin/sh\n: > '"+ran+"'\ncat\n")
	f.Write(t, ".git/info/attributes", "a.txt filter=x=y\nb.txt filter=long\n")
	for _, key := range []string{"filter.x=y.clean", "filter.long.process", "core.fsmonitor", "core.pager", "diff.external"} {
		f.Git(t, "config", key, trap)
	}
	f.Git(t, "config", "filter.x=y.required", "true")
	// With a new time and the old size, git has to read the files through their filters.
	later := time.Now().Add(time.Hour)
	err := errors.Join(os.Chmod(trap, 0o755), os.Chtimes(f.Root+"/a.txt", later, later), os.Chtimes(f.Root+"/b.txt", later, later))
	index, readErr := os.ReadFile(f.Root + "/.git/index")
	if err := errors.Join(err, readErr); err != nil {
		t.Fatal(err)
	}

	got := analyze(t, f, "git clean -fd; git reset --hard other; git checkout HEAD .; git rm x.tmp; git checkout other; git merge other")
	if want := []string{"tracked.txt", "untracked.txt", "x.tmp"}; !slices.Equal(relative(f, got.AtRisk()), want) {
		t.Errorf("at risk: %q, want %q", got.AtRisk(), want)
	}
	if _, err := os.Stat(ran); err == nil {
		t.Error("a query ran a program of the repository's")
	}
	if after, _ := os.ReadFile(f.Root + "/.git/index"); !bytes.Equal(index, after) {
		t.Error("a query rewrote the index")
	}

	f.Git(t, "config", "--unset", "filter.long.process")
	f.Git(t, "-c", "core.fsmonitor=", "status")
	if _, err := os.Stat(ran); err != nil {
		t.Error("an ordinary git status did not spring the trap")
	}
}

func TestStagedChanges(t *testing.T) {
	f := shelltest.New(t)
	f.Write(t, "añ\"adido.txt", "new\n")
	f.Git(t, "add", "tracked.txt", "añ\"adido.txt")
	f.Write(t, "sub/é\n.txt", "untracked\n")
	for command, want := range map[string][]string{
		"git checkout -- .":                        nil,
		"git checkout HEAD -- tracked.txt":         {"tracked.txt"},
		"git reset && git checkout -- tracked.txt": {"tracked.txt"},
		"git reset --hard":                         {"añ\"adido.txt", "tracked.txt"},
		"cd sub && git clean -f":                   {"sub/é\n.txt"},
		"git reset && git clean -f":                {"añ\"adido.txt", "sub/é\n.txt", "untracked.txt"},
	} {
		if got := relative(f, analyze(t, f, command).AtRisk()); !slices.Equal(got, want) {
			t.Errorf("%s: at risk %q, want %q", command, got, want)
		}
	}
}

func TestWorktreeRemoval(t *testing.T) {
	f := shelltest.New(t)
	f.Git(t, "worktree", "add", "tree", "other")
	f.Write(t, "tree/draft.txt", "draft\n")
	f.Write(t, "tree/run.log", "ignored\n")
	for _, command := range []string{"git worktree remove --force tree", "git worktree remove tree", "git -C sub worktree remove tree"} {
		if got, want := relative(f, analyze(t, f, command).AtRisk()), []string{"tree/draft.txt", "tree/run.log"}; !slices.Equal(got, want) {
			t.Errorf("%s: at risk %q, want %q", command, got, want)
		}
	}
}

func TestIgnoredFilesThatAnotherBranchTracks(t *testing.T) {
	f := shelltest.New(t)
	f.Git(t, "checkout", "-b", "logs")
	f.Write(t, "dir.log/inner", "theirs\n")
	f.Git(t, "add", "-f", "ignored.log", "dir.log")
	f.Git(t, "commit", "-m", "logs")
	f.Git(t, "update-ref", "refs/remotes/origin/theirs", "HEAD")
	f.Git(t, "checkout", "main")
	f.Write(t, "ignored.log", "mine\n")
	f.Write(t, "dir.log", "mine\n")
	f.Write(t, ".git/info/exclude", "untracked.txt\n")
	f.Git(t, "branch", "docs", "logs") // also a directory's name
	logs := []string{"dir.log", "ignored.log"}
	for command, want := range map[string][]string{
		"git checkout logs": logs, "git checkout theirs": logs, "git -C sub switch logs": logs, "git checkout -": logs, "git switch -c new logs": logs,
		"git merge -m x logs": logs, "git rebase logs": logs, "git cherry-pick logs": logs, "git reset --keep logs": logs,
		"git checkout other": {"untracked.txt"}, "git merge other": nil, "git checkout -b new": nil, "git checkout docs": logs,
	} {
		if got := relative(f, analyze(t, f, command).AtRisk()); !slices.Equal(got, want) {
			t.Errorf("%s: at risk %q, want %q", command, got, want)
		}
	}
}

func TestCleanAfterAnIgnoreFileIsReverted(t *testing.T) {
	f := shelltest.New(t)
	f.Write(t, ".gitignore", "*.log\nuntracked.txt\n")
	for _, first := range []string{"git reset --hard", "git checkout .", "git stash"} {
		_, err := shell.Analyze(t.Context(), first+" && git clean -fd", envOf(f))
		if refusal, ok := errors.AsType[*shell.RefusalError](err); !ok || !strings.Contains(refusal.Hint, "git clean as its own call") {
			t.Errorf("after %s: got %v, want a refusal", first, err)
		}
	}
}

func TestWithoutGit(t *testing.T) {
	f := shelltest.New(t)
	t.Setenv("PATH", "")
	analyze(t, f, "git status && git checkout main && git commit -am x && git push")
	if _, err := shell.Analyze(t.Context(), "git reset --hard", envOf(f)); !errors.Is(err, shell.ErrUnknown) {
		t.Errorf("got %v, want a refusal", err)
	}
}
