// Package strictjson reads JSON that decides what happens to files: plans, the
// arguments of tool calls and the bodies of requests to the server.
//
// A lenient reader would guess at an unknown field, a field given twice or text
// that is not UTF-8, and might act on what was not meant. Here each is an
// [Error] that names the field.
package strictjson

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrEmpty is returned for input that holds nothing but white space.
var ErrEmpty = errors.New("there is no JSON")

// An Error is a mistake in the JSON.
type Error struct {
	// Pointer says where it is, as in "/ops/2/path".
	Pointer jsontext.Pointer
	// Message names the field that is wrong, but not what holds that field.
	Message string

	cause error
}

func (e *Error) Error() string { return e.Message }

// Unwrap returns the error of a type that decodes itself, if the mistake is one of those.
func (e *Error) Unwrap() error { return e.cause }

// Read decodes the one value that r holds into v. A byte order mark may come
// first. An error of r's is wrapped, and any other is an [Error] or [ErrEmpty].
func Read(r io.Reader, v any, opts ...json.Options) error {
	dec := jsontext.NewDecoder(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	// The base64 command breaks its output into lines.
	strict := json.JoinOptions(json.RejectUnknownMembers(true), jsonv1.ParseBytesWithLooseRFC4648(true), json.JoinOptions(opts...))
	if err := json.UnmarshalDecode(dec, v, strict); errors.Is(err, io.EOF) {
		return ErrEmpty
	} else if err != nil {
		return explain(err)
	}
	_, err := dec.ReadToken()
	if _, malformed := errors.AsType[*jsontext.SyntacticError](err); err == nil || malformed {
		return &Error{Message: "something follows the end of the JSON"}
	} else if !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

// explain words an error of the decoder's for whoever wrote the JSON.
func explain(err error) error {
	if e, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return &Error{Pointer: e.JSONPointer, Message: syntaxMessage(e)}
	}
	e, ok := errors.AsType[*json.SemanticError](err)
	switch {
	case !ok:
		return err
	case errors.Is(e.Err, json.ErrUnknownName):
		return &Error{Pointer: e.JSONPointer, Message: fmt.Sprintf("unknown field %q", e.JSONPointer.LastToken())}
	case e.Err != nil && hasOwnMethod(e.GoType):
		return &Error{Pointer: e.JSONPointer, Message: e.Err.Error(), cause: e.Err}
	}
	return &Error{Pointer: e.JSONPointer, Message: subject(e.JSONPointer) + " must be " + describe(e.GoType)}
}

func syntaxMessage(e *jsontext.SyntacticError) string {
	cause := e.Err.Error()
	switch {
	case errors.Is(e.Err, jsontext.ErrDuplicateName):
		return fmt.Sprintf("%q is given twice", e.JSONPointer.LastToken())
	case errors.Is(e.Err, io.ErrUnexpectedEOF):
		return "the JSON is cut short"
	case strings.Contains(cause, "UTF-8"), strings.Contains(cause, "surrogate"): // the decoder exports neither error
		return subject(e.JSONPointer) + " is not valid UTF-8; give other bytes in base64"
	}
	return fmt.Sprintf("the JSON is not valid at byte %d: %s", e.ByteOffset+1, cause)
}

// subject names the value that pointer leads to.
func subject(pointer jsontext.Pointer) string {
	name := pointer.LastToken()
	switch {
	case pointer == "":
		return "the JSON"
	case strings.Trim(name, "0123456789") == "":
		return "each item of " + subject(pointer.Parent())
	}
	return fmt.Sprintf("%q", name)
}

// hasOwnMethod reports whether the type decodes itself, and so words its own errors.
func hasOwnMethod(t reflect.Type) bool {
	pointer := reflect.PointerTo(t)
	return pointer.Implements(reflect.TypeFor[json.Unmarshaler]()) || pointer.Implements(reflect.TypeFor[json.UnmarshalerFrom]())
}

// describe says what JSON a Go type takes.
func describe(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Struct, reflect.Map:
		return "an object"
	case reflect.Slice:
		if t.Elem().Kind() == reflect.Uint8 {
			return "a string in base64"
		}
		return "a list"
	}
	return "a whole number"
}
