package connect

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// A layout is the white space of a JSON file, at one depth of nesting.
type layout struct {
	newline string // empty in a file that is all on one line
	indent  string
	depth   int
}

func layoutOf(root *hujson.Object, text []byte) layout {
	l := layout{newline: newlineOf(text), indent: "  "}
	if len(root.Members) == 0 {
		return l
	}
	if !bytes.Contains(bytes.TrimSpace(text), []byte("\n")) {
		return layout{}
	}
	lead := root.Members[0].Name.BeforeExtra
	if i := bytes.LastIndexByte(lead, '\n'); i >= 0 && len(commentsIn(lead[i:])) == 0 {
		l.indent = string(lead[i+1:])
	}
	return l
}

func newlineOf(text []byte) string {
	if bytes.Contains(text, []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}

func (l layout) deeper() layout {
	l.depth++
	return l
}

// lineBreak starts a new line at this depth.
func (l layout) lineBreak() string { return l.newline + strings.Repeat(l.indent, l.depth) }

// render lays value out as an item of a container at this depth.
func (l layout) render(value any) hujson.Value {
	var text strings.Builder
	enc := json.NewEncoder(&text)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", l.indent)
	// Values are this package's own strings, lists and structs: they encode, and parse again.
	_ = enc.Encode(value)
	rendered, _ := hujson.Parse([]byte(strings.ReplaceAll(strings.TrimSpace(text.String()), "\n", l.deeper().lineBreak())))
	return rendered
}

// ends gives the space before and after one item of a container. hujson writes a
// trailing comma when the last item's space after is not nil.
type ends[T any] func(item *T) (before, after *hujson.Extra)

func memberEnds(m *hujson.ObjectMember) (before, after *hujson.Extra) {
	return &m.Name.BeforeExtra, &m.Value.AfterExtra
}

func elementEnds(v *hujson.Value) (before, after *hujson.Extra) {
	return &v.BeforeExtra, &v.AfterExtra
}

// appendItem adds item on a line of its own. closing is the space before the
// closing bracket; comments there stay with the item that they followed.
func appendItem[T any](l layout, items []T, item T, closing *hujson.Extra, ends ends[T]) []T {
	before, after := ends(&item)
	comments := commentsIn(*closing)
	*before = slices.Concat(comments, []byte(l.deeper().lineBreak()))
	*closing = (*closing)[len(comments):]
	if len(items) == 0 {
		*closing = hujson.Extra(l.lineBreak())
	} else if _, comma := ends(&items[len(items)-1]); *comma != nil {
		*after = hujson.Extra{}
	}
	return append(items, item)
}

// deleteItem removes items[i] and hands the comments around it to what follows.
func deleteItem[T any](l layout, items []T, i int, closing *hujson.Extra, ends ends[T]) []T {
	before, after := ends(&items[i])
	next := closing
	if i+1 < len(items) {
		next, _ = ends(&items[i+1])
	}
	for _, space := range []hujson.Extra{*after, *before} {
		comments := commentsIn(space)
		if len(comments) > 0 && !bytes.HasPrefix(bytes.TrimLeft(*next, " \t\r"), []byte("\n")) {
			comments = slices.Concat(comments, []byte(l.lineBreak())) // ends a line comment
		}
		*next = slices.Concat(comments, *next)
	}
	if i > 0 && i == len(items)-1 {
		// The new last item has a trailing comma only if the old one did.
		if _, comma := ends(&items[i-1]); *after == nil {
			*closing, *comma = slices.Concat(*comma, *closing), nil
		} else if *comma == nil {
			*comma = hujson.Extra{}
		}
	}
	return slices.Delete(items, i, i+1)
}

// commentsIn returns space up to the end of its last comment.
func commentsIn(space hujson.Extra) hujson.Extra { return bytes.TrimRight(space, " \t\r\n") }
