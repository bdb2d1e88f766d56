package skills_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/internal/media/mediatest"
	"github.com/filegov/filegov/skills"
)

func (f *fixture) text(tool, args string) string {
	return string(f.tools.Call(f.Context(), tool, json.RawMessage(args)).JSON)
}

func TestFindFilesPagesThroughEveryMatchOnce(t *testing.T) {
	tree := filetest.Tree{}
	for i := range 300 {
		tree[fmt.Sprintf("%s%03d.txt", strings.Repeat("long", 50), i)] = ""
	}
	f := newFixture(t, tree)
	seen := map[string]bool{}
	pages := 0
	for cursor := []byte("null"); ; pages++ {
		text := f.text("find_files", fmt.Sprintf(`{"match": {"glob": "*.txt"}, "limit": 1000, "cursor": %s}`, cursor))
		var page governor.Found
		filetest.Check(t, json.Unmarshal([]byte(text), &page))
		for _, entry := range page.Entries {
			if seen[entry.Path] || page.Total != 300 || len(text) > 48<<10 {
				t.Fatalf("a page of %d bytes, with the total %d, has %q", len(text), page.Total, entry.Path)
			}
			seen[entry.Path] = true
		}
		if page.NextCursor == nil {
			break
		}
		cursor, _ = json.Marshal(page.NextCursor)
	}
	if len(seen) != 300 || pages == 0 {
		t.Errorf("saw %d files in %d pages", len(seen), pages+1)
	}
	contains(t, f.text("find_files", `{"match": {"size": 1}}`), `"code":"invalid"`, `no key \"size\"`)
}

func TestAFileThatCannotBeShownComesAsBytesWithANote(t *testing.T) {
	photo := mediatest.Photo{Width: 600, Height: 300}.JPEG()
	f := newFixture(t, filetest.Tree{
		"cut.jpg": photo[:len(photo)/2], "whole.jpg": photo, "scan.pdf": mediatest.PDF(""), "a.pdf": mediatest.PDF("words"), ".ssh/a.jpg": photo,
	})
	contains(t, f.text("read_file", `{"path": "cut.jpg"}`), "cut short", `"bytes":64`, `"next_offset":64`)
	contains(t, f.text("read_file", `{"path": "scan.pdf"}`), "may be a scan")
	contains(t, f.text("read_file", `{"path": "whole.jpg", "raw": true}`), fmt.Sprintf(`"bytes":%d`, len(photo)), `"content_base64":"/9j/`)
	contains(t, f.text("read_file", `{"path": "a.pdf", "raw": true}`), `"content":"%PDF-`)
	contains(t, f.text("read_file", `{"path": "a.pdf", "offset": 1, "limit": 2}`), `"content":"or"`, `"next_offset":3`)
	contains(t, f.text("read_file", `{"path": ".ssh/a.jpg"}`), `"code":"protected"`)

	// A Reader that was written before there was searching still serves the tools that it can.
	f.tools = skills.NewReadTools(struct{ skills.Reader }{f.g.Reader()})
	contains(t, f.text("read_file", `{"path": "a.pdf"}`), `"content":"%PDF-`)
	contains(t, f.text("find_files", `{}`), "there is no tool")
}
