package model

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/filegov/filegov/internal/text/escape"
	"github.com/filegov/filegov/internal/text/words"
)

// A Selector picks the entries that match all of its fields. One that is zero
// matches anything. It never picks a protected entry, and follows no link.
type Selector struct {
	// Under is the directory to search below. By default that is the working
	// directory, if there is one and a root holds it, and else every root.
	Under string `json:"under,omitempty"`
	// Glob is a pattern as in the config. One with a slash starts at the root or at Under.
	Glob string `json:"glob,omitempty"`
	// Type is "file", "dir" or "link". The default is "file", or "dir" with Empty.
	Type string `json:"type,omitempty"`
	// Kind goes by the extension: "image", "video", "audio", "document", "archive", "code" or "other".
	Kind string `json:"kind,omitempty"`
	// MinSize and MaxSize are in bytes, and inclusive.
	MinSize int64 `json:"min_size,omitempty"`
	MaxSize int64 `json:"max_size,omitempty"`
	// Before and After are compared with a photo's date taken, or else the mtime.
	// After includes its own moment and Before does not, so one date splits a folder in two.
	Before time.Time `json:"before,omitzero"`
	After  time.Time `json:"after,omitzero"`
	// Contains is literal text in a text file or a PDF.
	Contains string `json:"contains,omitempty"`
	// Duplicate keeps, of each set of identical files that are not empty, all but the oldest.
	Duplicate bool `json:"duplicate,omitempty"`
	// Empty keeps directories without entries, or files without bytes.
	Empty bool `json:"empty,omitempty"`
}

// Set gives the field with that JSON name the value that a person would type,
// such as "10 MB" for max_size, or "2024-06" for before.
func (s *Selector) Set(key, value string) (err error) {
	switch key {
	case "under":
		s.Under = value
	case "glob":
		s.Glob = value
	case "type":
		s.Type = value
	case "kind":
		s.Kind = value
	case "contains":
		s.Contains = value
	case "min_size":
		s.MinSize, err = words.ParseSize(value)
		if errors.Is(err, words.ErrZeroSize) { // a lower bound of nothing is harmless
			err = nil
		}
	case "max_size":
		s.MaxSize, err = words.ParseSize(value)
	case "before":
		s.Before, err = parseDate(value)
	case "after":
		s.After, err = parseDate(value)
	case "duplicate":
		s.Duplicate, err = parseTruth(value)
	case "empty":
		s.Empty, err = parseTruth(value)
	default:
		return selectorError("a selector has no key %q", key)
	}
	if value == "" { // as from an unset variable, and it would match everything
		return selectorError("%q is empty; give it a value or leave it out", key)
	} else if err != nil {
		return selectorError("%q: %v", key, err)
	}
	return nil
}

// UnmarshalJSON reads a selector strictly. Sizes and dates may be written as for Set.
func (s *Selector) UnmarshalJSON(data []byte) error {
	var members map[string]jsontext.Value
	if err := json.Unmarshal(data, &members); err != nil {
		return selectorError("a selector must be a JSON object in UTF-8, with each key once")
	}
	*s = Selector{}
	for _, key := range slices.Sorted(maps.Keys(members)) {
		value := members[key]
		text := string(value)
		switch value.Kind() {
		case 'n':
			continue
		case '"':
			_ = json.Unmarshal(value, &text) // it has been read once already
		}
		if err := s.Set(key, text); err != nil {
			return err
		}
		// Set has parsed a number or a truth value where one belongs. Elsewhere it took it for text.
		if value.Kind() != '"' && slices.Contains([]string{"under", "glob", "type", "kind", "contains"}, key) {
			return selectorError("%q cannot be %.40s; it takes a string", key, text)
		}
	}
	return nil
}

// parseDate takes a day, month or year for its first moment, in local time.
func parseDate(text string) (time.Time, error) {
	for _, layout := range []string{time.DateOnly, "2006-01", "2006", time.RFC3339, "2006-01-02T15:04:05", time.DateTime} {
		if date, err := time.ParseInLocation(layout, strings.TrimSpace(text), time.Local); err == nil && !date.IsZero() {
			return date, nil
		}
	}
	return time.Time{}, fmt.Errorf("%q is not a date; write the year first, as in 2024-06-30, 2024-06 or 2024-06-30T12:00:00Z", text)
}

func parseTruth(text string) (bool, error) {
	if text != "true" && text != "false" {
		return false, fmt.Errorf("%q is neither true nor false", text)
	}
	return text == "true", nil
}

func selectorError(format string, args ...any) error {
	return &Error{
		Code:    CodeInvalid,
		Message: escape.Line(fmt.Sprintf(format, args...)),
		Hint:    "a selector takes under, glob, type, kind, min_size, max_size, before, after, contains, duplicate and empty",
	}
}
