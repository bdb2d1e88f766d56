package diff

import (
	"bytes"
	"fmt"
	"unicode/utf8"

	"github.com/filegov/filegov/internal/text/wide"
	"github.com/filegov/filegov/internal/text/words"
)

// A Sample is as much of a file as Warnings needs.
type Sample struct {
	Head []byte // the first bytes, up to MaxSize
	Size int64  // of the whole file
}

// A Warning is a likely accident. Code is "shrink", "line_endings", "bom" or
// "encoding". Agents see Message, so it never holds a path or any content.
type Warning struct{ Code, Message string }

// shrinkFloor is the size below which losing half of a file is an everyday edit.
const shrinkFloor = 512

// Warnings returns what replacing before with after changes, probably by
// accident. A new or empty file has nothing to lose and gets none.
func Warnings(before, after Sample) []Warning {
	if before.Size == 0 {
		return nil
	}
	if after.Size == 0 {
		return []Warning{{"shrink", fmt.Sprintf("the file is emptied; it holds %s now", words.Size(before.Size))}}
	}
	var warnings []Warning
	warn := func(code, format string, from, to string) {
		warnings = append(warnings, Warning{code, fmt.Sprintf(format, from, to)})
	}
	if before.Size >= shrinkFloor && after.Size < before.Size/2 {
		warn("shrink", "the file shrinks from %s to %s", words.Size(before.Size), words.Size(after.Size))
	}
	if from, to := before.lineEndings(), after.lineEndings(); from != to && from != "" && to != "" {
		warn("line_endings", "line endings change from %s to %s", from, to)
	}
	switch had, has := before.hasBOM(), after.hasBOM(); {
	case had && !has:
		warnings = append(warnings, Warning{"bom", "the byte order mark is removed"})
	case has && !had:
		warnings = append(warnings, Warning{"bom", "a byte order mark is added"})
	}
	if from, to := before.encoding(), after.encoding(); from != to {
		warn("encoding", "the content changes from %s to %s", from, to)
	}
	return warnings
}

const (
	bomUTF16LE = "\xff\xfe"
	bomUTF16BE = "\xfe\xff"
)

func (s Sample) startsWith(prefix string) bool { return bytes.HasPrefix(s.Head, []byte(prefix)) }

func (s Sample) hasBOM() bool {
	return s.startsWith(wide.UTF8Mark) || wide.HasMark(s.Head)
}

// whole returns Head without a character or a CRLF that the sampling cut in two.
func (s Sample) whole() []byte {
	head := s.Head
	if int64(len(head)) >= s.Size {
		return head
	}
	for i := len(head) - 1; i >= max(0, len(head)-utf8.UTFMax); i-- {
		if utf8.RuneStart(head[i]) && !utf8.FullRune(head[i:]) {
			return head[:i]
		}
	}
	return bytes.TrimSuffix(head, []byte("\r"))
}

func (s Sample) encoding() string {
	switch {
	case s.startsWith(bomUTF16LE):
		return "UTF-16LE text"
	case s.startsWith(bomUTF16BE):
		return "UTF-16BE text"
	case isBinary(s.Head):
		return "binary data"
	case utf8.Valid(s.whole()):
		return "UTF-8 text"
	}
	return "text in a legacy encoding such as Latin-1"
}

// lineEndings names the style in use, or returns "" if there is none to judge.
func (s Sample) lineEndings() string {
	if isBinary(s.Head) {
		return ""
	}
	head := s.whole()
	crlf, lf := bytes.Count(head, []byte("\r\n")), bytes.Count(head, []byte("\n"))
	switch {
	case lf == 0 && bytes.IndexByte(head, '\r') >= 0:
		return "CR"
	case lf == 0:
		return ""
	case crlf == 0:
		return "LF"
	case crlf == lf:
		return "CRLF"
	}
	return "a mix of LF and CRLF"
}
