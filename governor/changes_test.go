package governor_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
)

func TestAnOccupiedDestinationNeedsReplace(t *testing.T) {
	for name, occupant := range map[string]string{"file": "old", "dangling link": "-> nowhere"} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, tree{"a": "new", "b": occupant, "dir/": ""})
			start := w.snapshot()
			w.refuses(move("a", "b"), governor.ErrExists)
			w.refuses(replace("a", "dir"), governor.ErrExists, "directory")
			token := w.do(replace("a", "b"))
			w.holds(tree{"b": "new", "dir/": ""})
			w.undo(token)
			w.isAsIt(start)
		})
	}
}

func TestMovingOntoAnotherNameOfTheSameFile(t *testing.T) {
	w := newWorld(t, tree{"a": "shared"})
	w.needs(links)
	w.check(os.Link(w.path("a"), w.path("b")))
	w.warns(w.request(overwrite("a", "splits")).Warnings, "hard_link")
	token := w.do(replace("a", "b"))
	w.holds(tree{"b": "shared"})
	w.undo(token)
	w.holds(tree{"a": "shared", "b": "shared"})
}

func TestMovesMakeParentsAndUndoRemovesTheEmptyOnes(t *testing.T) {
	w := newWorld(t, tree{"a": "a", "b": "b", "sub/c": "c"})
	w.refuses(move("sub", "sub/inner/"), governor.ErrInvalid, "into itself")
	w.refuses(move("a", "a"), governor.ErrInvalid, "onto itself")
	token := w.do(move("a", "x/y/"), move("b", "used/b2"), move("sub/c", "."))
	w.holds(tree{"x/y/a": "a", "used/b2": "b", "c": "c", "sub/": ""})
	w.write(tree{"used/later": "work"})
	w.undo(token)
	w.holds(tree{"a": "a", "b": "b", "sub/c": "c", "used/later": "work"})
}

func TestAPlanIsSimulatedInOrder(t *testing.T) {
	w := newWorld(t, tree{"a": "1", "b": "2"})
	_, err := w.try(move("a", "c"), move("b", "c"))
	w.failsWith(err, governor.ErrExists, "operation 2")
	_, err = w.try(remove("a"), move("a", "c"))
	w.failsWith(err, governor.ErrMissing, "operation 2")
	w.do(move("a", "tmp"), move("b", "a"), move("tmp", "b"), overwrite("c", "one two"), edit("c", "two", "2"))
	w.holds(tree{"a": "2", "b": "1", "c": "one 2"})
}

func TestAMoveBetweenRoots(t *testing.T) {
	w := newWorld(t, tree{"dir/a": "a"})
	other := filepath.Join(w.outside, "other")
	filetest.Write(t, other, nil)
	w.reopen(func(o *governor.Options) { o.Roots = append(o.Roots, other) })
	token := w.do(move(w.path("dir"), other+"/"))
	filetest.Equal(t, "the other root", filetest.Read(t, other), tree{"dir/a": "a"})
	w.undo(token)
	w.holds(tree{"dir/a": "a"})
}

func TestOverwriteKeepsModeOwnerAndAttributes(t *testing.T) {
	w := newWorld(t, tree{"run.sh": "old", "private": "old"})
	w.needs(modes)
	w.check(os.Chmod(w.path("run.sh"), 0o755))
	w.check(os.Chmod(w.path("private"), 0o600))
	filetest.SetXattr(w.path("run.sh"), "user.origin", "kept")
	if os.Geteuid() == 0 {
		w.check(os.Chown(w.path("run.sh"), 1234, 5678))
	}
	start := w.snapshot()
	token := w.do(overwrite("run.sh", "new"), overwrite("private", "new"))
	w.holds(tree{"run.sh": "new", "private": "new"})
	for name, now := range w.snapshot() {
		if got, want := strings.Split(now, "mtime")[0], strings.Split(start[name], "mtime")[0]; got != want {
			t.Errorf("%s is %s, want %s", name, got, want)
		}
	}
	w.undo(token)
	w.isAsIt(start)
}

