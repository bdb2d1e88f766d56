package simulate

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"

	"github.com/filegov/filegov/confine"
	"github.com/filegov/filegov/governor/internal/input"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/text/words"
)

// Edits are made in memory, so a file may be only so large before them, and only
// so large after: "all" can multiply its size.
const (
	maxEdited = 16 << 20
	maxGrown  = 256 << 20
)

// edit gives file the content of old with edits made.
func (s *Simulation) edit(file *node, edits []model.Edit, target confine.Path, old *node) error {
	text, err := s.textOf(old, target)
	if err != nil {
		return err
	}
	for i, edit := range edits {
		if err := s.ctx.Err(); err != nil {
			return err
		}
		if text, err = applyEdit(text, edit, i+1, target); err != nil {
			return err
		}
	}
	size := int64(len(text))
	if size > s.content.room() {
		return input.ErrTooMuchContent()
	}
	s.content.waiting += size
	s.progress.Add(0, size)
	file.Data.text = text
	file.Data.content = &Span{Offset: notKept, Size: size, Sum: digestOf(text)}
	s.warnOfContent(target, file, text)
	return nil
}

func (s *Simulation) textOf(n *node, target confine.Path) ([]byte, error) {
	if n.Size > maxEdited {
		return nil, failure.New(model.CodeTooLarge, "send the whole content instead", "%q is too large to edit: over %s", target, words.Size(maxEdited))
	}
	if n.Data.content != nil {
		return n.Data.text, nil
	}
	text, err := s.policy.ReadHead(n.Origin, maxEdited)
	if err != nil {
		return nil, err
	}
	// What is sealed must be what was edited, or a write in between would be lost.
	if sealed := n.Data.state.Content; sealed != "" && digestOf(text) != sealed {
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
		return nil, failure.Invalid("read the file again; spaces and line endings must match exactly", `edit %d of %q: "old" does not occur`, number, target)
	case !edit.All && bytes.Contains(text[first+1:], old):
		return nil, failure.Invalid(`include more of the text around it, or set "all" to replace each`, `edit %d of %q: "old" occurs more than once`, number, target)
	}
	growth := int64(bytes.Count(text, old)) * int64(len(edit.New)-len(old))
	if int64(len(text))+growth > maxGrown {
		return nil, failure.New(model.CodeTooLarge, "send the whole content instead", "edit %d would make %q larger than %s", number, target, words.Size(maxGrown))
	}
	return bytes.ReplaceAll(text, old, []byte(edit.New)), nil
}

func digestOf(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// Digest returns the SHA-256 of text, in hex.
func Digest(text string) string { return digestOf([]byte(text)) }
