package governor_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
)

func TestBothSpellingsOfALinkedRootGiveOneRequest(t *testing.T) {
	w := newWorld(t, tree{"a.txt": "a"})
	w.needs(links)
	link := filepath.Join(w.outside, "link")
	w.check(os.Symlink(w.root, link))
	w.reopen(func(o *governor.Options) { o.Roots = []string{link} })

	first, second := w.request(remove(link+"/a.txt")), w.request(remove(w.path("a.txt")))
	if first.ID != second.ID || !second.Repeated || first.Ops[0].Path != w.path("a.txt") {
		t.Fatalf("got %+v and %+v", first, second)
	}
}

func TestPathsOutsideTheRootAreRefused(t *testing.T) {
	w := newWorld(t, tree{"a.txt": "a", "out": "-> ../shop-old", "ext.md": "-> ../shop-old/x"})
	filetest.Write(t, w.outside, tree{"shop-old/x": "x"})
	for _, op := range []governor.Op{
		remove("../shop-old/x"), remove(w.root + "-old/x"), remove("out/x"), remove("out/../shop-old/x"), remove("../absent"),
		remove("../shop-old/x/below-a-file"), remove(".."), remove("/"), move("a.txt", "../a.txt"), move("a.txt", "out/"), overwrite("ext.md", "new"),
	} {
		w.refuses(op, governor.ErrOutsideRoot)
	}
}

func TestRelativePathsStartAtTheRootUnlessThePlanSaysOtherwise(t *testing.T) {
	w := newWorld(t, tree{"log/a.txt": "the root's", "sub/log/a.txt": "sub's"})
	filetest.Write(t, w.outside, tree{"log/a.txt": "the process's"})
	t.Chdir(w.outside)
	if got := w.request(remove("log/a.txt")).Ops[0].Path; got != w.path("log/a.txt") {
		t.Fatalf("resolved to %s", got)
	}
	req, err := w.agent.Request(ctx, governor.Plan{Dir: w.path("sub"), Ops: []governor.Op{remove("log/a.txt")}})
	if w.check(err); req.Ops[0].Path != w.path("sub/log/a.txt") {
		t.Fatalf("resolved to %s", req.Ops[0].Path)
	}

	w.reopen(func(o *governor.Options) { o.Roots = append(o.Roots, filepath.Join(w.outside, "log")) })
	w.refuses(remove("log/a.txt"), governor.ErrInvalid, w.root, w.outside+"/log")
	w.reopen(func(o *governor.Options) { o.Roots = nil })
	w.refuses(remove("log/a.txt"), governor.ErrOutsideRoot, "no root")
}

func TestAURIIsDecodedOnceAndAPlainPathNever(t *testing.T) {
	w := newWorld(t, tree{"my docs/a": "a", "50%20off.txt": "encoded", "50 off.txt": "spaced", "~/x": "a folder named ~"})
	t.Setenv("HOME", w.path("my docs"))
	for typed, want := range map[string]string{
		"file://" + w.root + "/my%20docs/a":    "my docs/a",
		"file://" + w.root + "/50%2520off.txt": "50%20off.txt",
		"50%20off.txt":                         "50%20off.txt",
		"~/a":                                  "my docs/a",
		"./~/x":                                "~/x",
	} {
		if got := w.request(remove(typed)).Ops[0].Path; got != w.path(want) {
			t.Errorf("%q resolved to %q", typed, got)
		}
	}
	w.refuses(remove("file://elsewhere/a"), governor.ErrInvalid)
}

func TestAMissingNameIsAnsweredWithItsLookAlike(t *testing.T) {
	const shot, decomposed = "Shot 9.15.00\u202fAM.png", "cafe\u0301/menu.txt"
	w := newWorld(t, tree{shot: "narrow", decomposed: "menu"})
	for typed, want := range map[string]string{"Shot 9.15.00 AM.png": shot, "caf\u00e9/menu.txt": decomposed} {
		lookAlike := w.refuses(remove(typed), governor.ErrMissing, `\u`).Problems[0].LookAlike
		if lookAlike != w.path(want) {
			t.Fatalf("the look-alike of %q is %q", typed, lookAlike)
		}
		w.request(remove(lookAlike))
	}
	w.warns(w.request(overwrite("Shot 9.15.00 AM.png", "x")).Warnings, "look_alike")

	w.write(tree{"Shot 9.15.00 AM.png": "plain", "caf\u00e9/menu.txt": "composed"})
	w.do(remove("Shot 9.15.00 AM.png"), overwrite(decomposed, "new menu"), removeTree("caf\u00e9"))
	w.holds(tree{shot: "narrow", decomposed: "new menu"})
}

