//go:build linux || darwin

package main

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/internal/media/mediatest"
)

// The test binary is also the command, under that name.
func TestMain(m *testing.M) {
	if os.Args[0] == "tidy" {
		main()
		return
	}
	os.Exit(m.Run())
}

type world struct {
	*testing.T
	filetest.Place
}

func newWorld(t *testing.T, tree filetest.Tree) world {
	t.Parallel()
	return world{t, filetest.NewPlace(t, tree)}
}

// command has only the user's home directory on its PATH.
func (w world) command(args ...string) *exec.Cmd {
	self, err := os.Executable()
	filetest.Check(w, err)
	ctx, cancel := context.WithTimeout(w.Context(), time.Minute)
	w.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, self, args...)
	cmd.Args[0], cmd.Dir = "tidy", w.Dir
	cmd.Env = append(w.Env(), "PATH="+w.UserHome, "GORACE=atexit_sleep_ms=0", "GOCOVERDIR="+w.Dir)
	return cmd
}

func (w world) tidy() string {
	w.Helper()
	out, err := w.command("root").CombinedOutput()
	if err != nil {
		w.Fatalf("tidy: %v\n%s", err, out)
	}
	return string(out)
}

func (w world) reviewer() *governor.Reviewer {
	g, err := governor.Open(governor.Options{Home: w.Home})
	filetest.Check(w, err)
	return g.Reviewer(governor.Principal{Name: "test", AllOrgs: true})
}

// find returns the last group of pattern in out.
func (w world) find(out, pattern string) string {
	w.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(out)
	if match == nil {
		w.Fatalf("no %s in:\n%s", pattern, out)
	}
	return match[len(match)-1]
}

const (
	approveLine = `files approve (P-[0-9a-f]{32})`
	undoLine    = `files undo (U-[0-9a-f]{32})`
)

func (w world) approve(out string) governor.Request {
	w.Helper()
	req, err := w.reviewer().Approve(w.Context(), governor.ID(w.find(out, approveLine)), governor.ApproveOptions{})
	filetest.Check(w, err)
	return req
}

func (w world) undo(token governor.Token) {
	w.Helper()
	_, err := w.reviewer().Undo(w.Context(), token, governor.UndoOptions{})
	filetest.Check(w, err)
}

func (w world) holds(want filetest.Tree) {
	w.Helper()
	filetest.Equal(w, "the folder", filetest.Read(w, w.Root), want)
}

func (w world) configure(toml string) {
	filetest.Check(w, os.Mkdir(w.Home, 0o700))
	filetest.Check(w, os.WriteFile(filepath.Join(w.Home, "config.toml"), []byte(toml), 0o600))
}

func photo(day int) string {
	return mediatest.Photo{Taken: time.Date(2019, 7, day, 12, 0, 0, 0, time.Local)}.JPEG()
}

