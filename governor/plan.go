package governor

import (
	"io"
	"io/fs"
	"unicode/utf8"

	"github.com/filegov/filegov/internal/text/words"
)

// A Plan is a list of operations that gets one decision and runs whole or not
// at all. Each operation sees the result of those before it.
type Plan struct {
	// Reason is shown to the reviewer, as the agent's own words.
	Reason string
	Ops    []Op
	// Dir is the absolute directory that relative paths start at. If it is
	// empty they start at the root, of which there must be only one.
	Dir string
}

// An OpKind is a kind of operation.
type OpKind string

// The kinds of operation.
const (
	OpDelete    OpKind = "delete"
	OpMove      OpKind = "move"
	OpOverwrite OpKind = "overwrite"
	OpRestore   OpKind = "restore" // only in the result of an undo
)

// An Op is one operation. Paths are literal bytes, never patterns.
type Op struct {
	Kind OpKind
	Path string

	// Recursive lets a delete take a directory that is not empty.
	Recursive bool

	// To is the full new path of a move, or a directory to move into if it
	// ends in a slash. Missing parents are created.
	To string
	// Replace lets a move send a file or link that is at To to the trash.
	Replace bool

	// An overwrite has either Content, which is read to its end during the
	// request, or Edits to the file as it is. A reader that can seek is rewound,
	// and a bytes.Buffer left unread, so that the Op can be requested again.
	Content io.Reader
	Edits   []Edit
}

// An Edit replaces text that occurs exactly once, and leaves every other byte alone.
type Edit struct {
	Old string `json:"old"`
	New string `json:"new"`
}

// Delete deletes a file, a link or an empty directory.
func Delete(path string) Op { return Op{Kind: OpDelete, Path: path} }

// DeleteTree deletes a file, a link, or a directory and all that is in it.
func DeleteTree(path string) Op { return Op{Kind: OpDelete, Path: path, Recursive: true} }

// Move moves a file, link or directory to a path that is free.
func Move(path, to string) Op { return Op{Kind: OpMove, Path: path, To: to} }

// Overwrite gives a file exactly the bytes of content, and keeps its mode,
// owner and extended attributes. It creates the file if it is missing.
func Overwrite(path string, content io.Reader) Op {
	return Op{Kind: OpOverwrite, Path: path, Content: content}
}

// check refuses what can be refused without looking at the disk.
func (p Plan) check() error {
	switch {
	case len(p.Ops) == 0:
		return newError(CodeInvalid, "give at least one delete, move or overwrite", "the plan has no operations")
	case len(p.Ops) > maxOps:
		return errTooManyOps()
	}
	if err := checkReason(p.Reason); err != nil {
		return err
	}
	var size int64
	for _, op := range p.Ops {
		size += knownSize(op.Content)
	}
	if size > maxContent {
		return errTooMuchContent()
	}
	return nil
}

func checkReason(reason string) error {
	if len(reason) > maxReason {
		return newError(CodeTooLarge, "say it in a sentence or two", "the reason is over %s", words.Size(maxReason))
	}
	return nil
}

func errTooManyOps() error {
	return newError(CodeTooLarge, "split it into several requests", "the plan has over %s operations", words.Number(maxOps))
}

func errTooMuchContent() error {
	return newError(CodeTooLarge, "write the file under a new name and request a move with replace", "the request has over %s of content", words.Size(maxContent))
}

// knownSize returns how much r holds if it can tell without being read, else 0.
func knownSize(r io.Reader) int64 {
	switch r := r.(type) {
	case interface{ Len() int }:
		return int64(r.Len())
	case interface {
		io.Seeker
		Stat() (fs.FileInfo, error)
	}:
		info, err := r.Stat()
		if offset, seekErr := r.Seek(0, io.SeekCurrent); err == nil && seekErr == nil && info.Mode().IsRegular() {
			return info.Size() - offset
		}
	}
	return 0
}

// check refuses fields that the operation's kind does not have, and missing ones.
func (op Op) check() error {
	const hint = "delete takes path and recursive; move takes path, to and replace; overwrite takes path and one of content, content_base64 and edits"
	hasContent := op.Content != nil || op.Edits != nil
	switch {
	case op.Kind != OpDelete && op.Kind != OpMove && op.Kind != OpOverwrite:
		return newError(CodeInvalid, hint, `"op" must be delete, move or overwrite, not %q`, op.Kind)
	case op.Path == "":
		return newError(CodeInvalid, "name a file or directory inside a root", `"path" is missing or empty`)
	case op.Kind == OpMove && op.To == "":
		return newError(CodeInvalid, hint, `a move needs "to"`)
	case op.Kind == OpOverwrite && !hasContent:
		return newError(CodeInvalid, `to empty the file, give "" as its content`, `an overwrite needs "content"`)
	case op.Content != nil && op.Edits != nil:
		return newError(CodeInvalid, hint, `an overwrite takes "content" or "edits", not both`)
	case op.Edits != nil && len(op.Edits) == 0:
		return newError(CodeInvalid, hint, `"edits" is empty`)
	case op.Kind != OpMove && op.To != "":
		return newError(CodeInvalid, hint, `"to" belongs to a move`)
	case op.Kind != OpMove && op.Replace:
		return newError(CodeInvalid, hint, `"replace" belongs to a move`)
	case op.Kind != OpDelete && op.Recursive:
		return newError(CodeInvalid, hint, `"recursive" belongs to a delete`)
	case op.Kind != OpOverwrite && hasContent:
		return newError(CodeInvalid, hint, `"content" and "edits" belong to an overwrite`)
	}
	return nil
}

// rawIfNotUTF8 returns the bytes of a path that JSON cannot carry as a string.
func rawIfNotUTF8(path string) []byte {
	if utf8.ValidString(path) {
		return nil
	}
	return []byte(path)
}