func TestTheRootItselfAndEmptyPathsAreRefused(t *testing.T) {
	w := newWorld(t, tree{"sub/deep/a": "a"})
	for _, path := range []string{".", "./", "sub/..", w.root, w.root + "/"} {
		w.refuses(removeTree(path), governor.ErrProtected, "root")
	}
	for _, path := range []string{"", "sub/deep/..", "sub/.", "a\x00b", "absent/../sub", "sub/deep/a/b", strings.Repeat("n", 300), "new/" + strings.Repeat("n", 300)} {
		w.refuses(removeTree(path), governor.ErrInvalid)
	}
	w.reopen(func(o *governor.Options) { o.Roots = append(o.Roots, w.path("sub/deep")) })
	w.refuses(removeTree(w.path("sub")), governor.ErrProtected, "root")
}

func TestPathsAreNeverPatterns(t *testing.T) {
	w := newWorld(t, tree{"[id].tsx": "1", "i.tsx": "2", "-f": "3", "{a,b}": "4", "a": "5"})
	w.do(remove("[id].tsx"), remove("-f"), remove("{a,b}"))
	w.holds(tree{"i.tsx": "2", "a": "5"})
}

func TestTheDenylistHoldsAsTypedAndAsResolved(t *testing.T) {
	w := newWorld(t, tree{".git/config": "c", "alias": "-> .git", "keys/id": "k", ".ssh": "-> keys", "env": "-> .env", "a.txt": "a"})
	for _, op := range []governor.Op{
		overwrite("alias/config", "x"), overwrite(".GIT/config", "x"), move("a.txt", "alias/"), remove(".ssh/id"), overwrite("env", "x"),
	} {
		w.refuses(op, governor.ErrProtected)
	}
	// A link that the plan itself puts in place is no way around.
	_, err := w.try(move("alias", "moved"), overwrite("moved/config", "x"))
	w.failsWith(err, governor.ErrProtected, "operation 2")

	w.do(remove("alias/")) // the link, slash or not
	if _, err := os.Stat(w.path(".git/config")); err != nil {
		t.Fatal(err)
	}
}

func TestADirectoryIsGatedByAllThatIsInIt(t *testing.T) {
	w := newWorld(t, tree{".env": "1", "svc/.env": "2", "svc/main.go": "3", ".env.example": "4", ".gitignore": "5", ".github/ci.yml": "6", "cfg/settings.json": "7"})
	w.refuses(remove(".env"), governor.ErrProtected, `rule ".env"`)
	for _, op := range []governor.Op{remove("svc/.env"), remove("svc"), removeTree("svc"), move("svc", "svc2")} {
		if p := w.refuses(op, governor.ErrProtected, "svc/.env", `rule ".env"`).Problems[0]; p.Rule != ".env" || p.Path != w.path("svc/.env") {
			t.Fatalf("the problem is %+v", p)
		}
	}
	w.refuses(move("cfg", ".claude"), governor.ErrProtected, ".claude/settings.json")
	_, err := w.try(move("cfg/settings.json", "new/settings.json"), move("new", ".gemini"))
	w.failsWith(err, governor.ErrProtected, ".gemini/settings.json")
	w.request(remove(".env.example"), remove(".gitignore"), removeTree(".github"))
}

func TestContainsProtectedCanAskButAlwaysNeedsAPerson(t *testing.T) {
	w := newWorld(t, tree{"svc/.env": "1", "app/.filegov.toml": ""}, func(o *governor.Options) {
		o.AskContainsProtected, o.Approver, o.Rules = true, governor.ApproveAll("robot"), []governor.Rule{{Decision: governor.Allow}}
	})
	w.refuses(remove("svc/.env"), governor.ErrProtected)
	w.refuses(removeTree("app"), governor.ErrProtected, ".filegov.toml")

	moving := w.request(move("svc", "svc2"))
	w.warns(moving.Warnings, "contains_protected")
	w.write(tree{"svc/id_rsa": "not shown"})
	w.cannotApprove(moving, governor.ErrStale)

	w.do(removeTree("svc"))
	w.holds(tree{"app/.filegov.toml": ""})
}

