package governor_test

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/internal/disk/digest"
	"github.com/filegov/filegov/internal/disk/fsys"
)

var (
	copyTo = governor.Copy
	mkdir  = governor.Mkdir
)

func keepingBoth(op governor.Op) governor.Op {
	op.KeepBoth = true
	return op
}

func replacing(op governor.Op) governor.Op {
	op.Replace = true
	return op
}

func removeCopy(path, sameAs string) governor.Op {
	return governor.Op{Kind: governor.OpDelete, Path: path, SameAs: sameAs}
}

func TestACopyKeepsMetadataReportsProgressAndIsUndone(t *testing.T) {
	var applied governor.Progress
	w := newWorld(t, tree{"d/a": "aaa", "d/e/b": "b", "d/empty/": "", "d/link": "-> a"}, func(o *governor.Options) {
		o.OnProgress = func(p governor.Progress) {
			if p.Task == governor.TaskApplying {
				applied = p
			}
		}
	})
	w.check(os.Chmod(w.path("d/a"), 0o640))
	w.check(os.Chtimes(w.path("d/a"), time.Time{}, time.Unix(1e9, 0)))
	start := w.snapshot()

	token := w.do(copyTo("d", "backups/new/"))
	filetest.Equal(t, "the copy", filetest.Snapshot(t, w.path("backups/new/d")), filetest.Snapshot(t, w.path("d")))
	if applied.Bytes != 4 || !applied.Done {
		t.Errorf("the last progress was %+v", applied)
	}
	w.undo(token)
	w.isAsIt(start)
}

func TestACopyIsOfWhatThePlanHasMadeSoFar(t *testing.T) {
	w := newWorld(t, tree{"d/a": "a", "d/gone": "g", "d/e/b": "b", "in": "i"})
	start := w.snapshot()
	token := w.do(
		remove("d/gone"), move("in", "d/e/"), edit("d/a", "a", "A"), copyTo("d", "c"),
		edit("d/a", "A", "1"), edit("c/a", "A", "2"), move("c/e/b", "b"), removeTree("d/e"),
	)
	w.holds(tree{"d/a": "1", "c/a": "2", "c/e/in": "i", "b": "b"})
	w.undo(token)
	w.isAsIt(start)
}

func TestACopyNeedsAFreePathOutsideItself(t *testing.T) {
	w := newWorld(t, tree{"a": "a", "b": "b", "d/x": "x"})
	w.refuses(copyTo("a", "b"), governor.ErrExists)
	w.refuses(replacing(copyTo("a", "d")), governor.ErrExists, "directory")
	w.refuses(replacing(copyTo("a", "a")), governor.ErrInvalid, "onto itself")
	w.refuses(copyTo("d", "d/"), governor.ErrInvalid, "into itself")
	w.refuses(copyTo("a", "../a"), governor.ErrOutsideRoot)
	w.refuses(keepingBoth(replacing(copyTo("a", "b"))), governor.ErrInvalid, "not both")

	token := w.do(replacing(copyTo("a", "b")))
	w.holds(tree{"a": "a", "b": "a", "d/x": "x"})
	w.undo(token)
	w.holds(tree{"a": "a", "b": "b", "d/x": "x"})
}

func TestACopyIsStaleOnceItsSourceChanges(t *testing.T) {
	w := newWorld(t, tree{"d/a": "a"})
	req := w.request(copyTo("d", "c"))
	w.write(tree{"d/new": "n"})
	w.cannotApprove(req, governor.ErrStale, "changed inside")
}

func TestProtectedFilesAreNeverCopied(t *testing.T) {
	w := newWorld(t, tree{".env": "secret", "d/sub/.env": "secret", "e/a": "a", "link": "-> d"}, func(o *governor.Options) { o.AskContainsProtected = true })
	w.refuses(copyTo(".env", "out"), governor.ErrProtected)
	w.refuses(copyTo("link/sub/.env", "out"), governor.ErrProtected)
	w.refuses(copyTo("e/a", "id_rsa"), governor.ErrProtected)
	if e := w.refuses(copyTo("d", "out"), governor.ErrProtected); !strings.Contains(e.Hint, "match") {
		t.Errorf("the hint is %q", e.Hint)
	}
	_, err := w.try(move("d", "e/"), copyTo("e", "out"))
	w.failsWith(err, governor.ErrProtected)

	// One that appears after the last check, as the copy is about to be made.
	req := w.request(copyTo("e", "out"))
	plant := sync.OnceFunc(func() { w.write(tree{"e/.env": "secret"}) })
	restore := fsys.Intercept(func(op, path string) error {
		if op == "mkdir" && strings.HasSuffix(path, "-out") {
			plant()
		}
		return nil
	})
	_, err = w.reviewer.Approve(ctx, req.ID, governor.ApproveOptions{})
	restore()
	w.failsWith(err, governor.ErrStale)
	if _, err := os.Lstat(w.path("out")); err == nil {
		t.Fatal("the copy was made")
	}
}

