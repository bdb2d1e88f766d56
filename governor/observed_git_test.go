package governor_test

import (
	"os/exec"
	"strings"
	"testing"
)

func newRepository(t *testing.T) (*world, *session) {
	t.Helper()
	w := newWatchedWorld(t, tree{"a": "1"})
	w.needs(modes)
	w.shell("git init -q -b main; git add .; git commit -qm first")
	return w, w.session("r")
}

func TestObservedGitsOwnWorkIsNotListed(t *testing.T) {
	w, s := newRepository(t)
	for _, script := range []string{
		"git commit -q --allow-empty -m second", "git branch other; git branch -D other", "git gc -q",
		"echo loose | git hash-object -w --stdin", "git prune", "git checkout -q --detach", "git checkout -q --orphan empty",
	} {
		if records := s.sh(script); len(records) > 0 {
			t.Errorf("%s left %+v", script, records)
		}
	}
	config := w.only(s.sh("git config user.name other"), "overwrite .git/config")
	w.warns(config.Warnings)
	hook := w.only(s.sh("mkdir -p .git/hooks; echo true >.git/hooks/pre-commit"), "create .git/hooks/pre-commit")
	w.says(hook.Warnings, "unasked", "pre-commit")
	s.undoRun()
	w.shell("! git config --local user.name; test ! -e .git/hooks/pre-commit")
}

func TestObservedARuinedRepositoryComesBack(t *testing.T) {
	for _, script := range []string{
		"rm -rf .git", "rm -rf .git; git init -q -b main", "rm -rf .git/objects/??", "rm .git/HEAD", "echo >.git/index", "rm .git/refs/heads/main",
		"rm -rf .git/*; git init -q -b main; git add .; git commit -qm other",
		"git commit -q --amend -m other; git reflog expire --expire=now --all; git gc -q --prune=now",
	} {
		w, s := newRepository(t)
		commit := w.shell("git rev-parse HEAD")
		records := s.sh(script)
		if len(records) != 1 {
			t.Fatalf("%s left %d records", script, len(records))
		}
		w.says(records[0].Warnings, "unasked", `".git"`)
		w.undo(records[0].UndoToken)
		if got := w.shell("git fsck --no-progress; git status --short; git rev-parse HEAD"); got != commit {
			t.Fatalf("after %s and an undo: %s", script, got)
		}
	}
}

func TestObservedARepositoryThatTheRunMadeGoesWithIt(t *testing.T) {
	w := newWatchedWorld(t, nil)
	w.needs(modes)
	s := w.session("r")
	s.sh("git init -q lib")
	w.warns(w.only(s.sh("cd lib; touch a; git add a; git commit -qm first"), "overwrite lib/.git", "create lib/a").Warnings)
	s.undoRun()
	w.holds(tree{})
}

func TestObservedAnUndoSaysHowToMoveHeadBack(t *testing.T) {
	for _, script := range []string{"git commit -qam second", "git checkout -qb topic; git commit -qam second"} {
		w, s := newRepository(t)
		const where = "git symbolic-ref HEAD; git rev-parse HEAD; git status --short"
		was := w.shell(where)
		s.sh("echo 2 >a")
		s.sh(script)
		_, warnings := s.undoRun()
		w.says(warnings, "head_moved", "from main at ")
		_, command, _ := strings.Cut(warnings[len(warnings)-1].Message, "to move it back: ")
		w.shell(command)
		if now := w.shell(where); now != was {
			t.Fatalf("after %q: %s, want %s", command, now, was)
		}
	}
}

func TestObservedMovingHeadBackNamesTheCommitsThatItWouldLeave(t *testing.T) {
	const mine = "git commit -q --allow-empty -m mine"
	for _, c := range []struct{ agent, person, left string }{
		{"true", mine, "mine"},
		{"git checkout -qb topic", "git checkout -q main; " + mine + "; git checkout -q topic", "mine"},
		{"git checkout -q --detach", mine, "mine"},
		{"git checkout -qb topic", mine, ""}, // that one stays on its branch
	} {
		w, s := newRepository(t)
		s.sh("echo 2 >a; " + c.agent)
		w.shell(c.person)
		_, warnings := s.undoRun()
		w.says(warnings, "head_moved")
		var left string
		if parts := strings.Split(warnings[len(warnings)-1].Message, "`"); len(parts) > 1 {
			left = w.shell(parts[1] + " --format=%s")
		}
		if left != c.left {
			t.Errorf("after %q and %q, it would leave %q: %v", c.agent, c.person, left, warnings)
		}
	}
}

func TestObservedHeadGoesBackToWhereTheRunFoundIt(t *testing.T) {
	w, s := newRepository(t)
	first := w.shell("git rev-parse HEAD")
	s.sh("git commit -q --allow-empty -m second")
	s.sh("echo 2 >a")
	_, warnings := s.undoRun()
	w.says(warnings, "head_moved", "reset "+first[:12])
}

func TestObservedADatabaseComesBackWithItsRows(t *testing.T) {
	if _, err := exec.LookPath("sqlite3"); err != nil {
		t.Skip("it needs sqlite3")
	}
	// Without a checkpoint at closing, the rows stay in the log, as while a server runs.
	const keepLog = `sqlite3 -cmd '.dbconfig no_ckpt_on_close on' app.db `
	for _, script := range []string{"rm app.db*", `sqlite3 app.db 'delete from t; vacuum'`, keepLog + `'delete from t'`} {
		w := newWatchedWorld(t, nil)
		w.needs(modes)
		w.shell(keepLog + `'pragma journal_mode=wal; create table t(x); insert into t values (1), (2), (3)'; test -s app.db-wal`)
		s := w.session("r")
		s.sh(script)
		s.undoRun()
		if got := w.shell(`sqlite3 app.db 'pragma integrity_check; select sum(x) from t'`); got != "ok\n6" {
			t.Fatalf("after %s and an undo: %q", script, got)
		}
	}
}