func TestNewEntriesTurnOutAsIfMadeInPlace(t *testing.T) {
	w := newWorld(t, tree{"team/": ""})
	w.needs(modes)
	if os.Geteuid() == 0 {
		w.check(os.Chown(w.path("team"), 0, 4321))
	}
	w.check(os.Chmod(w.path("team"), 0o770|os.ModeSetgid))
	// user::rwx group::rwx other::---
	filetest.SetXattr(w.path("team"), "system.posix_acl_default", "\x02\x00\x00\x00"+"\x01\x00\x07\x00\xff\xff\xff\xff"+"\x04\x00\x07\x00\xff\xff\xff\xff"+"\x20\x00\x00\x00\xff\xff\xff\xff")
	w.do(overwrite("team/ours/file", "x"), overwrite("ours", "x"))
	w.check(os.Mkdir(w.path("team/theirs"), 0o777))
	w.check(os.WriteFile(w.path("team/theirs/file"), nil, 0o666))
	w.check(os.WriteFile(w.path("theirs"), nil, 0o666))
	now := w.snapshot()
	for _, ours := range []string{"team/ours", "team/ours/file", "ours"} {
		theirs := strings.Replace(ours, "ours", "theirs", 1)
		if got, want := strings.Split(now[ours], "mtime")[0], strings.Split(now[theirs], "mtime")[0]; got != want {
			t.Errorf("%s is %s, want %s", ours, got, want)
		}
	}
}

func TestOverwriteWritesExactlyTheBytesGivenAndWarns(t *testing.T) {
	const windows, latin = "\xef\xbb\xbfone\r\ntwo\r\n", "caf\xe9 one\n"
	w := newWorld(t, tree{"windows.txt": windows, "latin.txt": latin})
	w.warns(w.request(overwrite("windows.txt", "one\ntwo\n")).Warnings, "bom", "line_endings")
	w.warns(w.request(overwrite("latin.txt", "café one\n")).Warnings, "encoding")

	edits := w.request(edit("windows.txt", "one", "1", "two", "2"), edit("latin.txt", "one", "1"))
	w.warns(edits.Warnings)
	w.approve(edits)
	w.holds(tree{"windows.txt": "\xef\xbb\xbf1\r\n2\r\n", "latin.txt": "caf\xe9 1\n"})
	w.do(overwrite("windows.txt", "one\ntwo\n"), overwrite("latin.txt", "\x00\xff"))
	w.holds(tree{"windows.txt": "one\ntwo\n", "latin.txt": "\x00\xff"})
}

func TestAnEditMustMatchExactlyOnce(t *testing.T) {
	w := newWorld(t, tree{"f": "aaa b"})
	w.refuses(edit("f", "aa", "x"), governor.ErrInvalid, "more than once")
	w.refuses(edit("f", "b", "c", "b", "d"), governor.ErrInvalid, "edit 2", "does not occur")
	w.refuses(edit("f", "", "x"), governor.ErrInvalid, "empty")
	w.refuses(edit("absent", "a", "b"), governor.ErrMissing)
}

func TestOverwriteFollowsAFinalLinkAndShowsBoth(t *testing.T) {
	w := newWorld(t, tree{"GUIDE.md": "-> docs/guide.md", "docs/guide.md": "old", "docs/other.md": "old"})
	req := w.request(overwrite("GUIDE.md", "new"))
	w.warns(req.Warnings, "symlink")
	if e := req.Ops[0]; e.Via != w.path("GUIDE.md") || e.Path != w.path("docs/guide.md") {
		t.Fatalf("the effect is %+v", e)
	}
	w.approve(req)
	w.holds(tree{"GUIDE.md": "-> docs/guide.md", "docs/guide.md": "new", "docs/other.md": "old"})

	req = w.request(overwrite("GUIDE.md", "newer"))
	w.check(os.Remove(w.path("GUIDE.md")))
	w.write(tree{"GUIDE.md": "-> docs/other.md"})
	w.cannotApprove(req, governor.ErrStale, "now leads to", "other.md")
}

func TestMissingContentIsAnErrorAndEmptyContentShrinks(t *testing.T) {
	w := newWorld(t, tree{"long.txt": strings.Repeat("a line of text\n", 900), "dir/": ""})
	w.refuses(governor.Overwrite("long.txt", nil), governor.ErrInvalid, "content")
	w.refuses(overwrite("dir", "x"), governor.ErrInvalid, "regular file")
	w.refuses(overwrite("new/", "x"), governor.ErrInvalid, "regular file")
	w.warns(w.request(overwrite("long.txt", "two\nlines\n")).Warnings, "shrink")
	w.warns(w.request(move("long.txt", "moved"), edit("moved", strings.Repeat("a line of text\n", 900), strings.Repeat("b line of text\n", 900)), overwrite("moved", "")).Warnings, "shrink")
	req := w.request(overwrite("long.txt", ""))
	w.warns(req.Warnings, "shrink")
	w.approve(req)
	w.holds(tree{"long.txt": "", "dir/": ""})
}

