package mcp_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"strings"
	"testing"
	"time"

	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/internal/media/mediatest"
)

// A messyHome is 3,000 files as a person leaves them, and what is true of them.
type messyHome struct {
	files    filetest.Tree
	taken    map[string]time.Time // by photo
	old      []string             // last changed in 2015
	copies   []string             // of older downloads
	invoices []string             // that mention Acme
}

func newMessyHome() *messyHome {
	h := &messyHome{files: filetest.Tree{".ssh/id_ed25519": "key", "Notes/.env": "thw secret of Acme"}, taken: map[string]time.Time{}}
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 1400 { // cameras start their numbers again, so names repeat
		name := fmt.Sprintf("Camera/%dCANON/IMG_%04d.JPG", 100+i/200, i%200)
		h.taken[name] = time.Date(2020, 1, 1, 0, 0, i, 0, time.Local).AddDate(0, 0, random.IntN(1000))
		h.files[name] = mediatest.Photo{Taken: h.taken[name]}.JPEG()
	}
	for i := range 600 {
		name := fmt.Sprintf("Downloads/download %d.zip", i)
		h.files[name] = fmt.Sprint("archive ", i)
		if i%2 == 0 {
			again := fmt.Sprintf("Downloads/download %d (1).zip", i)
			h.files[again] = h.files[name]
			h.old, h.copies = append(h.old, name), append(h.copies, again)
		}
	}
	for i := range 200 {
		h.files[fmt.Sprintf("Notes/note %d.md", i)] = fmt.Sprint("the note ", i)
		if i < 30 {
			h.files[fmt.Sprintf("Notes/note %d.md", i)] = fmt.Sprint("thw note and thw number ", i)
		}
	}
	for i := range 100 {
		name, customer := fmt.Sprintf("Invoices/%d/invoice-%d.pdf", 2020+i%4, i), "Globex"
		if i%9 == 0 {
			h.invoices, customer = append(h.invoices, name), "Acme"
		}
		h.files[name] = mediatest.PDF(fmt.Sprintf("Invoice %d for %s", i, customer))
	}
	for i := 0; len(h.files) < 3000; i++ {
		h.files[fmt.Sprintf("Thesis/chapter %d/figure-%d.dat", i%12, i)] = fmt.Sprint("data ", i)
	}
	return h
}

// A meteredHost counts what a model would write and read.
type meteredHost struct {
	host
	calls, bytes int
}

func (m *meteredHost) call(tool, args string) answer {
	m.Helper()
	a := m.host.call(tool, args)
	m.calls++
	m.bytes += len(tool) + len(args) + len(a.text)
	if a.Error.Code != "" {
		m.Fatalf("%s failed: %s", tool, a.text)
	}
	return a
}

func (m *meteredHost) checkBudget() {
	tokens := m.bytes * 2 / 5 // paths and ids take far more tokens than prose does
	m.Logf("%d calls, %d bytes, at most %d tokens", m.calls, m.bytes, tokens)
	if m.calls > 3 || tokens > 4000 {
		m.Errorf("that is over 3 calls or 4,000 tokens")
	}
}

// A chore is a change that a model previews with find_files, asks for, and hears back about.
type chore struct {
	name, preview, tool, args string
	change                    func(want filetest.Tree)
}

