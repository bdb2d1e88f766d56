package governor_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/media/mediatest"
)

func selecting(kind governor.OpKind, match governor.Selector, to string) governor.Op {
	return governor.Op{Kind: kind, Match: &match, To: to}
}

func (w *world) setDate(rel string, year int, month time.Month) {
	date := time.Date(year, month, 9, 12, 0, 0, 0, time.Local)
	w.check(os.Chtimes(w.path(rel), date, date))
}

func TestASelectorSortsPhotosByDateTakenAndThenLeavesThemAlone(t *testing.T) {
	photo := func(day int) string {
		return mediatest.Photo{Taken: time.Date(2019, 7, day, 8, 0, 0, 0, time.Local)}.JPEG()
	}
	w := newWorld(t, tree{"Camera/IMG.JPG": photo(1), "Camera/old/IMG.JPG": photo(2), "Camera/notes.txt": "n", "Camera/scan.gif": "g"})
	w.setDate("Camera/scan.gif", 2021, time.March)
	start := w.snapshot()
	sort := keepingBoth(selecting(governor.OpMove, governor.Selector{Kind: "image"}, "Photos/{year}/{month}/"))

	req := w.request(sort)
	w.write(tree{"late.gif": "not reviewed"})
	token := w.approve(req).UndoToken
	w.check(os.Remove(w.path("late.gif")))
	w.holds(tree{"Photos/2019/07/IMG.JPG": photo(1), "Photos/2019/07/IMG (2).JPG": photo(2), "Photos/2021/03/scan.gif": "g", "Camera/notes.txt": "n", "Camera/old/": ""})
	w.refuses(sort, governor.ErrExists, "already")
	w.undo(token)
	w.isAsIt(start)
}

func TestASelectorSeesTheDiskAsItWasBeforeThePlan(t *testing.T) {
	w := newWorld(t, tree{"a.log": "a", "b.txt": "b", "d/sub/x": "x", "e/": ""})
	dirs := selecting(governor.OpDelete, governor.Selector{Type: "dir"}, "")
	dirs.Recursive = true
	w.do(move("b.txt", "new/b.log"), selecting(governor.OpDelete, governor.Selector{Glob: "*.log"}, ""), dirs)
	w.holds(tree{"new/b.log": "b"})
}

func TestSelectedDuplicatesNameTheCopyThatStays(t *testing.T) {
	w := newWorld(t, tree{"old": "same", "new": "same", "other": "else"})
	w.setDate("old", 2001, time.May)
	req := w.request(selecting(governor.OpDelete, governor.Selector{Duplicate: true}, ""))
	if len(req.Ops) != 1 || req.Ops[0].Path != w.path("new") || req.Ops[0].SameAs != w.path("old") {
		t.Fatalf("the operations are %+v", req.Ops)
	}
	w.do(remove("old"))
	w.cannotApprove(req, governor.ErrStale)
}

