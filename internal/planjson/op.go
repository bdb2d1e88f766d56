// Package planjson is the form that a plan has in JSON. Files, tool calls and
// the server's routes are read with it, and the client writes it.
package planjson

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/filegov/filegov/governor/model"
)

// An Op is one operation. A field that is null counts as left out.
type Op struct {
	Kind       model.OpKind `json:"op"`
	Path       string       `json:"path,omitzero"`
	PathBase64 []byte       `json:"path_base64,omitzero"`
	To         string       `json:"to,omitzero"`
	ToBase64   []byte       `json:"to_base64,omitzero"`
	Recursive  bool         `json:"recursive,omitzero"`
	Replace    bool         `json:"replace,omitzero"`

	Content       *string `json:"content,omitzero"`
	ContentBase64 []byte  `json:"content_base64,omitzero"`
	Edits         []edit  `json:"edits,omitzero"`
}

// An edit has pointers, because an empty "new" deletes text and a missing one is a mistake.
type edit struct {
	Old *string `json:"old"`
	New *string `json:"new"`
}

// Decode returns the operation that o spells. It does not check that the fields suit the kind.
func (o Op) Decode() (model.Op, error) {
	path, pathErr := eitherForm("path", o.Path, o.PathBase64)
	to, toErr := eitherForm("to", o.To, o.ToBase64)
	if err := errors.Join(pathErr, toErr); err != nil {
		return model.Op{}, err
	}
	op := model.Op{Kind: o.Kind, Path: path, To: to, Recursive: o.Recursive, Replace: o.Replace}
	switch {
	case o.Content != nil && o.ContentBase64 != nil:
		return model.Op{}, errors.New(`give "content" or "content_base64", not both`)
	case o.Content != nil:
		op.Content = strings.NewReader(*o.Content)
	case o.ContentBase64 != nil:
		op.Content = bytes.NewReader(o.ContentBase64)
	}
	if o.Edits != nil {
		op.Edits = make([]model.Edit, len(o.Edits))
	}
	for i, e := range o.Edits {
		if e.Old == nil || e.New == nil {
			return model.Op{}, fmt.Errorf(`edit %d: it needs "old" and "new"`, i+1)
		}
		op.Edits[i] = model.Edit{Old: *e.Old, New: *e.New}
	}
	return op, nil
}

// eitherForm returns a path that was given as text, in base64 or both. Results
// carry both for a path that is not UTF-8, and there only the bytes are exact.
func eitherForm(field, text string, raw []byte) (string, error) {
	if raw == nil {
		return text, nil
	}
	if text != "" && utf8.Valid(raw) && text != string(raw) {
		return "", fmt.Errorf("%q and %q name different paths; give one", field, field+"_base64")
	}
	return string(raw), nil
}

// Encode spells op without reading its content, in place of which it puts "".
// Paths are always in base64, which carries any bytes.
func Encode(op model.Op) (Op, error) {
	o := Op{Kind: op.Kind, PathBase64: bytesOf(op.Path), ToBase64: bytesOf(op.To), Recursive: op.Recursive, Replace: op.Replace}
	if op.Content != nil {
		o.Content = new("")
	}
	if op.Edits != nil {
		o.Edits = make([]edit, len(op.Edits))
	}
	for i, e := range op.Edits {
		if !utf8.ValidString(e.Old) || !utf8.ValidString(e.New) {
			return Op{}, errors.New("an edit is not valid UTF-8")
		}
		o.Edits[i] = edit{Old: &e.Old, New: &e.New}
	}
	return o, nil
}

// bytesOf is nil for a path that is not given.
func bytesOf(path string) []byte { return append([]byte(nil), path...) }
