package governor_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/internal/disk/fsys"
)

func withRules(rules ...governor.Rule) func(*governor.Options) {
	return func(o *governor.Options) {
		for _, r := range rules {
			r.Name, r.Decision = "mine", governor.Allow
			o.Rules = append(o.Rules, r)
		}
	}
}

func TestObservedAScriptIsRecordedAndUndone(t *testing.T) {
	w := newWatchedWorld(t, tree{".env": "secret", "edit": "1", "link": "-> edit", "mode": "m", "notes/a": "a", "old/b": "b", "swap": "s"})
	filetest.SetXattr(w.path("notes/a"), "user.colour", "red")
	s := w.session("r")
	if records := s.sh("true"); len(records) > 0 {
		t.Fatalf("a call that changed nothing left %+v", records)
	}
	before := w.state()
	req := w.only(s.sh("rm -r notes swap; echo 2 >edit; echo x >.env; chmod 700 mode; mv old new; ln -sf mode link; mkdir empty swap; echo c >swap/c"),
		"move old new", "delete notes", "delete swap", "overwrite .env", "overwrite edit", "mkdir empty", "overwrite link", "chmod mode", "create swap")
	w.warns(req.Warnings, "unasked")
	for _, word := range []string{`deleted "notes", "swap"`, `protected ".env"`, "files undo " + string(req.UndoToken)} {
		if !strings.Contains(req.Notice(), word) {
			t.Errorf("%q does not mention %q", req.Notice(), word)
		}
	}
	after := w.state()

	undo := w.undo(req.UndoToken)
	w.isIn(before)
	w.undo(undo.UndoToken)
	w.isIn(after)
	if s.turn(); len(w.list()) != 2 { // the attribute, and the script
		t.Fatalf("an undo was observed: %+v", w.list())
	}
	w.isSound()
}

func TestObservedAPersonsChangeHasNoRun(t *testing.T) {
	w := newWatchedWorld(t, tree{"agent": "1", "person": "1"})
	s := w.session("r")
	s.sh("echo 2 >agent")
	w.shell("rm person")

	undos, err := w.rewindWith(governor.RewindOptions{InRootOf: w.root})
	w.check(err)
	w.holds(tree{"agent": "1"})
	if _, err := w.rewindWith(governor.RewindOptions{InRootOf: w.root}); len(undos) != 1 || !errors.Is(err, governor.ErrNotFound) {
		t.Fatalf("a second undo: %v", err)
	}
	req := w.only(w.list(governor.StatusExecuted), "delete person")
	if !req.Unattributed() || len(req.Warnings) > 0 {
		t.Fatalf("%+v", req)
	}
	if seen, _ := w.g.Reviewer(governor.Principal{Orgs: []string{acme.Org, "local"}}).List(ctx, governor.ListOptions{}); len(seen) != 1 {
		t.Fatalf("an org's reviewer sees %+v", seen)
	}
	w.undo(req.UndoToken)
	w.holds(tree{"agent": "1", "person": "1"})
}

func TestObservedAPersonsLaterEditIsInTheWay(t *testing.T) {
	w := newWatchedWorld(t, tree{"a": "1"})
	s := w.session("r")
	s.sh("echo agent >a")
	w.write(tree{"a": "person"})
	s.sh("echo new >b")
	_, err := w.rewindWith(governor.RewindOptions{Run: "r"})
	w.failsWith(err, governor.ErrConflict)
	w.holds(tree{"a": "person", "b": "new\n"})
}

func TestObservedACallWithoutItsAfterEventIsUnsure(t *testing.T) {
	w := newWatchedWorld(t, tree{"a": "a"})
	s := w.session("r")
	s.begin()
	w.shell("rm a")
	req := w.only(s.sh("true"), "delete a") // it is told with the next call's end
	w.warns(req.Warnings, "unasked", "unsure")
	if again := s.turn(); len(again) > 0 {
		t.Fatalf("told twice: %+v", again)
	}
	_, warnings := s.undoRun()
	w.says(warnings, "unsure", `"a"`)
	w.holds(tree{"a": "a"})
}

func TestObservedALateAfterEventClaimsWhatChangedSince(t *testing.T) {
	w := newWatchedWorld(t, nil)
	s := w.session("r")
	slow := s.begin()
	s.sh("touch quick")
	w.shell("touch stray")
	w.checkpoint()
	w.shell("touch last")
	w.only(s.end(slow), "create last")
	w.shell("touch persons")
	if repeated := s.end(slow); len(repeated) > 0 {
		t.Fatalf("a repeated event left %+v", repeated)
	}
	s.undoRun()
	w.holds(tree{"persons": ""})
}

