package view

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/disk/pattern"
	"github.com/filegov/filegov/internal/text/secrets"
)

// A Search is text that a person looks for. It ignores case, and how an accent
// is encoded. The empty Search matches everything.
type Search string

// NewSearch returns the Search for what was typed.
func NewSearch(typed string) Search { return Search(pattern.Fold(strings.TrimSpace(typed))) }

// Text reports whether text holds the search.
func (s Search) Text(text string) bool {
	return s == "" || text != "" && strings.Contains(pattern.Fold(text), string(s))
}

// MayBeIn is a quick test of an encoded record, in which text lies between other bytes.
// Case is folded only in ASCII there, so a record with any other letter may always match.
func (s Search) MayBeIn(record []byte) bool {
	folded := make([]byte, len(record))
	for i, c := range record {
		if 'A' <= c && c <= 'Z' {
			c += 'a' - 'A'
		} else if c >= utf8.RuneSelf {
			if _, size := utf8.DecodeRune(record[i:]); size > 1 {
				return true
			}
		}
		folded[i] = c
	}
	return bytes.Contains(folded, []byte(s)) || strings.ContainsRune(string(s), utf8.RuneError)
}

// Path looks only below the root, as the root's own name would match every path.
// A search that starts with a slash looks at the whole path.
func (s Search) Path(path string, roots []string) bool {
	if !strings.HasPrefix(string(s), "/") {
		for _, root := range roots {
			if rel, ok := paths.Rel(root, path); ok {
				return s.Text(rel)
			}
		}
	}
	return s.Text(path)
}

// Effect looks at each of the effect's paths.
func (s Search) Effect(e model.Effect, roots []string) bool {
	return s.Path(e.Path, roots) || s.Path(e.To, roots) || s.Path(e.Via, roots)
}

// Request looks at its paths, its reason and its command, but not at what is masked there.
func (s Search) Request(req model.Request) bool {
	if s.Text(req.Reason) || slices.ContainsFunc(req.Ops, func(e model.Effect) bool { return s.Effect(e, req.Roots) }) {
		return true
	}
	if !s.Text(req.ExactContent) {
		return false
	}
	command, _ := secrets.Mask(req.ExactContent)
	return s.Text(command)
}
