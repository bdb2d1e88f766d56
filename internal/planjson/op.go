// Package planjson is the form that a plan has in JSON. Files, tool calls and
// the server's routes are read with it, and the client writes it.
package planjson

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/filegov/filegov/governor/model"
)

// An Op is one operation. A field that is null counts as left out.
type Op struct {
	Kind         model.OpKind    `json:"op"`
	Path         string          `json:"path,omitzero"`
	PathBase64   []byte          `json:"path_base64,omitzero"`
	To           string          `json:"to,omitzero"`
	ToBase64     []byte          `json:"to_base64,omitzero"`
	SameAs       *string         `json:"same_as,omitzero"`
	SameAsBase64 []byte          `json:"same_as_base64,omitzero"`
	Match        *model.Selector `json:"match,omitzero"`
	KeepBoth     bool            `json:"keep_both,omitzero"`
	Recursive    bool            `json:"recursive,omitzero"`
	Replace      bool            `json:"replace,omitzero"`

	Content       *string `json:"content,omitzero"`
	ContentBase64 []byte  `json:"content_base64,omitzero"`
	Edits         []edit  `json:"edits,omitzero"`
}

// An edit has pointers, because an empty "new" deletes text and a missing one is a mistake.
type edit struct {
	Old *string `json:"old"`
	New *string `json:"new"`
	All bool    `json:"all,omitzero"`
}

// Decode returns the operation that o spells. It does not check that the fields suit the kind.
func (o Op) Decode() (model.Op, error) {
	path, pathErr := eitherForm("path", o.Path, o.PathBase64)
	to, toErr := eitherForm("to", o.To, o.ToBase64)
	sameAs, sameAsErr := o.sameAs()
	if err := cmp.Or(pathErr, toErr, sameAsErr); err != nil {
		return model.Op{}, err
	}
	op := model.Op{Kind: o.Kind, Path: path, Match: o.Match, To: to, SameAs: sameAs, Recursive: o.Recursive, Replace: o.Replace, KeepBoth: o.KeepBoth}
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
		op.Edits[i] = model.Edit{Old: *e.Old, New: *e.New, All: e.All}
	}
	return op, nil
}

// sameAs refuses one that is empty. Taken as left out, it would delete the file with nothing compared.
func (o Op) sameAs() (string, error) {
	if o.SameAs == nil && o.SameAsBase64 == nil {
		return "", nil
	}
	path, err := eitherForm("same_as", *cmp.Or(o.SameAs, new("")), o.SameAsBase64)
	if err == nil && path == "" {
		err = errors.New(`"same_as" is empty; name the copy that stays, or leave it out`)
	}
	return path, err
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
	o := Op{
		Kind: op.Kind, PathBase64: bytesOf(op.Path), ToBase64: bytesOf(op.To), SameAsBase64: bytesOf(op.SameAs),
		Match: op.Match, Recursive: op.Recursive, Replace: op.Replace, KeepBoth: op.KeepBoth,
	}
	if m := op.Match; m != nil && !utf8.ValidString(m.Under+" "+m.Glob+" "+m.Contains) {
		return Op{}, errors.New("a selector is not valid UTF-8")
	}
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
		o.Edits[i] = edit{Old: &e.Old, New: &e.New, All: e.All}
	}
	return o, nil
}

// bytesOf is nil for a path that is not given.
func bytesOf(path string) []byte { return append([]byte(nil), path...) }
