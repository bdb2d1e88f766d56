//go:build unix

package cli

import (
	"fmt"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
)

// manyMoves returns count files, and a plan that moves them into two directories.
func manyMoves(count int) (filetest.Tree, string) {
	tree, ops := filetest.Tree{}, []string{}
	for i := range count {
		name := fmt.Sprintf("f%04d", i)
		tree[name] = "x"
		ops = append(ops, fmt.Sprintf(`{"op":"move","path":%q,"to":"d%d/"}`, name, i%2))
	}
	return tree, `{"ops":[` + strings.Join(ops, ",") + `]}`
}

func TestReviewTakesOneKeyForEachDecision(t *testing.T) {
	t.Parallel()
	s := newSite(t, filetest.Tree{"a": "old\n", "b": "", "c": "", "d": ""}, "")
	s.output(strings.NewReader("new\n"), "request", "overwrite", "a", "--reason", "fresher")
	s.output(nil, "request", "delete", "b")
	s.output(nil, "request", "delete", "c")

	c := s.console("review")
	wantText(t, c.answer("y"), "3 requests to go", "-old", "+new", "the agent's reason: fresher")
	wantText(t, c.answer("n"), "executed P-", "delete    b")
	c.expect("(optional): ")
	c.press("in usx\x7fe\r")
	wantText(t, c.answer("s"), "why: in use", "delete    c")
	c.expect("waiting for new requests")
	s.wantStatuses("executed denied pending")

	s.output(nil, "request", "delete", "d")
	wantText(t, c.answer("u"), "delete    d")
	wantText(t, c.answer("q"), "undid U-", "delete    d")
	c.exits(0)
	s.wantStatuses("undone denied pending pending")
	filetest.Equal(t, "root", filetest.Read(t, s.Root), filetest.Tree{"a": "old\n", "b": "", "c": "", "d": ""})
}

func TestUndoKeyWithdrawsAGrantAndSparesEarlierApprovals(t *testing.T) {
	t.Parallel()
	s := newSite(t, filetest.Tree{"a": "", "b": ""}, "")
	s.output(nil, "request", "delete", "a")
	g, err := governor.Open(governor.Options{Home: s.Home, Roots: []string{s.Root}})
	filetest.Check(t, err)
	g.Hook(governor.Scope{}).Judge(t.Context(), governor.Call{
		Tool: "Bash", Dir: s.Root, Content: "rm b && make", AtRisk: []governor.Op{governor.Delete(s.Root + "/b")},
	})

	c := s.console("review")
	c.answer("y")
	wantText(t, c.answer("y"), "rm b && make", "run that once")
	wantText(t, c.expect("[u] undo  [q] quit"), "granted P-")
	c.press("u")
	wantText(t, c.expect("[q] quit"), "cancelled P-")
	c.press("q")
	c.exits(0)
	s.wantStatuses("executed cancelled")
}

func TestStrayKeysDecideNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t, filetest.Tree{"a": "", "b": ""}, "")
	s.output(nil, "request", "delete", "a")
	s.output(nil, "request", "delete", "b")

	c := s.console("review")
	c.press("y\n") // before anything is shown
	c.answer("s")
	c.expect("s\r\n")
	c.press("y") // a second key for the same request
	c.answer("yes please, a paste")
	c.press("\x03")
	c.exits(0)
	s.wantStatuses("pending pending")
}

func TestAPathTypedWhereNothingCanBeLeftOutDecidesNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t, filetest.Tree{"y": ""}, "")
	s.output(nil, "request", "delete", "y")

	c := s.console("review")
	c.answer("x")
	c.expect("press Enter to go back: ")
	c.press("y")
	c.expect("y")
	c.press("\r")
	c.answer("q")
	c.exits(0)
	s.wantStatuses("pending")
}

func TestReviewRunsOnlyWhatItShowed(t *testing.T) {
	t.Parallel()
	s := newSite(t, filetest.Tree{"a": "old", "b": ""}, "")
	s.output(nil, "request", "delete", "a")
	s.output(nil, "request", "delete", "b")

	c := s.console("review")
	c.expect(question)
	filetest.Write(t, s.Root, filetest.Tree{"a": "edited"})
	c.press("y")
	c.expect(question)
	s.configure(`protect = ["b"]`)
	c.press("y")
	c.expect("waiting for new requests")
	filetest.Check(t, c.cmd.Process.Signal(syscall.SIGTERM))
	c.exits(0)
	s.wantStatuses("stale denied")
}

