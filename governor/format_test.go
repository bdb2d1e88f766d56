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
	filetest.Write(t, w.opts.Home, tree{"config.toml": "roots = [\"/srv/shop\"]\nkeep = \"forever\"\n\n[[rules]]\ndecision = \"deny\"\npaths = [\"*.sql\"]\n"})
	w.check(os.CopyFS(*writeFormat+"/home", os.DirFS(w.opts.Home)))
	w.check(os.WriteFile(*writeFormat+"/read.json", w.readAll(), 0o644))
}
