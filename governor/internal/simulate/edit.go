package simulate

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/filegov/filegov/confine"
	"github.com/filegov/filegov/governor/internal/input"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/text/wide"
	"github.com/filegov/filegov/internal/text/words"
)

// Edits are made in memory, so a file may be only so large before them, and only
// so large after: "all" can multiply its size.
const (
	maxEdited = 16 << 20
	maxGrown  = 256 << 20
)

const hintReadAgain = "read the file again; spaces and line endings must match exactly"

// edit gives file the content of old with edits made.
func (s *Simulation) edit(file *node, edits []model.Edit, target confine.Path, old *node) error {
	text, err := s.textOf(old, target)
	if err != nil {
		return err
	}
	if text, err = s.editContent(text, edits, target); err != nil {
		return err
	}
	size := int64(len(text))
	if size > s.content.room() {
		return input.ErrTooMuchContent()
	}
	s.content.waiting += size
	s.progress.Add(0, size)
	file.Data.written.text = text
	file.Data.written.content = &Span{Offset: notKept, Size: size, Sum: digestOf(text)}
	s.warnOfContent(target, file, text)
	return nil
}

// editContent edits a UTF-16 file as the text that a selector and read_file see
// in it, unless the edits spell out its bytes, NULs and all.
func (s *Simulation) editContent(content []byte, edits []model.Edit, target confine.Path) ([]byte, error) {
	text, isWide := wide.Decode(content)
	if !isWide || slices.ContainsFunc(edits, spellsBytes) {
		return s.applyEdits(content, edits, target)
	}
	text, err := s.applyEdits(text, edits, target)
	if err != nil {
		return nil, err
	}
	return wide.Encode(text, content)
}

func spellsBytes(edit model.Edit) bool {
	both := edit.Old + edit.New
	return strings.Contains(both, "\x00") || !utf8.ValidString(both)
}

func (s *Simulation) applyEdits(text []byte, edits []model.Edit, target confine.Path) (edited []byte, err error) {
	for i, edit := range edits {
		if err := s.ctx.Err(); err != nil {
			return nil, err
		}
		if text, err = applyEdit(text, edit, i+1, target); err != nil {
			return nil, err
		}
	}
	return text, nil
}

func (s *Simulation) textOf(n *node, target confine.Path) ([]byte, error) {
	if n.Size > maxEdited {
		return nil, failure.New(model.CodeTooLarge, "send the whole content instead", "%q is too large to edit: over %s", target, words.Size(maxEdited))
	}
	if n.Data.written != nil {
		return n.Data.written.text, nil
	}
	text, err := s.policy.ReadHead(n.Origin, maxEdited)
	if err != nil {
		return nil, err
	}
	// What is sealed must be what was edited, or a write in between would be lost.
	if sealed := stateOf(n).Content; sealed != "" && digestOf(text) != sealed {
		return nil, errChangedWhileRead(target.String())
	}
	return text, nil
}

// applyEdit returns a new slice that is never nil, and leaves text as it is.
func applyEdit(text []byte, edit model.Edit, number int, target confine.Path) ([]byte, error) {
	old := []byte(edit.Old)
	first := bytes.Index(text, old)
	switch {
	case edit.Old == "":
		return nil, failure.Invalid("give the text to replace", `edit %d of %q has an empty "old"`, number, target)
	case first < 0:
		return nil, failure.Invalid(hintForAbsent(text, edit), `edit %d of %q: "old" does not occur`, number, target)
	case !edit.All && bytes.Contains(text[first+1:], old):
		return nil, failure.Invalid(`include more of the text around it, or set "all" to replace each`, `edit %d of %q: "old" occurs more than once`, number, target)
	}
	growth := int64(bytes.Count(text, old)) * int64(len(edit.New)-len(old))
	if int64(len(text))+growth > maxGrown {
		return nil, failure.New(model.CodeTooLarge, "send the whole content instead", "edit %d would make %q larger than %s", number, target, words.Size(maxGrown))
	}
	return bytes.ReplaceAll(text, old, []byte(edit.New)), nil
}

// hintForAbsent names the causes that reading the file again would not show.
func hintForAbsent(text []byte, edit model.Edit) string {
	isASCII := !strings.ContainsFunc(edit.Old, func(r rune) bool { return r >= utf8.RuneSelf })
	switch {
	case bytes.Contains(text, []byte(strings.ReplaceAll(edit.Old, "\n", "\r\n"))):
		return `the file's lines end in CRLF: write \r\n for each line break, in "old" and in "new"`
	case !isASCII && utf8.ValidString(edit.Old) && !utf8.Valid(text):
		return `the file is not UTF-8, so only ASCII in "old" can match; or send the whole file as content_base64`
	}
	return hintReadAgain
}

func digestOf(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// Digest returns the SHA-256 of text, in hex.
func Digest(text string) string { return digestOf([]byte(text)) }