func TestObservedWhatALateAfterEventClaimsIsTold(t *testing.T) {
	w := newWatchedWorld(t, tree{"a": "a"})
	s := w.session("r")
	slow := s.begin()
	w.checkpoint()
	w.shell("rm a")
	w.checkpoint()
	w.warns(w.only(w.list(), "delete a").Warnings) // so far it may be a person's

	req := w.only(s.end(slow), "delete a")
	w.warns(req.Warnings, "unasked", "unsure")
	if req.Scope.Run != "r" || req.Scope.Org != acme.Org || req.ExactContent != "./script" || !strings.Contains(req.Notice(), `deleted "a"`) {
		t.Fatalf("%+v", req)
	}
	events, err := w.reviewer.Events(ctx, governor.EventsOptions{})
	w.check(err)
	if last := events[len(events)-1]; last.Private() || last.ID != req.ID || last.Event != "executed" {
		t.Fatalf("chats would not hear of %+v", last)
	}
	w.isSound()
	s.undoRun()
	w.holds(tree{"a": "a"})
}

func TestObservedAFileToolsLateAfterEventClaimsOnlyItsPaths(t *testing.T) {
	w := newWatchedWorld(t, nil)
	s := w.session("r")
	call := s.newCall()
	call.Reach = governor.ReachPaths
	call.Writes = []string{w.path("dir/new")}
	s.start(call)
	w.checkpoint()
	w.write(tree{"dir/new": "n"})
	w.checkpoint()
	w.write(tree{"persons": "p"})
	w.checkpoint()
	s.end(call)
	s.undoRun()
	w.holds(tree{"persons": "p"})
}

func TestObservedTheRootsOwnModeComesBack(t *testing.T) {
	w := newWatchedWorld(t, tree{"a": "a"})
	w.needs(modes)
	const modesNow = "ls -ld . a | cut -c1-10"
	before := w.shell(modesNow)
	s := w.session("r")
	s.sh("chmod -R 777 .")
	s.undoRun()
	if after := w.shell(modesNow); after != before {
		t.Fatalf("the modes are %q, and were %q", after, before)
	}
}

func TestObservedAttributesComeBackWithAMode(t *testing.T) {
	w := newWatchedWorld(t, tree{"a": "a"})
	w.needs(modes)
	before := w.state()
	s := w.session("r")
	call := s.begin()
	filetest.SetXattr(w.path("a"), "user.colour", "red")
	w.shell("chmod 700 a")
	s.end(call)
	s.undoRun()
	w.isIn(before)
}

func TestObservedACallFromOutsideIsCheckpointedWhereItsRunWorks(t *testing.T) {
	w := newWatchedWorld(t, tree{"a": "old"})
	s := w.session("r")
	s.turn()
	w.write(tree{"a": "edited"})
	call := s.newCall()
	call.Dir = t.TempDir()
	s.start(call)
	w.shell("rm a")
	w.warns(w.only(s.end(call), "delete a").Warnings, "unasked")
	s.undoRun()
	w.holds(tree{"a": "edited"})
}

func TestObservedOverlappingRunsAreUnsure(t *testing.T) {
	w := newWatchedWorld(t, nil)
	one, two := w.session("one"), w.session("two")
	call := one.begin()
	w.warns(w.only(two.sh("touch b"), "create b").Warnings, "unsure")
	w.shell("touch a")
	w.warns(w.only(one.end(call), "create a").Warnings, "unsure")
	w.warns(w.only(two.sh("touch c"), "create c").Warnings)
}

func TestObservedAFileToolClaimsOnlyItsPaths(t *testing.T) {
	w := newWatchedWorld(t, tree{"person": "1"})
	s := w.session("r")
	call := s.newCall()
	call.Reach, call.Writes = governor.ReachPaths, []string{w.path("dir/new")}
	s.start(call)
	w.write(tree{"dir/new": "n", "person": "edited"})
	w.only(s.end(call), "create dir")
	s.undoRun()
	w.holds(tree{"person": "edited"})
}

func TestObservedAnAllowedCallHasOneRecord(t *testing.T) {
	w := newWatchedWorld(t, tree{"a": "a"}, withRules(governor.Rule{}))
	s := w.session("r")
	call := s.start(s.newCall(remove("a")))
	w.shell("rm a; touch b")
	s.end(call)
	req := w.only(w.list(), "delete a", "create b")
	if req.DecidedBy != "rule mine" || len(req.Warnings) > 0 || req.ExactContent != "./script" {
		t.Fatalf("%+v", req)
	}
}

