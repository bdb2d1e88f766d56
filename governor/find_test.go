package governor_test

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/internal/media/mediatest"
)

// A searched is a root, and a Reader of it.
type searched struct {
	*testing.T
	root   string
	reader *governor.Reader
}

func newSearched(t *testing.T, tree filetest.Tree, protect ...string) searched {
	place := filetest.NewPlace(t, tree)
	g, err := governor.Open(governor.Options{Home: place.Home, Roots: []string{place.Root}, Protect: protect})
	filetest.Check(t, err)
	return searched{t, place.Root, g.Reader()}
}

func (s searched) try(options string) (governor.Found, error) {
	var opts governor.FindOptions
	if err := json.Unmarshal([]byte(options), &opts); err != nil {
		return governor.Found{}, err
	}
	return s.reader.Find(s.Context(), opts)
}

// finds checks the matches, given as one string: each path, and "=" and its twin if it has one.
func (s searched) finds(selector, want string) governor.Found {
	s.Helper()
	found, err := s.try(`{"match": ` + selector + `}`)
	filetest.Check(s, err)
	var got []string
	for _, e := range found.Entries {
		got = append(got, strings.ReplaceAll(strings.TrimSuffix(e.Path+"="+e.SameAs, "="), s.root+"/", ""))
	}
	if strings.Join(got, " ") != want || found.Total != len(got) {
		s.Errorf("%s finds %q, total %d; want %q", selector, got, found.Total, want)
	}
	return found
}

func (s searched) date(name string, year int) {
	when := time.Date(year, 6, 1, 0, 0, 0, 0, time.Local)
	filetest.Check(s, os.Chtimes(filepath.Join(s.root, name), when, when))
}

func TestSelectorsByPathTypeAndSize(t *testing.T) {
	s := newSearched(t, filetest.Tree{
		"a.MD": "12345", "docs/b.md": "1", "docs/deep/c.txt": "", "song.mp3": "123", "void/": "", "link": "-> docs", "out": "-> ..",
	})
	for selector, want := range map[string]string{
		`{}`:                                    "a.MD docs/b.md docs/deep/c.txt song.mp3",
		`{"glob": "*.md"}`:                      "a.MD docs/b.md",
		`{"glob": "deep"}`:                      "docs/deep/c.txt",
		`{"glob": "docs/*.md"}`:                 "docs/b.md",
		`{"under": "docs", "glob": "deep/*"}`:   "docs/deep/c.txt",
		`{"under": "docs", "glob": "d*s"}`:      "",
		`{"under": "link", "kind": "document"}`: "docs/b.md docs/deep/c.txt",
		`{"type": "dir", "glob": "docs"}`:       "docs",
		`{"type": "link"}`:                      "link out",
		`{"empty": true}`:                       "void",
		`{"empty": true, "type": "file"}`:       "docs/deep/c.txt",
		`{"min_size": 3, "max_size": "4 B"}`:    "song.mp3",
		`{"min_size": 0, "kind": null}`:         "a.MD docs/b.md docs/deep/c.txt song.mp3",
	} {
		s.finds(selector, want)
	}
}

func TestSelectorsThatMakeNoSenseNameTheCause(t *testing.T) {
	s := newSearched(t, filetest.Tree{"a": "", ".git/config": ""})
	for options, want := range map[string]string{
		`{"match": {"name": "a"}}`:                       `no key "name"`,
		`{"match": {"glob": "a", "glob": "b"}}`:          "each key once",
		`{"match": {"under": ""}}`:                       `"under" is empty`,
		`{"match": {"under": "a"}}`:                      "not a directory",
		`{"match": {"under": "b"}}`:                      "does not exist",
		`{"match": {"under": ".."}}`:                     "outside",
		`{"match": {"under": ".git"}}`:                   "protected",
		`{"match": {"glob": "[a"}}`:                      "not a valid pattern",
		`{"match": {"glob": "!a"}}`:                      "does not negate",
		`{"match": {"glob": ["a"]}}`:                     `"glob" cannot be`,
		`{"match": {"kind": "pdf"}}`:                     "not a kind",
		`{"match": {"max_size": "1,5 MB"}}`:              "ambiguous",
		`{"match": {"max_size": 0}}`:                     "more than zero",
		`{"match": {"before": "01/02/2024"}}`:            "year first",
		`{"match": {"before": "2020", "after": "2021"}}`: "no date is both",
		`{"match": {"type": "dir", "duplicate": true}}`:  "select files",
		`{"group_by": "size"}`:                           "cannot be grouped",
	} {
		_, err := s.try(options)
		if e, ok := errors.AsType[*governor.Error](err); !ok || !strings.Contains(e.Message, want) || e.Hint == "" {
			t.Errorf("%s: got %v, want %q", options, err, want)
		}
	}
}

func TestPhotosGoByTheDateTaken(t *testing.T) {
	old := mediatest.Photo{Taken: time.Date(2019, 12, 31, 23, 59, 0, 0, time.Local)}.JPEG()
	s := newSearched(t, filetest.Tree{"old.jpg": old, "cut.jpg": old[:40], "undated.jpg": mediatest.Photo{}.JPEG(), "note.txt": "x"})
	s.date("undated.jpg", 2021)
	s.date("note.txt", 2018)

	s.finds(`{"after": "2020"}`, "undated.jpg")
	s.finds(`{"after": "2021-06-01"}`, "undated.jpg")
	found := s.finds(`{"before": "2021-06-01"}`, "note.txt old.jpg")
	if found.Unread != 1 || filepath.Base(found.Notes[0].Path) != "cut.jpg" || found.Entries[1].Taken.Year() != 2019 {
		t.Errorf("found %+v", found)
	}
	found, err := s.try(`{"group_by": "month"}`)
	filetest.Check(t, err)
	if want := (governor.FoundGroup{Name: "2019-12", Total: 1, Bytes: int64(len(old))}); len(found.Groups) != 3 || found.Groups[1] != want {
		t.Errorf("the groups are %+v", found.Groups)
	}
}