func TestABadTemplateOrSelectorIsRefusedWithItsCause(t *testing.T) {
	w := newWorld(t, tree{"in/a/x.txt": "1", "in/b/x.txt": "2", "in/c/x.txt": "3"})
	in := governor.Selector{Under: "in"}
	moveTo := func(to string) governor.Op { return selecting(governor.OpMove, in, to) }
	for _, c := range []struct {
		op   governor.Op
		want error
		says string
	}{
		{moveTo("../{dir}/"), governor.ErrOutsideRoot, "outside"},
		{moveTo("out/{dir}/../../../{name}"), governor.ErrInvalid, "leave its folder"},
		{moveTo("out/{yr}/"), governor.ErrInvalid, "{yr}"},
		{moveTo("out/{year/"), governor.ErrInvalid, "without a }"},
		{moveTo(".ssh/{dir}/"), governor.ErrProtected, ".ssh"},
		{moveTo("out/"), governor.ErrExists, "would both become"},
		{replacing(moveTo("out/{name}")), governor.ErrExists, "would both become"},
		{keepingBoth(moveTo("out/{year}")), governor.ErrInvalid, "only a number"},
		{selecting(governor.OpDelete, governor.Selector{Glob: "*.pdf"}, ""), governor.ErrMissing, "matches nothing"},
		{selecting(governor.OpDelete, governor.Selector{}, ""), governor.ErrInvalid, "every file"},
		{selecting(governor.OpDelete, governor.Selector{Under: ".."}, ""), governor.ErrOutsideRoot, "outside"},
		{selecting(governor.OpMkdir, in, ""), governor.ErrInvalid, `"match" belongs to`},
		{governor.Op{Kind: governor.OpDelete, Path: "in", Match: &in}, governor.ErrInvalid, "not both"},
		{governor.Op{Kind: governor.OpOverwrite, Match: &in, Content: strings.NewReader("")}, governor.ErrInvalid, "one path"},
	} {
		if e := w.refuses(c.op, c.want, c.says); len(e.Problems) != 1 || e.Problems[0].Op != 1 {
			t.Errorf("%s: the problems are %+v, want one of operation 1", c.says, e.Problems)
		}
	}
	w.do(move("in/a/x.txt", "{name}"))
	w.holds(tree{"{name}": "1", "in/a/": "", "in/b/x.txt": "2", "in/c/x.txt": "3"})
}

func TestWhatAProtectedFileHoldsNeverShowsThroughAPlan(t *testing.T) {
	outcomes := func(secret string) (all []string) {
		w := newWorld(t, tree{"d/.env": secret, "d/a.txt": "needle"})
		for _, op := range []governor.Op{
			selecting(governor.OpDelete, governor.Selector{Contains: "needle"}, ""),
			selecting(governor.OpDelete, governor.Selector{Contains: "hay"}, ""),
			selecting(governor.OpDelete, governor.Selector{Duplicate: true}, ""),
			selecting(governor.OpDelete, governor.Selector{MinSize: 7}, ""),
			selecting(governor.OpCopy, governor.Selector{Under: "d"}, "backup/{dir}/"),
			removeCopy("d/a.txt", "d/.env"),
		} {
			req, err := w.try(op)
			outcome := req.Summary()
			if err != nil {
				outcome = err.Error()
			}
			for _, warning := range req.Warnings {
				outcome += "; " + warning.Message
			}
			all = append(all, strings.ReplaceAll(outcome, w.root, ""))
			if op.Kind == governor.OpCopy {
				w.warns(req.Warnings, "passed_over")
				token := w.approve(req).UndoToken
				w.holds(tree{"d/.env": secret, "d/a.txt": "needle", "backup/a.txt": "needle"})
				w.undo(token)
			}
		}
		return all
	}
	one, other := outcomes("needle"), outcomes("a longer stack of hay")
	for i := range one {
		if one[i] != other[i] {
			t.Errorf("the result depends on the protected file:\n%s\n%s", one[i], other[i])
		}
	}
}

func TestASelectorPassesOverWhatAnEarlierOneDeletes(t *testing.T) {
	w := newWorld(t, tree{"a.txt": "same", "b.txt": "same", "c.txt": "else"})
	w.setDate("a.txt", 2001, time.May)
	start := w.snapshot()
	plan := []governor.Op{
		selecting(governor.OpDelete, governor.Selector{Duplicate: true}, ""),
		selecting(governor.OpMove, governor.Selector{Kind: "document"}, "Documents/"),
	}
	token := w.do(plan...)
	w.holds(tree{"Documents/a.txt": "same", "Documents/c.txt": "else"})
	w.undo(token)
	w.isAsIt(start)

	req := w.request(plan...)
	w.write(tree{"a.txt": "edited"})
	w.cannotApprove(req, governor.ErrStale, "no longer be a copy")
}