func TestObservedAGrantBecomesTheRecord(t *testing.T) {
	for script, effects := range map[string][]string{"rm a; touch b": {"delete a", "create b"}, "true": nil} {
		w := newWatchedWorld(t, tree{"a": "a"})
		s := w.session("r")
		call := s.newCall(remove("a"))
		asked := s.hook().Judge(ctx, call).Request
		_, err := w.reviewer.Approve(ctx, asked.ID, governor.ApproveOptions{})
		w.check(err)
		s.start(call)
		w.shell(script)
		s.end(call)
		req := w.only(w.list(), effects...)
		if req.ID != asked.ID || req.DecidedBy != "ops" || len(req.Warnings) > 0 {
			t.Fatalf("%+v", req)
		}
		w.undo(req.UndoToken)
		w.holds(tree{"a": "a"})
		if j := s.hook().Judge(ctx, call); j.Verdict != governor.VerdictGrant {
			t.Fatalf("a spent grant gives %s", j.Verdict)
		}
	}
}

func TestObservedAnApprovalDuringACallIsNotTheCalls(t *testing.T) {
	w := newWatchedWorld(t, tree{"old/a": "a"})
	s := w.session("r")
	call := s.begin()
	w.shell("touch before")
	approved := w.approve(w.request(removeTree("old")))
	w.shell("touch after")
	w.only(s.end(call), "create after", "create before")
	s.undoRun()
	w.holds(tree{})

	// Once the hook has seen the agent make the request, it is part of the run.
	_, err := s.hook().After(ctx, governor.Outcome{Requests: []governor.ID{approved.ID}})
	w.check(err)
	s.undoRun()
	w.holds(tree{"old/a": "a"})
	if req := w.status(approved.ID); req.Scope != acme || req.LinkedRun != "r" {
		t.Fatalf("%+v", req)
	}
}

func TestObservedABackgroundCommandsDeleteIsToldAndLeft(t *testing.T) {
	w := newWatchedWorld(t, tree{"private": "p"})
	s := w.session("r")
	out := outcomeOf(s.begin())
	out.Background = true
	w.shell("touch started")
	_, err := s.hook().After(ctx, out)
	w.check(err)
	w.shell("rm private")
	req := w.only(s.turn(), "delete private")
	if notice := req.Notice(); !req.Unattributed() || notice == "" || strings.Contains(notice, "private") {
		t.Fatalf("the notice is %q", notice)
	}
	_, warnings := s.undoRun()
	w.says(warnings, "left", string(req.UndoToken))
	w.holds(tree{})
}

func TestObservedWhatTheRunMadeMayGoUnasked(t *testing.T) {
	w := newWatchedWorld(t, tree{".gitignore": "dist/\n", "dist/app.js": "js", "mine": "m"},
		withRules(governor.Rule{MadeByRun: true}, governor.Rule{Ignored: true}))
	w.shell("git init -q")
	s := w.session("r")
	s.sh("touch made touched")
	w.write(tree{"touched": "by a person"})
	for rel, want := range map[string]governor.Verdict{"made": "snapshot", "touched": "grant", "mine": "grant"} {
		if j := s.hook().Judge(ctx, s.newCall(remove(rel))); j.Verdict != want {
			t.Errorf("deleting %s gives %s, want %s", rel, j.Verdict, want)
		}
	}
	w.warns(w.only(s.sh("rm -r made dist"), "delete dist", "delete made").Warnings)
}

func TestObservedAPersonsFileDoesNotBecomeTheRunsByBeingWrittenAnew(t *testing.T) {
	files := tree{".gitignore": "dist/\n", "dist/app.js": "js", "stashed": "s", "drafts/a": "a", "renamed": "r", "hidden": "h"}
	for i := range 300 { // more than are remembered one by one
		files[fmt.Sprint("many/", i)] = ""
	}
	w := newWatchedWorld(t, files, withRules(governor.Rule{MadeByRun: true}, governor.Rule{Ignored: true}, governor.Rule{Ops: []governor.OpKind{governor.OpMove}}))
	w.shell("git init -q; touch many/tracked; git add .gitignore many/tracked; git commit -qm first")
	s := w.session("r")
	asks := func(want governor.Verdict, rels ...string) {
		t.Helper()
		for _, rel := range rels {
			if j := s.hook().Judge(ctx, s.newCall(removeTree(rel))); j.Verdict != want {
				t.Errorf("deleting %s gives %s, want %s", rel, j.Verdict, want)
			}
		}
	}
	s.sh("touch own")
	for from, to := range map[string]string{"renamed": "new name", "hidden": "dist/hidden", "own": "still own"} {
		call := s.start(s.newCall(move(from, w.path(to))))
		w.shell(fmt.Sprintf("mv %q %q; echo edited >tmp; mv tmp %[2]q", from, to))
		s.end(call)
	}
	asks(governor.VerdictGrant, "new name", "dist")
	asks(governor.VerdictSnapshot, "still own")

	s.sh("git stash -uq -- stashed drafts")
	s.sh("git stash pop -q; touch made")
	asks(governor.VerdictGrant, "stashed", "drafts")
	asks(governor.VerdictSnapshot, "made")

	s.sh("git stash -uq -- many")
	s.sh("git stash pop -q")
	asks(governor.VerdictGrant, "many/7", "many/299")
}

