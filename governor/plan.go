package governor

import (
	"io"

	"github.com/filegov/filegov/governor/internal/input"
	"github.com/filegov/filegov/governor/model"
)

// ParsePlan reads a plan in JSON:
//
//	{"reason": "…", "ops": [
//	  {"op": "delete", "path": "build", "recursive": true},
//	  {"op": "move", "path": "a", "to": "b", "replace": true},
//	  {"op": "overwrite", "path": "c", "content": "…"},
//	  {"op": "mkdir", "path": "d"},
//	  {"op": "copy", "match": {"glob": "*.pdf"}, "to": "d/{year}/", "keep_both": true}]}
//
// An overwrite may have content_base64 or edits ([{"old": "…", "new": "…"}])
// instead, and a path that is not UTF-8 is given as path_base64, to_base64 or
// same_as_base64.
// An unknown field is an error that names it and its operation.
func ParsePlan(r io.Reader) (Plan, error) { return input.ParsePlan(r) }

// Delete deletes a file, a link or an empty directory.
func Delete(path string) Op { return Op{Kind: OpDelete, Path: path} }

// DeleteTree deletes a file, a link, or a directory and all that is in it.
func DeleteTree(path string) Op { return Op{Kind: OpDelete, Path: path, Recursive: true} }

// Move moves a file, link or directory to a path that is free.
func Move(path, to string) Op { return Op{Kind: OpMove, Path: path, To: to} }

// Copy copies a file, link or directory to a path that is free, with its modes,
// times and extended attributes. It shares the bytes where the disk can.
func Copy(path, to string) Op { return Op{Kind: OpCopy, Path: path, To: to} }

// Mkdir makes a directory, and those above it that are missing.
func Mkdir(path string) Op { return Op{Kind: OpMkdir, Path: path} }

// Overwrite gives a file exactly the bytes of content, and keeps its mode,
// owner and extended attributes. It creates the file if it is missing.
func Overwrite(path string, content io.Reader) Op {
	return Op{Kind: OpOverwrite, Path: path, Content: content}
}

// GroupEffects gathers effects for showing a large plan: deletes, then
// overwrites, then the rest, and of each kind first what replaces a file.
func GroupEffects(effects []Effect) []Group { return model.GroupEffects(effects) }
