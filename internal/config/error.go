package config

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/filegov/filegov/internal/text/escape"
)

// An Error is a fault in a config file, or a failure to read or save one.
type Error struct {
	File    string
	Line    int // zero when no line is to blame
	Message string
	Hint    string // the next step; not part of Error
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return escape.Line(e.File + ": " + e.Message)
	}
	return escape.Line(fmt.Sprintf("%s: line %d: %s", e.File, e.Line, e.Message))
}

func systemError(path, verb string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return &Error{File: path, Message: fmt.Sprintf("cannot %s it: %v", verb, err), Hint: "check the file, its directory and their permissions"}
}

// unknown says that word is none of the known ones, and which was probably meant.
func unknown[S ~string](what, word string, known []S) string {
	const longest = 60
	typed := strings.ToLower(word[:min(len(word), longest)])
	var nearest S
	best := longest
	names := make([]string, len(known))
	for i, name := range known {
		names[i] = string(name)
		distance := levenshtein.ComputeDistance(typed, names[i])
		if len(typed) >= 3 && (strings.HasPrefix(typed, names[i]) || strings.HasPrefix(names[i], typed)) {
			distance = min(distance, 2)
		}
		if distance < best {
			nearest = name
			best = distance
		}
	}
	if best <= 2 && best < len(typed) || best <= len(nearest)/3 {
		return fmt.Sprintf("unknown %s %.*q; did you mean %q?", what, longest, word, nearest)
	}
	return fmt.Sprintf("unknown %s %.*q; use one of: %s", what, longest, word, strings.Join(names, ", "))
}