func TestObservedAFileToolsWriteIsUndoneUnderEveryNameOfTheFile(t *testing.T) {
	w := newWatchedWorld(t, tree{"a": "old", "dir/other": "o"})
	if err := os.Link(w.path("a"), w.path("dir/link")); err != nil {
		t.Skip("this disk has no hard links")
	}
	w.checkpoint()
	s := w.session("r")
	call := s.newCall()
	call.Reach, call.Writes = governor.ReachPaths, []string{w.path("a")}
	s.start(call)
	w.shell("echo new >a")
	w.only(s.end(call), "overwrite a", "overwrite dir/link")
	s.undoRun()
	w.holds(tree{"a": "old", "dir/link": "old", "dir/other": "o"})
}

func TestObservedWhatIsLeftOutIsNamedWhenLost(t *testing.T) {
	files := tree{"cache/CACHEDIR.TAG": "Signature: 8a477f597d28d172789f06886806bc55", "large": strings.Repeat("l", 2000), "small": "s", "tmp/x": "x"}
	w := newWatchedWorld(t, files, func(o *governor.Options) { o.CheckpointSize, o.Scratch = 1000, []string{"tmp"} })
	if len(w.checkpoint().LeftOut) != 3 {
		t.Skip("clones are free on this disk")
	}
	s := w.session("r")
	w.failsWith(s.hook().Enclose(ctx, func() error { return errors.New("it started") }), governor.ErrTooLarge, "large", "checkpoint_size")
	if records := s.sh("rm -r tmp"); len(records) > 0 {
		t.Fatalf("scratch left %+v", records)
	}
	req := w.only(s.sh("rm -r cache large small"), "delete large", "delete small")
	w.says(req.Warnings, "beyond_undo", `"cache"`, "CACHEDIR.TAG")
	w.says(req.Warnings, "beyond_undo", `"large"`, "checkpoint_size")
	if notice := req.Notice(); !strings.Contains(notice, `"large" cannot be brought back`) || strings.Contains(notice, "take it back") {
		t.Errorf("the notice promises too much: %s", notice)
	}

	_, err := w.reviewer.Undo(ctx, req.UndoToken, governor.UndoOptions{})
	w.failsWith(err, governor.ErrConflict, "large")
	undo, err := w.reviewer.Undo(ctx, req.UndoToken, governor.UndoOptions{Force: true})
	w.check(err)
	w.says(undo.Warnings, "beyond_undo", "cache")
	w.says(undo.Warnings, "beyond_undo", "large")
	w.isNow(req.ID, governor.StatusExecuted)
	w.holds(tree{"small": "s"})
}

func TestObservedAnAllowedCallSavesWhatTheCheckpointLacks(t *testing.T) {
	large := tree{"large": strings.Repeat("l", 2000)}
	w := newWatchedWorld(t, large, withRules(governor.Rule{}), func(o *governor.Options) { o.CheckpointSize = 1000 })
	s := w.session("r")
	call := s.start(s.newCall(remove("large")))
	w.shell("rm large; touch other")
	s.end(call)
	s.undoRun()
	w.holds(large)
}

func TestObservedAnEnclosureOwnsEveryChange(t *testing.T) {
	w := newWatchedWorld(t, tree{"a": "a", "dir/b": "b"})
	w.shell("git init -q; git add .; git commit -qm first")
	before := w.state()
	box, inside := w.session("box"), w.session("inside")
	w.check(box.hook().Enclose(ctx, func() error {
		inside.sh("echo 2 >a")
		w.shell("touch between")
		w.failsWith(box.hook().Enclose(ctx, func() error { return nil }), governor.ErrBusy)
		inside.turn()
		w.shell("rm -rf .git ./*")
		return nil
	}))
	w.write(tree{"persons": "p"})
	box.undoRun()
	w.check(os.Remove(w.path("persons")))
	w.isIn(before)
}

