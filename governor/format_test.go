package governor_test

import (
	"encoding/json"
	"flag"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
)

// Each directory in testdata/formats is a home that a release wrote, with what
// that release read back from it. None may ever change; a new format adds one.
var writeFormat = flag.String("write-format", "", "write a home for a new stored format to this `directory`; /srv must be empty and writable")

// A reading is all that a home holds.
type reading struct {
	Reviews []governor.Review
	Trash   []governor.Trashed
	Log     []governor.LogEntry
}

func (w *world) readAll() []byte {
	var r reading
	for _, req := range w.list() {
		review, err := w.reviewer.Review(ctx, req.ID, governor.ReviewOptions{})
		w.check(err)
		r.Reviews = append(r.Reviews, review)
	}
	var err error
	r.Trash = w.trash()
	r.Log, err = w.reviewer.Log(ctx, governor.LogOptions{})
	w.check(err)
	data, err := json.MarshalIndent(r, "", " ")
	w.check(err)
	return []byte(strings.ReplaceAll(string(data), w.opts.Home, "HOME") + "\n")
}

// includes reports whether got has all that want has. Later releases may add fields.
func includes(got, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		got, ok := got.(map[string]any)
		for key := range want {
			// These are worded afresh on each read; only what is stored is pinned.
			ok = ok && (key == "summary" || includes(got[key], want[key]))
		}
		return ok
	case []any:
		got, ok := got.([]any)
		ok = ok && len(got) == len(want)
		for i := range want {
			ok = ok && includes(got[i], want[i])
		}
		return ok
	}
	return got == want
}

func TestFormatsOfEveryReleaseOpenWhole(t *testing.T) {
	formats, err := os.ReadDir("testdata/formats")
	filetest.Check(t, err)
	for _, format := range formats {
		dir := "testdata/formats/" + format.Name()
		w := &world{t: t, opts: governor.Options{Home: filetest.TempDir(t, ""), SavedRoots: []string{"/srv/shop"}}}
		w.check(os.CopyFS(w.opts.Home, os.DirFS(dir+"/home")))
		w.reopen()
		pinned, err := os.ReadFile(dir + "/read.json")
		w.check(err)
		read := w.readAll()
		var got, want any
		w.check(json.Unmarshal(read, &got))
		w.check(json.Unmarshal(pinned, &want))
		if !includes(got, want) {
			t.Errorf("%s now reads as:\n%s", dir, read)
		}
		// The doctor authenticates every record, seal, content file and manifest.
		for line := range strings.Lines(w.unsound(governor.DoctorOptions{})) {
			if !strings.HasPrefix(line, "permissions") { // git does not keep them
				t.Errorf("%s: %s", dir, line)
			}
		}
		t.Setenv("FILEGOV_HOME", w.opts.Home)
		if opts, err := governor.LoadOptions(); err != nil || len(opts.Rules) != 1 || opts.Keep != governor.KeepForever {
			t.Errorf("%s: the config reads as %+v, %v", dir, opts, err)
		}
	}
}

func TestFormatOfThisVersionIsWritten(t *testing.T) {
	if *writeFormat == "" {
		t.Skip("only with -write-format")
	}
	w := &world{t: t, root: "/srv/shop"}
	w.write(tree{"a.txt": "a\n", "caf\xe9": "c\n", "build/1.o": "1\n", "build/2.o": "2\n", "doc.md": "old\n"})
	w.opts = governor.Options{Home: "/srv/home", Roots: []string{w.root}, Expire: 200 * 365 * 24 * time.Hour}
	w.reopen()
	w.undo(w.do(move("caf\xe9", "menus/"), overwrite("doc.md", "undone\n")))
	w.undo(w.do(removeTree("build"), overwrite("doc.md", "new\n")), "build/1.o")
	_, err := w.reviewer.Deny(ctx, w.request(remove("a.txt")).ID, "still needed")
	w.check(err)
	w.refuses(remove(".env"), governor.ErrProtected)
	_, err = w.agent.Request(ctx, governor.Plan{Reason: "add notes", Ops: []governor.Op{overwrite("notes.md", "parked\n"), move("a.txt", "b.txt")}})
	w.check(err)
	w.observeTwoRuns()
	filetest.Write(t, w.opts.Home, tree{"config.toml": "roots = [\"/srv/shop\"]\ncheckpoint = [\"/srv/shop\"]\nkeep = \"forever\"\n\n[[rules]]\ndecision = \"deny\"\npaths = [\"*.sql\"]\n"})
	w.check(os.CopyFS(*writeFormat+"/home", os.DirFS(w.opts.Home)))
	w.check(os.RemoveAll(*writeFormat + "/home/locks"))
	w.reopen()
	w.check(os.WriteFile(*writeFormat+"/read.json", w.readAll(), 0o644))
}

// observeTwoRuns leaves one run in effect and one rewound, with a person's change between them.
func (w *world) observeTwoRuns() {
	w.write(tree{"src/main.c": "1\n", "src/old.c": "old\n", "todo": "mine\n", "version": "1\n"})
	w.restart(func(o *governor.Options) { o.Checkpoint = o.Roots })
	w.checkpoint()
	w.session("kept").sh("echo 2 >src/main.c; rm src/old.c")
	w.shell("rm todo")
	rewound := w.session("rewound")
	rewound.sh("echo 2 >version")
	rewound.sh("echo 3 >version; echo log >changes")
	rewound.undoRun()
}

func TestFormat2RequestsApproveAndItsRunsUndo(t *testing.T) {
	w := newWorld(t, nil)
	w.needs(anyName)
	w.needs(modes)
	w.check(os.CopyFS(w.opts.Home, os.DirFS("testdata/formats/2/home")))
	w.write(tree{"a.txt": "a\n", "caf\xe9": "c\n", "build/1.o": "1\n", "doc.md": "new\n", "src/main.c": "2\n", "version": "1\n"})
	w.restart(func(o *governor.Options) { o.Checkpoint = o.Roots })
	_, err := w.g.MoveRoot(ctx, "/srv/shop", w.root)
	w.check(err)

	for _, req := range w.list(governor.StatusExecuted, governor.StatusUndone) {
		switch {
		case req.Scope.Run == "rewound":
			w.undoWith(req.RedoToken, governor.UndoOptions{})
		case req.Status == governor.StatusExecuted:
			w.undo(req.UndoToken)
		}
	}
	w.approve(w.list(governor.StatusPending)[0])
	w.holds(tree{
		"b.txt": "a\n", "notes.md": "parked\n", "caf\xe9": "c\n", "build/1.o": "1\n", "build/2.o": "2\n", "doc.md": "old\n",
		"src/main.c": "1\n", "src/old.c": "old\n", "todo": "mine\n", "version": "3\n", "changes": "log\n",
	})
	_, err = w.reviewer.VerifyLog(ctx)
	w.check(err)
}