func TestDeletingALinkLeavesItsTarget(t *testing.T) {
	w := newWorld(t, tree{"dangling": "-> no/where", "linked": "-> dir", "dir/a": "a", "tree/inner": "-> ../dir"})
	start := w.snapshot()
	token := w.do(remove("dangling"), remove("linked/"), removeTree("tree"))
	w.holds(tree{"dir/a": "a"})
	w.undo(token)
	w.isAsIt(start)
}

func TestADirectoryThatIsNotEmptyNeedsRecursive(t *testing.T) {
	w := newWorld(t, tree{"full/a": "a", "nested/empty/": ""})
	w.refuses(remove("full"), governor.ErrNotEmpty, "1 file")
	w.refuses(remove("nested"), governor.ErrNotEmpty)
	w.do(remove("nested/empty"), remove("nested"), move("full/a", "a"), remove("full"))
	w.holds(tree{"a": "a"})
}

func TestOddNamesKeepTheirBytesAndPrintOnOneLine(t *testing.T) {
	w := newWorld(t, nil)
	w.needs(anyName)
	w.write(tree{"caf\xe9": "1", "two\nlines": "2", "\x1b[2Jwiped\u202e": "3"})
	start := w.snapshot()
	req, err := w.agent.Request(ctx, governor.Plan{Reason: "\x1b]0;title\a", Ops: []governor.Op{move("caf\xe9", "th\xe9"), remove("two\nlines"), remove("\x1b[2Jwiped\u202e")}})
	w.check(err)

	var decoded governor.Request
	data, err := json.Marshal(w.status(req.ID))
	w.check(err)
	w.check(json.Unmarshal(data, &decoded))
	if e := decoded.Ops[0]; string(e.PathBase64) != w.path("caf\xe9") || string(e.ToBase64) != w.path("th\xe9") {
		t.Fatalf("JSON has %+v", e)
	}
	review, err := w.reviewer.Review(ctx, req.ID, governor.ReviewOptions{})
	w.check(err)
	if text := review.String(); strings.ContainsAny(text, "\x1b\a\u202e") || !strings.Contains(text, `two\nlines`) || !strings.Contains(text, `caf\xe9`) {
		t.Fatalf("the review reads %q", text)
	}
	token := w.approve(req).UndoToken
	w.holds(tree{"th\xe9": "1"})
	w.undo(token)
	w.isAsIt(start)
}

func TestARefusalListsEveryRefusedOperation(t *testing.T) {
	files, ops := tree{}, []governor.Op{}
	for i := range 300 {
		files[fmt.Sprint("in/", i)] = "x"
		ops = append(ops, move(fmt.Sprint("in/", i), "out/"))
		if i%15 == 0 {
			files[fmt.Sprint("out/", i)] = "taken"
		}
	}
	w := newWorld(t, files)
	_, err := w.try(ops...)
	e := w.failsWith(err, governor.ErrExists, "20 of 300", "out/0", "out/285")
	if len(e.Problems) != 20 || e.Problems[1].Op != 16 || len(w.list()) != 0 {
		t.Fatalf("the problems are %+v", e.Problems)
	}
	log, err := w.reviewer.Log(ctx, governor.LogOptions{})
	if w.check(err); len(log) != 1 || log[0].Event != "refused" || len(log[0].Paths) != 20 {
		t.Fatalf("the log is %+v", log)
	}
}

func TestThePreviewShowsWhatIsReallyLeftInADeletedFolder(t *testing.T) {
	files, ops := tree{}, []governor.Op{}
	for i := range 30 {
		files[fmt.Sprint("inbox/", i)] = "1234"
		if i < 20 {
			ops = append(ops, move(fmt.Sprint("inbox/", i), "kept/"))
		}
	}
	w := newWorld(t, files)
	start := w.snapshot()
	req := w.request(append(ops, removeTree("inbox"))...)
	if e := req.Ops[20]; e.Files != 10 || e.Bytes != 40 || e.Type != "dir" {
		t.Fatalf("the delete is %+v", e)
	}
	review, err := w.reviewer.Review(ctx, req.ID, governor.ReviewOptions{})
	w.check(err)
	for _, want := range []string{"delete inbox, move 0 and 19 more into kept/", "move 20 into kept/", "to see all 21 operations"} {
		if !strings.Contains(review.String(), want) {
			t.Errorf("no %q in:\n%s", want, review)
		}
	}
	w.undo(w.approve(req).UndoToken)
	w.isAsIt(start)
}