func (h *messyHome) chores() []chore {
	plan := func(op string) string { return `{"reason": "you asked me to", "ops": [` + op + `]}` }
	const photos, copies = `{"under": "Camera", "kind": "image"}`, `{"under": "Downloads", "duplicate": true}`
	const old, typos = `{"under": "Downloads", "before": "2020"}`, `{"glob": "*.md", "contains": "thw "}`
	return []chore{
		{"sort photos", photos, "request_plan", plan(`{"op": "move", "match": ` + photos + `, "to": "Photos/{year}/{month}/", "keep_both": true}`), h.sortPhotos},
		{"remove duplicates", copies, "request_plan", plan(`{"op": "delete", "match": ` + copies + `}`), func(want filetest.Tree) {
			for _, name := range h.copies {
				delete(want, name)
			}
		}},
		{"back up a folder", `{"under": "Thesis"}`, "request_copy", `{"path": "Thesis", "to": "Backups/"}`, func(want filetest.Tree) {
			for name, content := range h.files {
				if strings.HasPrefix(name, "Thesis/") {
					want["Backups/"+name] = content
				}
			}
		}},
		{"make a folder", "", "request_mkdir", `{"path": "Taxes/2026"}`, func(want filetest.Tree) { want["Taxes/2026/"] = "" }},
		{"archive what is old", old, "request_plan", plan(`{"op": "move", "match": ` + old + `, "to": "Archive/{dir}/"}`), func(want filetest.Tree) {
			for _, name := range h.old {
				want["Archive/"+path.Base(name)] = want[name]
				delete(want, name)
			}
		}},
		{"fix a word", typos, "request_plan", plan(`{"op": "overwrite", "match": ` + typos + `, "edits": [{"old": "thw ", "new": "the ", "all": true}]}`), func(want filetest.Tree) {
			for i := range 30 {
				want[fmt.Sprintf("Notes/note %d.md", i)] = fmt.Sprint("the note and the number ", i)
			}
		}},
	}
}

func (h *messyHome) sortPhotos(want filetest.Tree) {
	for i := range len(h.taken) {
		name := fmt.Sprintf("Camera/%dCANON/IMG_%04d.JPG", 100+i/200, i%200)
		stem := "Photos/" + h.taken[name].Format("2006/01/") + strings.TrimSuffix(path.Base(name), ".JPG")
		to := stem + ".JPG"
		for n := 2; want[to] != ""; n++ {
			to = fmt.Sprintf("%s (%d).JPG", stem, n)
		}
		want[to] = want[name]
		want[path.Dir(name)+"/"] = ""
		delete(want, name)
	}
}

func TestAModelKeepsAMessyHomeInThreeCallsAChore(t *testing.T) {
	t.Parallel()
	home := newMessyHome()
	p := newPlace(t, home.files)
	for _, name := range home.old {
		filetest.Check(t, os.Chtimes(p.Root+"/"+name, time.Time{}, time.Date(2015, 6, 1, 0, 0, 0, 0, time.Local)))
	}
	start := filetest.Snapshot(t, p.Root)
	session := p.start(newest, nil, "--read-tools")
	metered := func(t *testing.T) *meteredHost { return &meteredHost{host: host{t, session.callTool, session.close}} }

	for _, c := range home.chores() {
		t.Run(c.name, func(t *testing.T) {
			model := metered(t)
			if c.preview != "" {
				model.call("find_files", `{"match": `+c.preview+`, "limit": 10}`)
			}
			id := model.call(c.tool, c.args).ID
			p.run("approve", string(id))
			outcome := model.call("request_status", `{"id": "`+string(id)+`"}`)
			model.checkBudget()

			want := maps.Clone(home.files)
			c.change(want)
			filetest.Equal(t, "after it", filetest.Read(t, p.Root), want)
			p.run("undo", string(outcome.UndoToken))
			filetest.Equal(t, "after one undo", filetest.Snapshot(t, p.Root), start)
		})
	}
	t.Run("find the invoices that mention a name", func(t *testing.T) {
		model := metered(t)
		found := model.call("find_files", `{"match": {"contains": "Acme"}}`).text
		model.checkBudget()
		contains(t, found, append(home.invoices, fmt.Sprintf(`"total":%d,`, len(home.invoices)))...)
	})
}

func TestOnlyAModelWithTheReadToolsSelectsByContent(t *testing.T) {
	t.Parallel()
	h := newPlace(t, filetest.Tree{"a": "words"}).start(newest, nil)
	refusal := h.call("request_plan", `{"ops": [{"op": "delete", "match": {"contains": "words"}}]}`).Error
	contains(t, refusal.Message, "read tools")
}