func TestLargePlansAreGroupedUntilAllIsAskedFor(t *testing.T) {
	t.Parallel()
	tree, plan := manyMoves(200)
	s := newSite(t, tree, "")
	wantText(t, s.output(strings.NewReader(plan), "request", "plan"), "200 operations in all", "files show --all P-")

	c := s.console("review")
	short := c.answer("v")
	wantText(t, short, "move      100 into d0/", "… and 97 more", "press v")
	if lines := strings.Count(short, "\n"); lines > 23 {
		t.Errorf("the short form takes %d lines", lines)
	}
	if moves := strings.Count(c.answer("q"), "→"); moves != 200 {
		t.Errorf("the full form has %d moves", moves)
	}
	c.exits(0)
}

func TestPromptReadsTheTerminalWhenContentIsOnStdin(t *testing.T) {
	t.Parallel()
	s := newSite(t, filetest.Tree{"a": "old\n"}, "")
	cmd := s.command("request", "overwrite", "a", "--approval", "auto")
	cmd.Stdin = strings.NewReader("y\n")
	c := onTerminal(t, cmd)
	wantText(t, c.expect("help > "), "\x1b[31m-old", "\x1b[32m+y")
	s.wantStatuses("pending")
	c.press("y")
	c.exits(0)
	filetest.Equal(t, "root", filetest.Read(t, s.Root), filetest.Tree{"a": "y\n"})

	c = s.console("request", "overwrite", "a")
	c.expect("stdin is a terminal")
	c.exits(2)
}

func TestPromptThatIsNotAnsweredLeavesTheRequestParked(t *testing.T) {
	t.Parallel()
	s := newSite(t, filetest.Tree{"a": ""}, `approval = "interactive"`)
	c := s.console("request", "delete", "a")
	c.answer("\x03")
	c.expect("to approve: files approve P-")
	c.exits(0)

	c = s.console("request", "delete", "a")
	c.expect(question)
	filetest.Check(t, c.cmd.Process.Signal(syscall.SIGTERM))
	c.exits(0)
	s.wantStatuses("pending")

	c = s.console("request", "delete", "a")
	c.answer("n")
	c.expect("(optional): ")
	c.press("no\r")
	c.exits(3)
	s.wantStatuses("denied")
}

func TestConfirmationCoversOnlyWhatWasListed(t *testing.T) {
	t.Parallel()
	s := newSite(t, filetest.Tree{"a": "", "b": ""}, "")
	s.output(nil, "request", "delete", "a")

	c := s.console("approve", "--all")
	c.expect("approve 1 request? [y/N] ")
	c.press("\r")
	c.exits(3)

	c = s.console("approve", "--all")
	c.expect("[y/N] ")
	s.output(nil, "request", "delete", "b")
	c.press("y")
	c.exits(0)
	s.wantStatuses("executed pending")

	c = s.console("trash", "purge", "--all")
	c.expect("for good? [y/N] ")
	s.output(nil, "approve", "--all", "--yes")
	c.press("y")
	c.exits(0)
	s.output(nil, "undo")
	filetest.Equal(t, "root", filetest.Read(t, s.Root), filetest.Tree{"b": ""})
	if kept := s.output(nil, "trash"); strings.Count(kept, "\n") != 1 {
		t.Errorf("the trash keeps:\n%s", kept)
	}
}

func TestTablesFitTheTerminal(t *testing.T) {
	t.Parallel()
	name := strings.Repeat("長", 60)
	s := newSite(t, filetest.Tree{name: ""}, "")
	id := strings.Fields(s.output(nil, "request", "delete", name))[1]
	c := s.console("approvals")
	table := c.expect("files review")
	wantText(t, table, "ID          STATUS", id[:10]+"  pending", "s ago", "長…")
	if strings.Contains(table, "\x1b") || strings.Count(table, "長") > 20 {
		t.Errorf("coloured despite NO_COLOR, or too wide:\n%s", table)
	}
	c.exits(0)

	deep := strings.Repeat("directory/", 10) + "name.txt"
	filetest.Write(t, s.Root, filetest.Tree{deep: ""})
	s.output(nil, "request", "delete", deep, "--yes")
	c = s.console("trash")
	wantText(t, c.expect("purge"), "…/directory/directory/name.txt")
	c.exits(0)
}

func TestTheQuestionIsAskedWithTheEffectsInSight(t *testing.T) {
	t.Parallel()
	s := newSite(t, filetest.Tree{"tree/a": "", "tree/b": "", "text": strings.Repeat("old line\n", 200)}, "")
	s.output(strings.NewReader(`{"ops":[{"op":"delete","path":"tree","recursive":true},{"op":"overwrite","path":"text","content":"new"}]}`), "request", "plan")

	c := s.console("review")
	first := c.answer("v")
	if rows := strings.Count(first, "\n") + 1; rows > 24 {
		t.Errorf("the first view takes %d rows:\n%s", rows, first)
	}
	const gist = "delete tree, overwrite text (3 files, 3 B), with 1 warning\r\n[y] approve"
	wantText(t, first, "delete    tree/", "-old line", "press v", gist)
	wantText(t, c.answer("q"), "+new", gist)
	c.exits(0)
}

