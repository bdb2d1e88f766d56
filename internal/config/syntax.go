package config

import (
	"errors"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/filegov/filegov/internal/text/wide"
)

// A source is the text of a config file.
type source struct {
	path, text string
	project    bool // it may only tighten
}

// A node is a TOML value and its place in the text. The library has no such
// type: its parser reuses nodes, and its decoder drops their places.
type node struct {
	kind       unstable.Kind
	key        string   // its own, or that of the list that holds it
	parts      []string // of its own key, if that is dotted
	text       string   // of a scalar
	children   []*node
	start, end int // of "key = value", of a list's item or of a table's name
}

func (n *node) child(key string) *node {
	if i := slices.IndexFunc(n.children, func(c *node) bool { return c.key == key }); i >= 0 {
		return n.children[i]
	}
	return nil
}

func (s source) line(offset int) int { return 1 + strings.Count(s.text[:offset], "\n") }

func (s source) fault(at *node, message, hint string) error {
	return &Error{File: s.path, Line: s.line(at.start), Message: message, Hint: hint}
}

// tree returns the top-level table. The [[tables]] of one name are the children
// of one node of kind ArrayTable.
func (s source) tree() (*node, error) {
	if len(s.text) > maxFileSize {
		return nil, tooLarge(s.path)
	}
	if head := s.text[:min(2, len(s.text))]; head == "\xff\xfe" || head == "\xfe\xff" || strings.Contains(head, "\x00") {
		return nil, &Error{File: s.path, Line: 1, Message: "the file is UTF-16 or binary, and TOML must be UTF-8", Hint: "save it again as UTF-8"}
	}
	data := []byte(s.text)
	if strings.HasPrefix(s.text, wide.UTF8Mark) {
		copy(data, "   ") // blanks keep the offsets true
	}
	var p unstable.Parser
	p.Reset(data)
	top := &node{kind: unstable.Table}
	table := top
	for p.NextExpression() {
		e := p.Expression()
		if e.Kind == unstable.KeyValue {
			table.children = append(table.children, keyValue(e))
			continue
		}
		table = keyOf(e)
		table.kind = unstable.Table
		if e.Kind == unstable.Table {
			top.children = append(top.children, table)
		} else if group := top.child(table.key); group != nil && group.kind == unstable.ArrayTable {
			group.children = append(group.children, table)
		} else {
			top.children = append(top.children, &node{kind: unstable.ArrayTable, key: table.key, start: table.start, children: []*node{table}})
		}
	}
	if err := p.Error(); err != nil {
		at := &node{}
		if parserErr, ok := errors.AsType[*unstable.ParserError](err); ok {
			at.start = int(p.Range(parserErr.Highlight).Offset)
		}
		line := s.text[s.lineStart(at.start):s.lineEnd(at.start)]
		cause, hint := explainSyntax(line, err)
		return nil, s.fault(at, "not valid TOML: "+cause, hint)
	}
	return top, nil
}

// explainSyntax names what editors and web pages do to a line, where the parser
// would name only a byte.
func explainSyntax(line string, err error) (cause, hint string) {
	switch {
	case strings.ToValidUTF8(line, "") != line:
		return "the line is not UTF-8", "save the file as UTF-8"
	case strings.ContainsAny(line, "“”‘’"):
		return "the line has curly quotes", `replace them with straight ones (")`
	case strings.Contains(line, "\u00a0"):
		return "the line has a non-breaking space", "replace it with an ordinary one"
	case strings.Contains(strings.TrimSuffix(line, "\r\n"), "\r"):
		return "a line ends in a lone CR", "save the file with LF or CRLF line endings"
	case strings.HasPrefix(line, "```"):
		return "the line is a Markdown code fence", "remove it"
	case strings.Contains(line, `\`):
		return err.Error(), `a backslash is literal only between single quotes, as in 'a\[1\]'`
	}
	return err.Error(), `settings look like keep = "30d" or protect = ["a", "b"], with the quotes`
}

func keyOf(e *unstable.Node) *node {
	n := &node{}
	for it := e.Key(); it.Next(); {
		if n.parts == nil {
			n.start = int(it.Node().Raw.Offset)
		}
		n.parts = append(n.parts, string(it.Node().Data))
	}
	n.key = strings.Join(n.parts, ".")
	return n
}

func keyValue(e *unstable.Node) *node {
	key := keyOf(e)
	n := value(e.Value(), key.key, e.Raw)
	n.parts = key.parts
	return n
}

func value(v *unstable.Node, key string, at unstable.Range) *node {
	n := &node{kind: v.Kind, key: key, text: string(v.Data), start: int(at.Offset), end: int(at.Offset + at.Length)}
	for it := v.Children(); it.Next(); {
		switch c := it.Node(); c.Kind {
		case unstable.KeyValue:
			n.children = append(n.children, keyValue(c))
		case unstable.Array: // has no range of its own
			n.children = append(n.children, &node{kind: c.Kind, key: key, start: n.start})
		default:
			n.children = append(n.children, value(c, key, c.Raw))
		}
	}
	return n
}

func (s source) lineStart(offset int) int {
	start := strings.LastIndexByte(s.text[:offset], '\n') + 1
	if start == 0 && strings.HasPrefix(s.text, wide.UTF8Mark) && offset >= len(wide.UTF8Mark) {
		return len(wide.UTF8Mark)
	}
	return start
}

// lineEnd returns the offset after the line ending.
func (s source) lineEnd(offset int) int {
	if i := strings.IndexByte(s.text[offset:], '\n'); i >= 0 {
		return offset + i + 1
	}
	return len(s.text)
}
