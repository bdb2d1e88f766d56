// Package template works out where each selected entry goes, from a destination
// such as "Photos/{year}/{month}/".
package template

import (
	"path"
	"slices"
	"strings"
	"time"

	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/failure"
)

// An Entry is what a template is filled in from.
type Entry struct {
	Path  string // real
	Under string // the directory that the search started at
	IsDir bool
	Date  time.Time
}

// A field is a name between braces.
type field string

const (
	year  field = "year"
	month field = "month"
	day   field = "day"
	name  field = "name"
	stem  field = "stem"
	ext   field = "ext" // without its dot
	dir   field = "dir" // the folders between Under and the entry
)

const hint = "the fields are {year}, {month}, {day}, {name}, {stem}, {ext} and {dir}; write {{ and }} for braces"

// A part is literal text, or else a field.
type part struct {
	text  string
	field field
}

// A Template is a directory, and a path below it that differs from entry to entry.
type Template struct {
	base  string
	parts []part
}

// Parse reads a destination. absolute spells out the directory before its first
// field, so that no value, however odd or empty, can change where the path starts.
func Parse(text string, absolute func(dir string) (string, error)) (Template, error) {
	parts, err := split(text)
	if err != nil {
		return Template{}, err
	}
	if last := path.Base(text); last == "." || last == ".." {
		parts[len(parts)-1].text += "/"
	}
	if strings.HasSuffix(parts[len(parts)-1].text, "/") {
		parts = append(parts, part{field: name})
	}
	start, rest := path.Split(parts[0].text)
	parts[0].text = rest
	if start == "" {
		start = "./"
	}
	base, err := absolute(start)
	return Template{base: base, parts: parts}, err
}

// split returns parts that start and end with text, which may be empty.
func split(template string) ([]part, error) {
	var parts []part
	var text strings.Builder
	for rest := template; rest != ""; {
		switch {
		case strings.HasPrefix(rest, "{{"), strings.HasPrefix(rest, "}}"):
			text.WriteByte(rest[0])
			rest = rest[2:]
		case rest[0] == '}':
			return nil, failure.Invalid(hint, "%q has a } without a {", template)
		case rest[0] == '{':
			word, after, closed := strings.Cut(rest[1:], "}")
			if !closed {
				return nil, failure.Invalid(hint, "%q has a { without a }", template)
			}
			if !slices.Contains([]field{year, month, day, name, stem, ext, dir}, field(word)) {
				return nil, failure.Invalid(hint, "%q has the unknown field {%s}", template, word)
			}
			parts = append(parts, part{text: text.String()}, part{field: field(word)})
			text.Reset()
			rest = after
		default:
			text.WriteByte(rest[0])
			rest = rest[1:]
		}
	}
	return append(parts, part{text: text.String()}), nil
}

func (t Template) has(fields ...field) bool {
	return slices.ContainsFunc(t.parts, func(p part) bool { return slices.Contains(fields, p.field) })
}

// UsesDate reports whether an Entry needs its Date.
func (t Template) UsesDate() bool { return t.has(year, month, day) }

// NamesFiles is false for a template like "Photos/{year}", whose last name has
// nothing of a file's name and no extension, so that it was meant as a directory.
func (t Template) NamesFiles() bool {
	for _, p := range slices.Backward(t.parts) {
		before, last := path.Split(p.text)
		if p.field == name || p.field == stem || strings.Contains(last, ".") {
			return true
		} else if before != "" {
			break
		}
	}
	return false
}

// Expand returns the new path of e, which lies below the template's directory.
func (t Template) Expand(e Entry) (string, error) {
	var filled string
	for _, p := range t.parts {
		value := p.field.of(e)
		if p.field == ext && value == "" { // "{stem}.{ext}" leaves "Makefile" as it is
			filled = strings.TrimSuffix(filled, ".")
		}
		filled += p.text + value
	}
	if filled == "" || strings.HasSuffix(filled, "/") {
		filled += name.of(e)
	}
	result := strings.TrimRight(t.base, "/")
	for element := range strings.SplitSeq(filled, "/") {
		switch element {
		case "":
		case ".", "..":
			return "", failure.Invalid(`put ".." only before the first field`, "the destination of %q would hold %q, and so leave its folder: %q", e.Path, element, filled)
		default:
			result += "/" + element
		}
	}
	return result, nil
}

// of returns the field's value for e.
func (f field) of(e Entry) string {
	parent, base := paths.Split(e.Path)
	withoutExt, dotExt := base, ""
	if !e.IsDir {
		withoutExt, dotExt = paths.CutExtension(base)
	}
	switch f {
	case year:
		return e.Date.Format("2006")
	case month:
		return e.Date.Format("01")
	case day:
		return e.Date.Format("02")
	case name:
		return base
	case stem:
		return withoutExt
	case ext:
		return strings.TrimPrefix(dotExt, ".")
	case dir:
		below, _ := paths.Rel(e.Under, parent)
		return below
	}
	return ""
}