func TestParkApproveUndo(t *testing.T) {
	type tree = filetest.Tree
	for name, c := range map[string]struct{ before, after tree }{
		"by kind": {
			tree{"a.pdf": "1", "b.JPG": "2", "c.tar.gz": "3", "notes": "4"},
			tree{"Documents/a.pdf": "1", "Images/b.JPG": "2", "Archives/c.tar.gz": "3", "Other/notes": "4"},
		},
		"the best name is kept": {
			tree{"a (1).pdf": "x", "a copy.pdf": "x", "Copy of a.pdf": "x", "a": "x", "annual report.pdf": "x", "same size.pdf": "y"},
			tree{"Documents/annual report.pdf": "x", "Documents/same size.pdf": "y"},
		},
		"sorted files stay": {
			tree{"a.pdf": "x", "Documents/a (1).pdf": "x", "Documents/a (2).pdf": "x"},
			tree{"Documents/a (1).pdf": "x", "Documents/a (2).pdf": "x"},
		},
		"empty files are not copies": {
			tree{"a.txt": "", "b.txt": ""},
			tree{"Documents/a.txt": "", "Documents/b.txt": ""},
		},
		"a file that is left alone is no original": {
			tree{"a.txt": "x", ".env": "x", "b.part": "x", "Documents/.c": "x"},
			tree{"Documents/a.txt": "x", ".env": "x", "b.part": "x", "Documents/.c": "x"},
		},
		"names that are taken": {
			tree{"a.pdf": "1", "a (2).pdf": "2", "b.tar.gz": "3", "documents/a.pdf": "4", "Archives/b.tar.gz/": ""},
			tree{"documents/a (3).pdf": "1", "documents/a (2).pdf": "2", "Archives/b (2).tar.gz": "3", "documents/a.pdf": "4", "Archives/b.tar.gz/": ""},
		},
		"what is left alone": {
			tree{"a.png": "1", "tls.pem": "2", ".b.png": "3", "link.png": "-> dir/c.png", "dir/c.png": "4", "d.zip": "", "d.zip.part": "5", "e.crdownload": "6", "~$f.docx": "7"},
			tree{"Images/a.png": "1", "tls.pem": "2", ".b.png": "3", "link.png": "-> dir/c.png", "dir/c.png": "4", "d.zip": "", "d.zip.part": "5", "e.crdownload": "6", "~$f.docx": "7"},
		},
		"a kind's name is not a folder": {
			tree{"Documents": "1", "a.pdf": "2", "Images": "-> ..", "b.png": "3", "c.zip": "4"},
			tree{"Documents": "1", "a.pdf": "2", "Images": "-> ..", "b.png": "3", "Archives/c.zip": "4"},
		},
		"photos by date taken": {
			tree{"a.jpg": photo(1), "card/DCIM/a.jpg": photo(2), "card/DCIM/again.jpg": photo(1), "card/MISC/": ""},
			tree{"Photos/2019/07/a.jpg": photo(1), "Photos/2019/07/a (2).jpg": photo(2)},
		},
		"a folder is emptied whole or left alone": {
			tree{"app/a.go": "1", "app (1)/a.go": "1", "site/logo.jpg": photo(1), "site/a.go": "2", "site/b.go": "1", "repo/p.jpg": photo(2), "repo/.git/HEAD": "h", "new/": ""},
			tree{"app/a.go": "1", "site/logo.jpg": photo(1), "site/a.go": "2", "site/b.go": "1", "repo/p.jpg": photo(2), "repo/.git/HEAD": "h", "new/": ""},
		},
		"odd names": {
			tree{"~": "1", "-rf.txt": "2", "*.txt": "3", "a\x1b[2J\n\u202e.txt": "3", "b\x1b[2J.pem": "4"},
			tree{"Other/~": "1", "Documents/-rf.txt": "2", "Documents/*.txt": "3", "b\x1b[2J.pem": "4"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, c.before)
			start := filetest.Snapshot(t, w.Root)
			out := w.tidy()
			if strings.ContainsAny(out, "\x1b\u202e") {
				t.Errorf("a control character is printed: %q", out)
			}
			if again := w.tidy(); w.find(again, approveLine) != w.find(out, approveLine) {
				t.Errorf("a second run parked another plan:\n%s", again)
			}
			filetest.Equal(t, "while parked", filetest.Snapshot(t, w.Root), start)

			req := w.approve(out)
			w.holds(c.after)
			w.find(w.tidy(), "is tidy")
			w.holds(c.after)

			w.undo(req.UndoToken)
			w.holds(c.before)
		})
	}
}

func TestHardLinksAreNotCopies(t *testing.T) {
	w := newWorld(t, filetest.Tree{"a.txt": "x", "c.txt": "x"})
	filetest.Check(t, os.Link(filepath.Join(w.Root, "a.txt"), filepath.Join(w.Root, "b.txt")))
	w.approve(w.tidy())
	w.holds(filetest.Tree{"Documents/a.txt": "x", "Documents/b.txt": "x"})
}