func TestMkdirMakesParentsAndUndoTakesOnlyWhatItMade(t *testing.T) {
	w := newWorld(t, tree{"file": "f", "d/": ""})
	w.refuses(mkdir("d"), governor.ErrExists)
	w.refuses(mkdir("file"), governor.ErrExists, "is a file")
	w.refuses(mkdir("file/x"), governor.ErrInvalid)
	w.refuses(mkdir("d/.git"), governor.ErrProtected)

	token := w.do(mkdir("d/x/y/"))
	w.holds(tree{"file": "f", "d/x/y/": ""})
	w.write(tree{"d/x/y/later": "l"})
	_, err := w.reviewer.Undo(ctx, token, governor.UndoOptions{})
	w.failsWith(err, governor.ErrConflict)
	w.check(os.Remove(w.path("d/x/y/later")))
	w.undo(token)
	w.holds(tree{"file": "f", "d/": ""})
}

func TestKeepBothNumbersANameThatIsTaken(t *testing.T) {
	w := newWorld(t, tree{"a.jpg": "1", "x/a.jpg": "2", "to/a.jpg": "3", "to/a (2).jpg": "4", "b.tar.gz": "5", ".rc": "6", "v1.2/f": "7"})
	w.do(
		keepingBoth(move("a.jpg", "to/")), keepingBoth(move("x/a.jpg", "to/")), remove("x"),
		keepingBoth(copyTo("b.tar.gz", ".")), keepingBoth(copyTo(".rc", ".rc")), keepingBoth(copyTo("v1.2", "v1.2")),
	)
	w.holds(tree{
		"to/a.jpg": "3", "to/a (2).jpg": "4", "to/a (3).jpg": "1", "to/a (4).jpg": "2",
		"b.tar.gz": "5", "b (2).tar.gz": "5", ".rc": "6", ".rc (2)": "6", "v1.2/f": "7", "v1.2 (2)/f": "7",
	})
}

func TestTwoFilesForOneNameAreBothNamed(t *testing.T) {
	w := newWorld(t, tree{"may/IMG_1.JPG": "1", "june/IMG_1.JPG": "2"})
	_, err := w.try(move("may/IMG_1.JPG", "all/"), move("june/IMG_1.JPG", "all/"))
	e := w.failsWith(err, governor.ErrExists, "operation 1", "operation 2", "may/IMG_1.JPG", "june/IMG_1.JPG")
	if !strings.Contains(e.Hint, "keep_both") || strings.Contains(e.Hint, "replace") {
		t.Errorf("the hint is %q", e.Hint)
	}
	w.warns(w.request(move("may/IMG_1.JPG", "all/"), replace("june/IMG_1.JPG", "all/")).Warnings, "collision")
}

func TestSameAsNeedsASecondIdenticalFileThatStays(t *testing.T) {
	large := strings.Repeat("x", digest.HashLimit)
	w := newWorld(t, tree{"a": "same", "b": "same", "c": "sane", "d/e": "same", ".env": "same", "link": "-> a", "big1": large + "1", "big2": large + "1", "big3": large + "3"})
	w.check(os.Link(w.path("a"), w.path("hard")))
	for _, c := range [][3]string{
		{"a", "c", "not identical"}, {"big1", "big3", "not identical"},
		{"a", "a", "same file"}, {"a", "d/../a", "same file"}, {"a", "hard", "same file"},
		{"a", "link", "not a regular file"}, {"link", "b", "not a regular file"}, {"a", "d", "not a regular file"},
	} {
		w.refuses(removeCopy(c[0], c[1]), governor.ErrInvalid, c[2])
	}
	w.refuses(removeCopy("a", "absent"), governor.ErrMissing)
	w.refuses(removeCopy("a", ".env"), governor.ErrProtected)
	w.refuses(removeCopy("c", ".env"), governor.ErrProtected)
	for _, later := range []governor.Op{remove("d/e"), removeTree("d"), overwrite("d/e", "same"), replace("c", "d/e")} {
		_, err := w.try(removeCopy("a", "d/e"), later)
		w.failsWith(err, governor.ErrInvalid, "deletes or replaces that too")
	}
	req := w.approve(w.request(removeCopy("big1", "big2"), move("big2", "kept")))
	if req.Ops[0].SameAs != w.path("big2") {
		t.Errorf("the effect is %+v", req.Ops[0])
	}
}

