package connect

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// hujson's Patch adds no white space, and its Format would lay out the user's
// lines anew too. So this file indents what we add, in the file's own style.

// insert adds a last member or item, on a line of its own.
func (f *jsonFile) insert(pointer string, value any) {
	comma := f.endOf(path.Dir(pointer)).hasComma()
	f.patch("add", pointer, value)
	if f.err != nil || f.newline == "" {
		return
	}
	end := f.endOf(path.Dir(pointer))
	depth := strings.Count(pointer, "/")
	end.setComma(comma)
	if end.last != end.start {
		end.last.BeforeExtra = hujson.Extra(" ") // after the colon
	}
	end.start.BeforeExtra = f.endLine(end.start.BeforeExtra, depth)
	if rest, ok := bytes.CutPrefix(*end.closing, []byte("\n")); ok { // Patch can part a CR from its LF
		*end.closing = slices.Concat([]byte(f.newline), rest)
	}
	*end.closing = f.endLine(*end.closing, depth-1)
}

// remove takes out a value if it is there.
func (f *jsonFile) remove(pointer string) {
	removed := f.find(pointer)
	if removed == nil {
		return
	}
	end := f.endOf(path.Dir(pointer))
	wasLast := removed == end.last
	comma := end.hasComma()
	f.patch("remove", pointer, nil)
	if f.err != nil || !wasLast {
		return
	}
	end = f.endOf(path.Dir(pointer))
	end.setComma(comma)
	if bytes.ContainsRune(*end.closing, '\n') {
		*end.closing = f.endLine(*end.closing, strings.Count(pointer, "/")-1)
	}
}

// endLine keeps the comments in space, and then starts a new line.
func (f *jsonFile) endLine(space hujson.Extra, depth int) hujson.Extra {
	return slices.Concat(bytes.TrimRight(space, " \t\r\n"), []byte(f.lineBreak(depth)))
}

func (f *jsonFile) lineBreak(depth int) string { return f.newline + strings.Repeat(f.indent, depth) }

// An ending is the last item of a list or an object, and the space before the closing bracket.
type ending struct {
	start   *hujson.Value // the item, or a member's name
	last    *hujson.Value // nil if there is no item
	closing *hujson.Extra
}

func (f *jsonFile) endOf(pointer string) (end ending) {
	container := f.find(pointer)
	if container == nil {
		return end
	}
	switch c := container.Value.(type) {
	case *hujson.Object:
		end.closing = &c.AfterExtra
		if n := len(c.Members); n > 0 {
			end.start = &c.Members[n-1].Name
			end.last = &c.Members[n-1].Value
		}
	case *hujson.Array:
		end.closing = &c.AfterExtra
		if n := len(c.Elements); n > 0 {
			end.start = &c.Elements[n-1]
			end.last = &c.Elements[n-1]
		}
	}
	return end
}

// hasComma reports a trailing comma, which hujson writes when the last item's space after is not nil.
func (e ending) hasComma() bool { return e.last != nil && e.last.AfterExtra != nil }

func (e ending) setComma(comma bool) {
	switch {
	case e.last == nil || e.hasComma() == comma:
	case comma:
		e.last.AfterExtra = hujson.Extra{}
	default:
		*e.closing = slices.Concat(e.last.AfterExtra, *e.closing)
		e.last.AfterExtra = nil
	}
}