func TestObservedAnUnreadableFileIsNamed(t *testing.T) {
	if os.Getuid() == 0 {
		t.Skip("root can read anything")
	}
	w := newWorld(t, tree{"locked": "l", "open": "o", "shut/a": "a"}, func(o *governor.Options) { o.Checkpoint = o.Roots })
	w.needs(modes)
	w.shell("chmod 0 locked shut")
	defer w.shell("chmod 700 shut")
	if gaps := w.checkpoint().LeftOut; len(gaps) != 2 || gaps[0].Reason != governor.GapUnreadable {
		t.Fatalf("left out: %v", gaps)
	}
	w.says(w.only(w.session("r").sh("rm -f locked"), "delete locked").Warnings, "beyond_undo", `"locked"`, "cannot be read")
}

func TestObservedReadOnlyDirectoriesDoNotStopAnUndo(t *testing.T) {
	for _, script := range []string{
		"chmod -R u+w locked; rm -r locked",
		"chmod u+w locked; echo 2 >locked/new; rm -r a; chmod u-w locked",
		"chmod -R u+w locked; mv locked/in/f open; rm -r locked",
		"mkdir -p new/in; echo n >new/in/f; rm open/b; chmod -R a-w new open",
	} {
		w := newWatchedWorld(t, tree{"a": "a", "locked/in/f": "f", "open/b": "b"})
		w.needs(modes)
		t.Cleanup(func() { w.shell("chmod -R u+w .") })
		w.shell("chmod -R a-w locked")
		before := w.state()
		req := w.session("r").sh(script)[0]
		after := filetest.Read(t, w.root)
		undo := w.undo(req.UndoToken)
		w.isIn(before)
		redo := w.undo(undo.UndoToken)
		w.holds(after)
		w.undo(redo.UndoToken)
		w.isSound()
	}
}

func TestObservedADirectoryThatIsShutIsNamed(t *testing.T) {
	if os.Getuid() == 0 {
		t.Skip("root can read anything")
	}
	w := newWatchedWorld(t, tree{"dir/a": "a"})
	w.needs(modes)
	req := w.only(w.session("r").sh("rm dir/a; chmod 0 dir"), "chmod dir")
	w.says(w.undo(req.UndoToken).Warnings, "beyond_undo", `"dir"`)
	w.checkpoint()
	w.undo(w.only(w.list(governor.StatusExecuted), "delete dir/a").UndoToken)
	w.holds(tree{"dir/a": "a"})
}

func TestObservedClosingADatabaseIsNoDelete(t *testing.T) {
	w := newWatchedWorld(t, tree{"db": "d", "db-wal": "w", "notes-journal": "n"})
	s := w.session("r")
	w.warns(s.sh("rm db-wal")[0].Warnings)
	w.warns(s.sh("rm notes-journal")[0].Warnings, "unasked")
}

func TestObservedACallInAMovedRootIsRefused(t *testing.T) {
	w := newWatchedWorld(t, tree{"dir/a": "a"})
	s := w.session("r")
	s.turn()
	var dirs fsys.Dirs
	defer dirs.Close()
	if st, _ := dirs.Stat(w.root); st.Born == 0 {
		t.Skip("this disk keeps no birth times")
	}
	w.check(os.Rename(w.root, w.root+"-moved"))
	call := s.newCall()
	call.Dir = w.root + "-moved/dir"
	j := s.hook().Judge(ctx, call)
	if j.Verdict != governor.VerdictRefuse || !strings.Contains(j.Refusal.Hint, "files roots move") {
		t.Errorf("%+v", j)
	}
	w.check(os.Rename(w.root+"-moved", w.root))
}

func TestObservedScratchNeverStandsInTheWay(t *testing.T) {
	w := newWatchedWorld(t, tree{"src/a.py": "a", "src/__pycache__/a.pyc": "c"}, func(o *governor.Options) { o.Scratch = []string{"__pycache__"} })
	s := w.session("r")
	w.warns(w.only(s.sh("mv src lib; mkdir pkg; touch pkg/b.py"), "move src lib", "create pkg").Warnings)
	s.sh("mkdir pkg/__pycache__; touch pkg/__pycache__/b.pyc lib/__pycache__/more.pyc")
	s.undoRun()
	w.shell("test -e src/a.py; test ! -e lib; test ! -e pkg/b.py")
}

func TestObservedARootThatACallRemovedComesBack(t *testing.T) {
	files := tree{"a": "a", "dir/b": "b"}
	w := newWatchedWorld(t, files)
	s := w.session("r")
	call := s.begin()
	w.check(os.RemoveAll(w.root))
	req := w.only(s.end(call), "delete a", "delete dir")
	w.check(os.Mkdir(w.root, 0o755))
	w.undo(req.UndoToken)
	w.holds(files)
}