func TestTwoRequestsCannotRemoveBothCopies(t *testing.T) {
	w := newWorld(t, tree{"a": "same", "b": "same", "c": "same"})
	first, second, third := w.request(removeCopy("a", "b")), w.request(removeCopy("b", "a")), w.request(removeCopy("c", "b"))
	if plain := w.request(remove("a")); plain.ID == first.ID {
		t.Fatal("same_as is not part of the fingerprint")
	}
	w.approve(first)
	w.cannotApprove(second, governor.ErrStale)
	w.editKeepingTimes("b", "else")
	w.cannotApprove(third, governor.ErrStale, "no longer be a copy")
}

func TestTheCreateRuleMatchesWhatOnlyAdds(t *testing.T) {
	w := newWorld(t, tree{"a": "a", "b": "b"}, allowing(governor.OpCreate))
	for _, op := range []governor.Op{mkdir("d"), copyTo("a", "c"), keepingBoth(copyTo("a", "b")), overwrite("new", "n")} {
		w.gets(governor.StatusExecuted, op)
	}
	for _, op := range []governor.Op{replacing(copyTo("a", "b")), overwrite("a", "x"), edit("a", "a", "y"), move("a", "e"), remove("a")} {
		w.gets(governor.StatusPending, op)
	}
}

func TestARuleOnOverwriteMatchesOnlyTheDestinationOfACopy(t *testing.T) {
	w := newWorld(t, tree{"src/notes.md": "n", "src/x.lock": "l", "private/p": "p"}, allowing(governor.OpCreate), func(o *governor.Options) {
		o.Rules = append(o.Rules,
			governor.Rule{Decision: governor.Deny, Ops: []governor.OpKind{governor.OpOverwrite}, Paths: []string{"src/**", "out/**/*.lock"}},
			governor.Rule{Decision: governor.Deny, Paths: []string{"private/**"}})
	})
	w.gets(governor.StatusExecuted, copyTo("src", "backup"))
	w.refuses(copyTo("backup/notes.md", "src/other.md"), governor.ErrDenied)
	w.refuses(copyTo("src", "out/"), governor.ErrDenied)
	w.refuses(copyTo("private/p", "p"), governor.ErrDenied)
}

func TestAnUnknownKindIsNeverTakenForAnother(t *testing.T) {
	w := newWorld(t, tree{"a": "a"})
	for _, kind := range []governor.OpKind{"", "shred", governor.OpRestore, governor.OpCreate} {
		op := governor.Op{Kind: kind, Path: w.path("a"), Content: strings.NewReader("x")}
		w.refuses(op, governor.ErrInvalid, fmt.Sprintf("%q", kind))
		if j := w.g.Hook(acme).Judge(ctx, governor.Call{Dir: w.root, AtRisk: []governor.Op{op}}); j.Verdict != governor.VerdictRefuse {
			t.Errorf("a call with the kind %q gets the verdict %s", kind, j.Verdict)
		}
	}
}

func TestMovingADirectoryWithAProtectedEntryNamesTheSetting(t *testing.T) {
	w := newWorld(t, tree{"old/code/app/.git/HEAD": "h"})
	if e := w.refuses(move("old", "new"), governor.ErrProtected); !strings.Contains(e.Hint, "contains_protected") {
		t.Errorf("the hint is %q", e.Hint)
	}
}

func TestAnUndoThatTakesTheLastCopySaysSo(t *testing.T) {
	w := newWorld(t, tree{"a": "same"})
	copied := w.do(governor.Op{Kind: governor.OpCopy, Path: "a", To: "d/b"})
	deleted := w.do(removeCopy("a", "d/b"))
	w.warns(w.undoWith(copied, governor.UndoOptions{DryRun: true}).Warnings, "last_copy")

	back := w.undo(deleted)
	w.warns(back.Warnings)
	w.warns(w.undoWith(back.UndoToken, governor.UndoOptions{DryRun: true}).Warnings)
	w.warns(w.undo(copied).Warnings)
	w.warns(w.undo(back.UndoToken).Warnings, "last_copy")
}

func TestUndoingOnlyTheCopyOfWhatWasThenDeletedSaysSo(t *testing.T) {
	w := newWorld(t, tree{"a": "same"})
	token := w.do(copyTo("a", "bk/"), remove("a"))
	w.warns(w.undoWith(token, governor.UndoOptions{DryRun: true}).Warnings)
	w.warns(w.undo(token, "bk/a").Warnings, "last_copy")
}

func TestRewindingACopyWithTheDeleteOfItsSourceLosesNothing(t *testing.T) {
	w := newWorld(t, tree{"a": "same"})
	w.do(governor.Op{Kind: governor.OpCopy, Path: "a", To: "b"})
	w.do(removeCopy("a", "b"))
	undos := w.rewindRun()
	for _, undo := range undos {
		w.warns(undo.Warnings)
	}
	w.holds(tree{"a": "same"})
	w.warns(w.undo(undos[0].UndoToken).Warnings)
	w.holds(tree{"b": "same"})
}
