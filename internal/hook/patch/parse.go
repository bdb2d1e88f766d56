// Package patch reads the apply_patch format of Codex and works out what a patch
// would do. It changes no file.
//
// It aims to give the very bytes that Codex would. A test behind the build tag
// hosts compares the two.
package patch

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
)

// Errors that callers can match.
var (
	ErrSyntax       = errors.New("malformed patch")
	ErrDoesNotApply = errors.New("the patch does not apply")
)

// Op is what a section does to its file.
type Op int

// The kinds of section.
const (
	Add    Op = iota + 1 // create the file, or write over it
	Delete               // remove the file
	Update               // change the file, and perhaps move it
)

// A Change is the effect of one section.
type Change struct {
	Op      Op
	Path    string
	MoveTo  string // Update only; a file that is already there is replaced
	Content []byte // all of the file after an Add or Update
}

// A Patch is a parsed patch, with at least one section.
type Patch struct{ sections []section }

// Sections returns what the patch names, with paths as written and without reading a file.
func (p Patch) Sections() (changes []Change) {
	for _, s := range p.sections {
		changes = append(changes, s.Change)
	}
	return changes
}

type section struct {
	Change // with paths as written, and no Content for an Update
	hunks  []hunk
}

type hunk struct {
	anchor string // the text after @@: a line to find first
	lines  []line
	atEnd  bool
}

type line struct {
	mark byte // ' ', '-' or '+'
	text string
}

const (
	beginMarker       = "*** Begin Patch"
	endMarker         = "*** End Patch"
	environmentMarker = "*** Environment ID: "
	moveMarker        = "*** Move to: "
	endOfFileMarker   = "*** End of File"
)

// Parse reads a patch. An error matches [ErrSyntax].
func Parse(text string) (Patch, error) {
	lines := strings.Split(strings.ReplaceAll(strings.TrimSpace(text), "\r\n", "\n"), "\n")
	if isHeredoc(lines) {
		lines = lines[1 : len(lines)-1]
	}
	if strings.TrimSpace(lines[0]) != beginMarker {
		return Patch{}, fmt.Errorf("%w: the first line must be %q", ErrSyntax, beginMarker)
	}
	if strings.TrimSpace(lines[len(lines)-1]) != endMarker {
		return Patch{}, fmt.Errorf("%w: the last line must be %q", ErrSyntax, endMarker)
	}
	var p Patch
	for i, text := range lines[1 : len(lines)-1] {
		if i == 0 && strings.HasPrefix(strings.TrimSpace(text), environmentMarker) {
			continue
		}
		if err := p.addLine(text); err != nil {
			return Patch{}, fmt.Errorf("%w: line %d: %w", ErrSyntax, i+2, err)
		}
	}
	if len(p.sections) == 0 {
		return Patch{}, fmt.Errorf("%w: it names no file", ErrSyntax)
	}
	for _, s := range p.sections {
		if s.Op == Update && (len(s.hunks) == 0 || len(s.hunks[len(s.hunks)-1].lines) == 0) {
			return Patch{}, fmt.Errorf("%w: the update of %q ends without any lines to change", ErrSyntax, s.Path)
		}
	}
	return p, nil
}

// isHeredoc reports whether the patch is still wrapped for a shell, which Codex
// forgives.
func isHeredoc(lines []string) bool {
	switch lines[0] {
	case "<<EOF", "<<'EOF'", `<<"EOF"`:
		return len(lines) >= 4 && strings.HasSuffix(lines[len(lines)-1], "EOF")
	}
	return false
}

func (p *Patch) addLine(text string) error {
	current := &section{}
	if n := len(p.sections); n > 0 {
		current = &p.sections[n-1]
	}
	// Inside an update a leading space marks context, even before "***".
	header := strings.TrimSpace(text)
	if current.Op == Update {
		header = trimEnd(text)
	}
	if next, ok := parseHeader(header); ok {
		p.sections = append(p.sections, section{Change: next})
		return nil
	}
	switch {
	case current.Op == Update:
		return current.addHunkLine(text)
	case current.Op == Add && strings.HasPrefix(text, "+"):
		current.Content = append(append(current.Content, text[1:]...), '\n')
		return nil
	}
	return fmt.Errorf("want *** Add File, *** Delete File or *** Update File, not %.80q", text)
}

func parseHeader(text string) (Change, bool) {
	for i, marker := range [...]string{"*** Add File: ", "*** Delete File: ", "*** Update File: "} {
		if path, ok := strings.CutPrefix(text, marker); ok {
			return Change{Op: Add + Op(i), Path: path}, true
		}
	}
	return Change{}, false
}

func (s *section) addHunkLine(text string) error {
	trimmed := trimEnd(text)
	if to, ok := strings.CutPrefix(trimmed, moveMarker); ok && len(s.hunks) == 0 && s.MoveTo == "" {
		s.MoveTo = to
		return nil
	}
	if trimmed == "@@" || strings.HasPrefix(trimmed, "@@ ") {
		if n := len(s.hunks); n > 0 && len(s.hunks[n-1].lines) == 0 {
			return errors.New("the hunk before this @@ has no lines")
		}
		s.hunks = append(s.hunks, hunk{anchor: strings.TrimPrefix(trimmed[2:], " ")})
		return nil
	}
	if len(s.hunks) == 0 {
		if trimmed == endOfFileMarker {
			return nil
		}
		s.hunks = []hunk{{}} // the first @@ is optional
	}
	h := &s.hunks[len(s.hunks)-1]
	switch {
	case h.atEnd && trimmed == "":
	case h.atEnd:
		return fmt.Errorf("want @@ after %s, not %.80q", endOfFileMarker, text)
	case trimmed == endOfFileMarker && len(h.lines) > 0:
		h.atEnd = true
	case text == "":
		h.lines = append(h.lines, line{mark: ' '})
	case text[0] == ' ' || text[0] == '-' || text[0] == '+':
		h.lines = append(h.lines, line{mark: text[0], text: text[1:]})
	default:
		return fmt.Errorf("want a line that starts with a space, - or +, not %.80q", text)
	}
	return nil
}

func trimEnd(s string) string { return strings.TrimRightFunc(s, unicode.IsSpace) }