func TestSmallKeyFilesAreProtectedAndSlideDecksAreNot(t *testing.T) {
	deck := strings.Repeat("s", 64<<10+1)
	w := newWorld(t, tree{"tls.key": "secret", "talk.key": deck, "a.txt": "a"})
	for _, op := range []governor.Op{remove("tls.key"), overwrite("tls.key", deck), overwrite("new.key", "small"), move("a.txt", "b.key")} {
		w.refuses(op, governor.ErrProtected, "*.key")
	}
	w.do(overwrite("talk.key", deck+"more"), move("talk.key", "talks/"))
}

func TestOwnFilesCannotBeLiftedOrMadeARoot(t *testing.T) {
	w := newWorld(t, tree{"a.txt": "a", ".ssh/": "", ".mcp.json": "{}"})
	w.reopen(func(o *governor.Options) { o.Home, o.Unprotect = w.path("dot/filegov"), []string{"*", "**/*"} })
	w.request(remove("a.txt"))
	for _, op := range []governor.Op{
		remove("dot/filegov/key"), overwrite("dot/filegov/config.toml", ""), removeTree("dot"), move("dot", "gone"),
		overwrite(".filegov.toml", ""), move("a.txt", ".filegov-trash/"), remove(".mcp.json"), overwrite(".codex/hooks.json", ""),
	} {
		w.refuses(op, governor.ErrProtected)
	}
	for _, root := range []string{"/", w.path(".ssh"), w.path("dot/filegov")} {
		_, err := governor.Open(governor.Options{Home: w.opts.Home, Roots: []string{root}})
		w.failsWith(err, governor.ErrProtected, "cannot be a root")
	}
	_, err := governor.Open(governor.Options{Home: w.opts.Home, Roots: []string{w.path("absent")}})
	w.failsWith(err, governor.ErrMissing)
	_, err = governor.Open(governor.Options{Home: w.opts.Home, Roots: []string{w.path("a.txt")}})
	w.failsWith(err, governor.ErrInvalid)
}

func TestARootInsideASavedOneShedsNoRestriction(t *testing.T) {
	w := newWorld(t, tree{"sub/taxes/a": "1", "sub/private/b": "2", "sub/testdata/k.pem": "3", "sub/ok": "4", ".filegov.toml": `protect = ["sub/private"]`})
	w.reopen(func(o *governor.Options) {
		o.Roots, o.SavedRoots, o.ProjectFiles = []string{w.path("sub")}, []string{w.root}, true
		o.Protect, o.Unprotect = []string{"sub/taxes/**"}, []string{"testdata/**"}
		o.Rules = []governor.Rule{{Decision: governor.Allow, Roots: o.SavedRoots}}
	})
	for _, path := range []string{"taxes/a", "private/b", "testdata/k.pem"} {
		w.refuses(remove(path), governor.ErrProtected)
	}
	review, err := w.reviewer.Review(ctx, w.request(remove("ok")).ID, governor.ReviewOptions{})
	w.check(err)
	w.warns(review.Warnings)

	w.reopen(func(o *governor.Options) { o.SavedRoots, o.Rules = nil, nil })
	review, err = w.reviewer.Review(ctx, review.ID, governor.ReviewOptions{})
	w.check(err)
	w.warns(review.Warnings, "unsaved_root")
}

func TestAChangeOfCaseOnlyMovesAndUndoes(t *testing.T) {
	w := newWorld(t, tree{"index.html": "page", "Docs/a": "a"})
	start := w.snapshot()
	req := w.request(move("index.html", "Index.html"), move("Docs", "docs"))
	if req.Ops[0].Replaces {
		t.Fatal("the file would replace itself")
	}
	token := w.approve(req).UndoToken
	w.holds(tree{"Index.html": "page", "docs/a": "a"})
	w.undo(token)
	w.isAsIt(start)
}

func TestADiskThatIgnoresCaseIsSimulatedAsSuch(t *testing.T) {
	w := newWorld(t, tree{"README.md": "r", "a": "1", "b": "2"})
	if w.has(caseSensitive) {
		w.refuses(remove("readme.md"), governor.ErrMissing, "README.md")
		return
	}
	w.refuses(move("a", "readme.MD"), governor.ErrExists)
	_, err := w.try(move("a", "new/X"), move("b", "NEW/x"))
	w.failsWith(err, governor.ErrExists)
	w.undo(w.do(remove("readme.md")))
	w.holds(tree{"README.md": "r", "a": "1", "b": "2"})
}