func TestReviewMasksSecretsAndAgentsGetNoContent(t *testing.T) {
	const secret = "ghp_0123456789abcdefghijABCDEFGHIJ012345"
	w := newWorld(t, tree{"ci.yml": "name: build\n", "logo.png": "\x89PNG\x00"})
	req := w.request(overwrite("ci.yml", "name: build\ntoken: "+secret+"\n"), overwrite("logo.png", "\x00\x01"), overwrite("huge", strings.Repeat("x", 2<<20)))
	data, err := json.Marshal(req)
	if w.check(err); strings.Contains(string(data), "name: build") || strings.Contains(string(data), secret) {
		t.Fatalf("the agent is given %s", data)
	}
	masked, err := w.reviewer.Review(ctx, req.ID, governor.ReviewOptions{})
	w.check(err)
	w.warns(masked.Warnings, "secrets_masked")
	if text := masked.String(); strings.Contains(text, secret) || !strings.Contains(text, "+token: ") || !strings.Contains(text, "binary") || !strings.Contains(text, "too large") {
		t.Fatalf("the review reads:\n%s", text)
	}
	revealed, err := w.reviewer.Review(ctx, req.ID, governor.ReviewOptions{Reveal: true})
	if w.check(err); !strings.Contains(revealed.Diffs[0].Text, secret) {
		t.Fatalf("the diff is %q", revealed.Diffs[0].Text)
	}

	w.reopen(func(o *governor.Options) { o.Protect = []string{"ci.yml"} })
	hidden, err := w.reviewer.Review(ctx, req.ID, governor.ReviewOptions{})
	if w.check(err); hidden.Diffs[0].Text != "" || !strings.Contains(hidden.Diffs[0].Note, "protected") {
		t.Fatalf("a protected file is shown: %+v", hidden.Diffs[0])
	}
}

func TestTheReaderStaysBehindTheGate(t *testing.T) {
	w := newWorld(t, tree{".env": "secret", "a.txt": "abc", "b/": "", "env": "-> .env", "out": "-> .."})
	reader := w.g.Reader()
	page, err := reader.ReadDir(ctx, ".", governor.ReadDirOptions{Limit: 2, Hash: true})
	w.check(err)
	if env, a := page.Entries[0], page.Entries[1]; !page.More || page.Total != 5 || !env.Protected || env.SHA256 != "" || env.Bytes != 0 || a.Bytes != 3 || !strings.HasPrefix(a.SHA256, "ba7816bf") {
		t.Fatalf("the page is %+v", page)
	}
	page, err = reader.ReadDir(ctx, w.root, governor.ReadDirOptions{After: "a.txt"})
	if w.check(err); len(page.Entries) != 3 || page.Entries[0].Type != "dir" || page.More {
		t.Fatalf("the page is %+v", page)
	}
	for path, want := range map[string]error{".env": governor.ErrProtected, "env": governor.ErrProtected, "out": governor.ErrOutsideRoot, "absent": governor.ErrMissing, "b": governor.ErrInvalid} {
		_, err := reader.Open(path)
		w.failsWith(err, want)
	}
	_, err = reader.ReadDir(ctx, "a.txt", governor.ReadDirOptions{})
	w.failsWith(err, governor.ErrInvalid)
}

func TestNoSummaryHidesThatAMoveReplacesAFile(t *testing.T) {
	files, ops := tree{"m/thesis.tex": "years of work", "z": "z"}, []governor.Op{}
	for i := range 24 {
		files[fmt.Sprint(i)] = "x"
		ops = append(ops, move(fmt.Sprint(i), "m/"))
	}
	w := newWorld(t, files)
	review, err := w.reviewer.Review(ctx, w.request(append(ops, replace("z", "m/thesis.tex"))...).ID, governor.ReviewOptions{})
	if w.check(err); !strings.Contains(review.Summary(), "replacing 1 file") || !strings.Contains(review.String(), "to m/thesis.tex (1 B, replacing 13 B)") {
		t.Fatalf("the review reads:\n%s", review)
	}
}
