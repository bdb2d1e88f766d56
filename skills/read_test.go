package skills_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/skills"
)

type page struct {
	governor.Listing
	NextCursor    string `json:"next_cursor"`
	NextOffset    int    `json:"next_offset"`
	Content       string
	ContentBase64 []byte `json:"content_base64"`
}

func (f *fixture) page(tool, args string) (p page) {
	f.Helper()
	filetest.Check(f, f.fitsSchema(tool, args))
	result := f.tools.Call(f.Context(), tool, json.RawMessage(args))
	if result.IsError || len(result.JSON) > 48<<10 {
		f.Fatalf("%s %s gave %d bytes: %.300s", tool, args, len(result.JSON), result.JSON)
	}
	filetest.Check(f, json.Unmarshal(result.JSON, &p))
	return p
}

func TestPagesOfAListingHoldEveryEntryOnce(t *testing.T) {
	tree := filetest.Tree{}
	for i := range 250 {
		tree[fmt.Sprintf("%s%03d", strings.Repeat("\x01", 100), i)] = "x"
	}
	f := newFixture(t, tree)
	for _, limit := range []int{50, 1000} { // the second is cut by size
		var names []string
		for p := (page{Listing: governor.Listing{More: true}}); p.More; {
			p = f.page("list_files", fmt.Sprintf(`{"limit": %d, "cursor": %q}`, limit, p.NextCursor))
			for _, entry := range p.Entries {
				names = append(names, entry.Name)
			}
		}
		if !slices.Equal(names, slices.Sorted(maps.Keys(tree))) {
			t.Errorf("pages of %d gave %d names", limit, len(names))
		}
	}
}

func TestAListingHashesOnRequestButNeverAProtectedFile(t *testing.T) {
	f := newFixture(t, filetest.Tree{".env": "secret", "a": "abc"})
	if a := f.page("list_files", `{}`).Entries[1]; a.SHA256 != "" || a.Bytes != 3 || a.ModTime.IsZero() {
		t.Errorf("got %+v", a)
	}
	entries := f.page("list_files", `{"hash": true}`).Entries
	if !entries[0].Protected || entries[0].SHA256 != "" || entries[1].SHA256 != fmt.Sprintf("%x", sha256.Sum256([]byte("abc"))) {
		t.Errorf("got %+v", entries)
	}
}

// streams hides that a file can be read at an offset.
type streams struct{ *governor.Reader }

func (s streams) Open(path string) (io.ReadCloser, error) {
	f, err := s.Reader.Open(path)
	return struct{ io.ReadCloser }{f}, err
}

func TestPagesOfAFileAddUpToItsBytes(t *testing.T) {
	tree := filetest.Tree{
		"empty": "", "text": "\uFEFF" + strings.Repeat("é世😀\r\n", 9000), "controls": strings.Repeat("\x01", 70_000),
		"binary": strings.Repeat("\x80", 40_000), "nul": "a\x00b", "torn": "ab\xe4\xb8",
	}
	f := newFixture(t, tree)
	for _, reader := range []skills.Reader{f.g.Reader(), streams{f.g.Reader()}} {
		f.tools = skills.NewReadTools(reader)
		for name, want := range tree {
			var text, binary string
			for p := (page{Listing: governor.Listing{More: true}}); p.More; {
				p = f.page("read_file", fmt.Sprintf(`{"path": %q, "offset": %d, "limit": 32767}`, name, p.NextOffset))
				text, binary = text+p.Content, binary+string(p.ContentBase64)
			}
			if name == "binary" || name == "nul" || name == "torn" {
				text, binary = binary, text
			}
			if text != want || binary != "" {
				t.Errorf("%s: read %d of %d bytes, and %d in the wrong form", name, len(text), len(want), len(binary))
			}
		}
		if p := f.page("read_file", `{"path": "nul", "offset": 99}`); p.More || p.Content != "" {
			t.Errorf("past the end: %+v", p)
		}
		if p := f.page("read_file", `{"path": "text", "limit": 1}`); p.NextOffset != 1 {
			t.Errorf("a page smaller than a character makes no progress: %+v", p)
		}
	}
}

func TestAUTF16FileIsReadAsText(t *testing.T) {
	const note = "\xff\xfeh\x00\xe9\x00"
	f := newFixture(t, filetest.Tree{"note": note, "cut": note + "x"})
	if p := f.page("read_file", `{"path": "note"}`); p.Content != "hé" {
		t.Errorf("got %+v", p)
	}
	for args, want := range map[string]string{`{"path": "note", "raw": true}`: note, `{"path": "cut"}`: note + "x"} {
		if p := f.page("read_file", args); string(p.ContentBase64) != want {
			t.Errorf("%s gave %+v", args, p)
		}
	}
}
