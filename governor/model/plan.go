package model

import (
	"io"

	"github.com/filegov/filegov/internal/operation"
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
	OpDelete    OpKind = operation.Delete
	OpMove      OpKind = operation.Move
	OpOverwrite OpKind = operation.Overwrite
	OpCopy      OpKind = operation.Copy
	OpMkdir     OpKind = operation.Mkdir
	OpRestore   OpKind = operation.Restore // only in the result of an undo
	// OpCreate is only for rules. It matches whatever only adds: a mkdir, and a
	// copy or an overwrite that replaces nothing.
	OpCreate OpKind = operation.Create
)

// An Op is one operation. Paths are literal bytes, never patterns.
type Op struct {
	Kind OpKind
	Path string
	// Match, in place of Path, does the operation to each entry that it picks on
	// the disk as it is before the plan. To may then hold {year}, {month}, {day},
	// {name}, {stem}, {ext} and {dir}, the folder below Match.Under. The request
	// has the literal operations that this gives.
	Match *Selector

	// Recursive lets a delete take a directory that is not empty.
	Recursive bool
	// SameAs lets a delete go ahead only if that other file has the same bytes,
	// and is still there when the plan has run.
	SameAs string

	// To is the full new path of a move or copy, or a directory to put it in if
	// it ends in a slash. Missing parents are created.
	To string
	// Replace sends a file or link that is at To to the trash. KeepBoth numbers
	// the new one instead, as in "a (2).jpg".
	Replace, KeepBoth bool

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
	// All replaces each occurrence, of which there must be at least one.
	All bool `json:"all,omitempty"`
}