func TestReviewLeavesOperationsOut(t *testing.T) {
	t.Parallel()
	s := newSite(t, filetest.Tree{"a": "", "aa": "", "Photo.JPG": "", "edited": ""}, "")
	s.output(nil, "request", "delete", "a", "aa", "Photo.JPG", "edited")
	filetest.Write(t, s.Root, filetest.Tree{"edited": "mine"})
	wantText(t, s.output(nil, "approvals", "--json"), `"code":"stale"`)

	c := s.console("review")
	wantText(t, c.answer("x"), "the request is stale", "stale, 1 left out")
	c.expect("again): ")
	c.press("a\r") // a whole path, so not "aa" too
	wantText(t, c.answer("x"), "2 left out")
	c.expect("again): ")
	c.press("photo\r")
	wantText(t, c.answer("y"), "3 left out")
	wantText(t, c.expect("waiting for new requests"), "left out 3 of the 4 operations")
	c.expect("quit")
	c.press("q")
	c.exits(0)
	filetest.Equal(t, "root", filetest.Read(t, s.Root), filetest.Tree{"a": "", "Photo.JPG": "", "edited": "mine"})
}

func TestManySmallEditsShowAChangeAndAreViewedInAPager(t *testing.T) {
	t.Parallel()
	tree := filetest.Tree{}
	for i := range 30 {
		tree[fmt.Sprint("f", i)] = "1\n2\n3\nlimit = 100\n5\n6\n7\n"
	}
	s := newSite(t, tree, "")
	s.output(strings.NewReader(`{"ops":[{"op":"overwrite","match":{"glob":"f*"},"edits":[{"old":"100","new":"700"}]}]}`), "request", "plan")

	c := onTerminal(t, withEnv(s.command("review"), "NO_COLOR=1", "TERM=xterm", "PAGER=sed 's/^/paged: /'"))
	first := c.answer("v")
	if rows := strings.Count(first, "\n") + 1; rows > 24 {
		t.Errorf("the first view takes %d rows:\n%s", rows, first)
	}
	wantText(t, first, "+limit = 700\r\n         ^\r\n")
	wantText(t, c.answer("q"), "paged: --- f29")
	c.exits(0)
}

func TestAPersonGetsOneLineAChangeFromTheLog(t *testing.T) {
	t.Parallel()
	const deep = "projects/clients/acme/2024/drafts/"
	s := newSite(t, filetest.Tree{deep + "Report.pdf": "", "other": ""}, "")
	s.output(nil, "request", "move", "--yes", deep+"Report.pdf", deep+"archive/")
	s.output(nil, "request", "delete", "--yes", "other")

	c := s.console("log")
	shown := c.expect("to look at a request")
	c.exits(0)
	wantText(t, shown, "Report.pdf", "archive/", "delete other")
	if lines := strings.Count(shown, "\n"); lines != 3 {
		t.Errorf("there are %d lines:\n%s", lines, shown)
	}
	found := s.output(nil, "log", "--find", "REPORT")
	if strings.Count(found, "\n") != 3 || strings.Contains(found, "delete other") {
		t.Errorf("a pipe gets:\n%s", found)
	}
}

func TestReviewOutlastsItsServerAndKeepsWhatWasLeftOut(t *testing.T) {
	t.Parallel()
	s := newSite(t, filetest.Tree{"a": "", "b": ""}, "")
	s.output(nil, "request", "delete", "a", "b")
	address := "unix:" + filepath.Join(filepath.Dir(s.Root), "socket")
	first := onTerminal(t, s.direct("serve", "--listen", address))
	first.expect("listening on")

	c := onTerminal(t, withEnv(s.elsewhere(address)("review"), "NO_COLOR=1"))
	c.answer("x")
	c.expect("again): ")
	c.press("a\r")
	c.expect(question)
	filetest.Check(t, first.cmd.Process.Signal(syscall.SIGTERM))
	first.exits(0)
	c.press("y")
	wantText(t, c.expect("waiting for an answer"), "no answer from the server")
	s.wantStatuses("pending")

	s.listening("serve", "--listen", address)
	wantText(t, c.answer("y"), "1 left out")
	c.expect("waiting for new requests")
	c.expect("quit")
	c.press("q")
	c.exits(0)
	filetest.Equal(t, "root", filetest.Read(t, s.Root), filetest.Tree{"a": ""})
}