func TestAPathThatThePlanTookAwayIsNotCalledMisspelt(t *testing.T) {
	w := newWorld(t, tree{"a.txt": "same", "b.txt": "same", "d/x": "x"})
	texts := governor.Selector{Glob: "*.txt"}
	for says, plan := range map[string][]governor.Op{
		"operation 1 deletes it":                          {remove("a.txt"), selecting(governor.OpMove, texts, "out/")},
		"operation 2 deletes it":                          {selecting(governor.OpCopy, texts, "out/"), remove("a.txt"), removeCopy("b.txt", "a.txt")},
		`operation 1 deletes "` + w.path("d"):             {removeTree("d"), edit("d/x", "x", "y")},
		`operation 1 moves it to "` + w.path("out/b.txt"): {selecting(governor.OpMove, texts, "out/"), remove("b.txt")},
	} {
		_, err := w.try(plan...)
		if e := w.failsWith(err, governor.ErrMissing, says); !strings.Contains(e.Hint, "change their order") {
			t.Errorf("%s: the hint is %q", says, e.Hint)
		}
	}
}

func TestASelectorThatReachesIntoARepositoryWarns(t *testing.T) {
	w := newWorld(t, tree{".git/HEAD": "", "a.txt": "a", "proj/.git/HEAD": "", "proj/README.md": "r", "proj/docs/b.txt": "b", "linked/.git": "gitdir: x", "linked/c.txt": "c"})
	documents := governor.Selector{Kind: "document"}
	req := w.request(selecting(governor.OpMove, documents, "Documents/"))
	w.warns(req.Warnings, "in_repository")
	if got := req.Warnings[0].Message; !strings.Contains(got, "3 files out of 2 git repositories") || !strings.Contains(got, w.path("linked/c.txt")) {
		t.Errorf("the warning is %q", got)
	}
	w.warns(w.request(selecting(governor.OpDelete, documents, "")).Warnings, "in_repository")
	for _, harmless := range []governor.Op{
		selecting(governor.OpCopy, documents, "Documents/"),
		selecting(governor.OpMove, governor.Selector{Under: "proj", Kind: "document"}, "Documents/"),
		selecting(governor.OpMove, governor.Selector{Glob: "README.md"}, "proj/docs/"),
	} {
		w.warns(w.request(harmless).Warnings)
	}
	_, err := w.reviewer.Approve(ctx, req.ID, governor.ApproveOptions{Skip: []string{w.path("proj"), w.path("linked")}})
	w.check(err)
	if _, err := os.Stat(w.path("proj/README.md")); err != nil {
		t.Error(err)
	}
}

func TestLeavingAPrivateFolderForANewOneWarns(t *testing.T) {
	w := newWorld(t, tree{"docs/private/a": "a", "docs/private/b": "b", "docs/open": "o", "vault/x": "x"})
	w.needs(modes)
	for name, mode := range map[string]os.FileMode{"docs": 0o755, "docs/private": 0o700, "docs/private/a": 0o644, "docs/private/b": 0o644, "vault": 0o700} {
		w.check(os.Chmod(w.path(name), mode))
	}
	all := governor.Selector{Under: "docs"}
	for _, kind := range []governor.OpKind{governor.OpCopy, governor.OpMove} {
		warnings := w.request(selecting(kind, all, "Archive/{dir}/")).Warnings
		w.warns(warnings, "private_folder")
		w.says(warnings, "private_folder", w.path("docs/private"), w.path("Archive/private"))
	}
	for _, harmless := range []governor.Op{
		selecting(governor.OpMove, all, "vault/{dir}/"),
		copyTo("docs/private", "Archive/"),
		move("docs/private/a", "docs/private/old/"),
		move("docs/open", "Archive/"),
	} {
		w.warns(w.request(harmless).Warnings)
	}
	w.check(os.Chmod(w.root, 0o700))
	w.warns(w.request(move("docs/private/a", "Archive/")).Warnings)
}