func TestContainsReadsTextAndPDFs(t *testing.T) {
	invoice := mediatest.PDF("Invoice", "for Acme\nLtd")
	s := newSearched(t, filetest.Tree{
		"plain.txt":   "to Acme Ltd.",
		"case.txt":    "acme ltd",
		"long.log":    strings.Repeat("x", 128<<10-3) + "Acme Ltd",
		"windows.txt": "\xff\xfeA\x00c\x00m\x00e\x00 \x00L\x00t\x00d\x00",
		"binary":      "\x00Acme Ltd",
		"invoice.pdf": invoice,
		"other.pdf":   mediatest.PDF("for nobody"),
		"cut.pdf":     invoice[:len(invoice)/2],
		"scan.pdf":    mediatest.PDF(""),
	})
	found := s.finds(`{"contains": "Acme Ltd"}`, "invoice.pdf long.log plain.txt windows.txt")
	if found.Unread != 2 || !strings.Contains(found.Notes[0].Reason, "cut short") || !strings.Contains(found.Notes[1].Reason, "scan") {
		t.Errorf("the notes are %+v", found.Notes)
	}
}

func TestTheOldestOfIdenticalFilesStays(t *testing.T) {
	long := strings.Repeat("x", 100_000)
	s := newSearched(t, filetest.Tree{
		"z-first": "same", "copy": "same", "sub/copy": "same", "size": "SAME", "empty": "", "empty2": "", "link": "-> copy",
		"long": long + "a", "long (1)": long + "a", "tail": long + "b",
	})
	filetest.Check(t, os.Link(s.root+"/z-first", s.root+"/z-hardlink"))
	for _, name := range []string{"z-first", "long", "long (1)"} {
		s.date(name, 2001)
	}
	s.finds(`{"duplicate": true}`, "copy=z-first long (1)=long sub/copy=z-first")
	s.finds(`{"duplicate": true, "under": "sub"}`, "")
}

func TestOnlyThePathOfAProtectedFileShows(t *testing.T) {
	for _, secret := range []string{"KEY=1", "KEY=another"} {
		s := newSearched(t, filetest.Tree{".env": secret, "taxes/a.txt": secret, ".git/b.txt": secret, "guess.txt": "KEY=1"}, "taxes")
		for selector, want := range map[string]string{`{"contains": "KEY=1"}`: "guess.txt", `{"duplicate": true}`: "", `{"max_size": 5}`: "guess.txt"} {
			found := s.finds(selector, want)
			if found.Protected != 2 || found.Unread != 0 || found.Bytes != int64(5*found.Total) {
				t.Errorf("with the secret %q, %s gives %+v", secret, selector, found)
			}
		}
		if found := s.finds(`{"glob": "a.*"}`, ""); found.Protected != 1 {
			t.Errorf("by name, %d are passed over", found.Protected)
		}
	}
}

func TestPagesSkipNothingWhenFilesGo(t *testing.T) {
	s := newSearched(t, filetest.Tree{"a": "1", "b": "22", "c\xff": "333"})
	first, err := s.reader.Find(t.Context(), governor.FindOptions{Limit: 2})
	filetest.Check(t, err)
	filetest.Check(t, os.Remove(s.root+"/a"))
	second, err := s.reader.Find(t.Context(), governor.FindOptions{Limit: 2, Cursor: first.NextCursor})
	filetest.Check(t, err)
	if first.Total != 3 || first.Bytes != 6 || len(first.Entries) != 2 || len(second.Entries) != 1 || second.NextCursor != nil || string(second.Entries[0].PathBase64) != s.root+"/c\xff" {
		t.Errorf("the pages are %+v and %+v", first, second)
	}
}

func TestEveryRootIsSearchedOnce(t *testing.T) {
	place := filetest.NewPlace(t, filetest.Tree{"one/a": "", "one/inner/b": "", "two/c": "", "beside": ""})
	roots := []string{place.Root + "/one", place.Root + "/one/inner", place.Root + "/two"}
	g, err := governor.Open(governor.Options{Home: place.Root + "/one/state", Roots: roots})
	filetest.Check(t, err)
	filetest.Write(t, place.Root, filetest.Tree{"one/state/trash/kept": ""})
	searched{t, place.Root, g.Reader()}.finds(`{}`, "one/a one/inner/b two/c")
}

func FuzzSelector(f *testing.F) {
	f.Add(`{"under": "a", "glob": "*.{md,txt}", "min_size": "1 kB", "before": "2024-02", "contains": "x", "duplicate": true}`)
	f.Add(`{"under": "out", "glob": "../**", "type": "link", "empty": false}`)
	place := filetest.NewPlace(f, filetest.Tree{"a/b.md": "x", "a/c.md": "x", ".env": "x", "out": "-> ..", "../beside": "x"})
	f.Setenv("HOME", place.UserHome)
	g, err := governor.Open(governor.Options{Home: place.Home, Roots: []string{place.Root}})
	filetest.Check(f, err)
	f.Fuzz(func(t *testing.T, text string) {
		var selector governor.Selector
		if json.Unmarshal([]byte(text), &selector) != nil {
			return
		}
		found, _ := g.Reader().Find(t.Context(), governor.FindOptions{Match: selector})
		for _, e := range found.Entries {
			if !strings.HasPrefix(e.Path, place.Root+"/a") && e.Path != place.Root+"/out" {
				t.Errorf("%s finds %q", text, e.Path)
			}
		}
	})
}