func TestACopyStaysIfTheOriginalChangesBeforeApproval(t *testing.T) {
	w := newWorld(t, filetest.Tree{"a.pdf": "x", "Documents/a.pdf": "x"})
	id := governor.ID(w.find(w.tidy(), approveLine))
	filetest.Write(t, w.Root, filetest.Tree{"Documents/a.pdf": "edited"})
	if _, err := w.reviewer().Approve(t.Context(), id, governor.ApproveOptions{}); !errors.Is(err, governor.ErrStale) {
		t.Fatalf("got %v", err)
	}
}

func TestAFolderInsideASavedRootIsNoCauseForAWarning(t *testing.T) {
	w := newWorld(t, filetest.Tree{"inbox/a.pdf": "x"})
	w.configure("roots = ['" + w.Root + "']\n")
	out, err := w.command("root/inbox").CombinedOutput()
	if err != nil || strings.Contains(string(out), "warning") {
		t.Fatalf("%v\n%s", err, out)
	}
}

func TestOutputExplainsThePlan(t *testing.T) {
	w := newWorld(t, filetest.Tree{"a.pdf": "x", "a (1).pdf": "x", "tls.pem": "y"})
	out := w.tidy()
	for _, want := range []string{"same as a.pdf", `"tls.pem" is protected`, "move a.pdf to Documents/a.pdf", "delete a (1).pdf", "go run ./cmd/files approve P-"} {
		w.find(out, regexp.QuoteMeta(want))
	}
	filetest.Check(t, os.WriteFile(filepath.Join(w.UserHome, "files"), nil, 0o755))
	if out := w.tidy(); strings.Contains(out, "go run") {
		t.Errorf("files is on PATH, yet:\n%s", out)
	}
}

func TestUsersRestrictionsHold(t *testing.T) {
	w := newWorld(t, filetest.Tree{"taxes.pdf": "1", "a.png": "2", "b.zip": "3", "c.mp3": "4"})
	w.configure("protect = ['taxes*', 'Audio']\n[[rules]]\ndecision = 'deny'\npaths = ['*.png']\n")
	out := w.tidy()
	w.find(out, `left alone: .*a\.png`)
	w.approve(out)
	w.holds(filetest.Tree{"taxes.pdf": "1", "a.png": "2", "Archives/b.zip": "3", "c.mp3": "4"})
	w.find(w.tidy(), "nothing to do")
}

func TestItAsksEvenWhereARuleAllows(t *testing.T) {
	w := newWorld(t, filetest.Tree{"a.png": "1"})
	w.configure("roots = ['" + w.Root + "']\n[[rules]]\ndecision = 'allow'\nagents = ['tidy']\n")
	out := w.tidy()
	w.holds(filetest.Tree{"a.png": "1"})
	w.find(out, approveLine)
}

func TestDotDotFollowsLinks(t *testing.T) {
	w := newWorld(t, filetest.Tree{"a.png": "1", "sub/": ""})
	filetest.Check(t, os.Symlink("root/sub", filepath.Join(w.Dir, "link")))
	out, err := w.command("link/..").CombinedOutput()
	filetest.Check(t, err)
	w.find(string(out), `move a.png to Images/a.png`)
}

func TestBadArguments(t *testing.T) {
	w := newWorld(t, filetest.Tree{"a.txt": "1", ".ssh/": ""})
	for _, c := range []struct {
		args   []string
		status int
		want   string
	}{
		{[]string{"--help"}, 0, "usage"},
		{nil, 2, "usage"},
		{[]string{""}, 2, "usage"},
		{[]string{"--yes"}, 2, "usage"},
		{[]string{"root", "root"}, 2, "usage"},
		{[]string{"nowhere"}, 1, "tidy: .*nowhere"},
		{[]string{"root/a.txt"}, 1, "tidy: .*directory"},
		{[]string{"root/.ssh"}, 1, "tidy: .*protected"},
	} {
		cmd := w.command(c.args...)
		out, _ := cmd.CombinedOutput()
		if status := cmd.ProcessState.ExitCode(); status != c.status {
			t.Errorf("tidy %q exits %d, want %d:\n%s", c.args, status, c.status, out)
		}
		w.find(string(out), c.want)
	}
	w.holds(filetest.Tree{"a.txt": "1", ".ssh/": ""})
}
