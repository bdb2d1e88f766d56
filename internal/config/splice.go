package config

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// A splice replaces a range of a document's text. Its own lines end in "\n".
type splice struct {
	start, end int
	text       string
}

// spliced returns the text after the splices, which are in order.
func (s source) spliced(splices []splice) string {
	newline := "\n"
	if strings.HasSuffix(s.text[:s.lineEnd(0)], "\r\n") {
		newline = "\r\n"
	}
	text := s.text
	for _, change := range slices.Backward(splices) {
		text = text[:change.start] + strings.ReplaceAll(change.text, "\n", newline) + text[change.end:]
	}
	return text
}

// apply makes splices and parses the result, so that no edit can save a config that does not load.
func (doc *document) apply(splices ...splice) error {
	src := doc.source
	src.text = doc.spliced(splices)
	edited, err := src.parse()
	if err == nil {
		*doc = edited
	}
	return err
}

// insertLines inserts at the start of a line or at the end of the text.
func (s source) insertLines(at int, lines string) splice {
	if s.lineStart(at) != at {
		lines = "\n" + lines
	}
	return splice{at, at, lines}
}

// appendItem adds a TOML value to a top-level list, in the layout that it has.
func (doc *document) appendItem(key, item string) []splice {
	list := doc.top.child(key)
	if list == nil {
		return []splice{doc.insertLines(doc.endOfSettings(), key+" = ["+item+"]\n")}
	}
	bracket := list.end - 1
	bracketLine := doc.lineStart(bracket)
	oneALine := isBlank(doc.text[bracketLine:bracket])
	if len(list.children) == 0 {
		if oneALine {
			return []splice{doc.insertLines(bracketLine, "  "+item+",\n")}
		}
		return []splice{{bracket, bracket, item}}
	}
	last := list.children[len(list.children)-1]
	if !oneALine {
		return []splice{{last.end, last.end, ", " + item}}
	}
	indent := doc.text[doc.lineStart(last.start):last.start]
	if !isBlank(indent) {
		indent = "  "
	}
	if doc.commaAfter(last) >= 0 {
		return []splice{doc.insertLines(bracketLine, indent+item+",\n")}
	}
	return []splice{{last.end, last.end, ","}, doc.insertLines(bracketLine, indent+item+"\n")}
}

// endOfSettings returns where a new top-level key goes: above any table, since
// it would otherwise belong to that table.
func (doc *document) endOfSettings() int {
	for _, n := range slices.Backward(doc.top.children) {
		if !n.isSection() {
			return doc.lineEnd(n.end)
		}
	}
	if len(doc.top.children) == 0 {
		return len(doc.text)
	}
	at := doc.lineStart(doc.top.children[0].start)
	for strings.HasPrefix(strings.TrimSpace(doc.lineAbove(at)), "#") {
		at -= len(doc.lineAbove(at))
	}
	return at
}

// lineAbove returns the line that ends at offset, or "" at the top.
func (s source) lineAbove(offset int) string {
	if !strings.HasSuffix(s.text[:offset], "\n") {
		return ""
	}
	return s.text[s.lineStart(offset-1):offset]
}

// commaAfter returns the offset of the comma that follows a list's item, or -1.
func (doc *document) commaAfter(item *node) int {
	for i := item.end; doc.text[i] != ']'; i++ {
		switch doc.text[i] {
		case ',':
			return i
		case '#':
			i = doc.lineEnd(i) - 1
		}
	}
	return -1
}

// cutItem removes the i-th item of a list, and its line if nothing else is on it.
func (doc *document) cutItem(list *node, i int) []splice {
	item := list.children[i]
	start := item.start
	end := item.end
	switch comma := doc.commaAfter(item); {
	case comma >= 0 && !isBlank(doc.text[end:comma]):
		return []splice{{start, end, ""}, {comma, comma + 1, ""}}
	case comma >= 0:
		end = len(doc.text) - len(strings.TrimLeft(doc.text[comma+1:], " \t"))
	case i > 0 && strings.Trim(doc.text[list.children[i-1].end:start], " \t") == ",":
		start = list.children[i-1].end
	}
	if isBlank(doc.text[doc.lineStart(start):start]) && isBlank(doc.text[end:doc.lineEnd(end)]) {
		start = doc.lineStart(start)
		end = doc.lineEnd(end)
	}
	return []splice{{start, end, ""}}
}

// cutTable removes the lines of a table's name and keys, and a blank line above them.
func (s source) cutTable(table *node) []splice {
	start := s.lineStart(table.start)
	if above := s.lineAbove(start); isBlank(above) {
		start -= len(above)
	}
	splices := []splice{{start, s.lineEnd(table.start), ""}}
	for _, n := range table.children {
		splices = append(splices, s.cutLines(n))
	}
	return splices
}

// cutLines removes the lines of a key and its value.
func (s source) cutLines(n *node) splice { return splice{s.lineStart(n.start), s.lineEnd(n.end), ""} }

func isBlank(s string) bool { return strings.Trim(s, " \t\r\n") == "" }

// quote returns s as a TOML string in double quotes, the form that the docs use
// and that the library's encoder avoids.
func quote(s string) string {
	var b strings.Builder
	for _, r := range s {
		switch {
		case r == '"' || r == '\\':
			b.WriteString(`\` + string(r))
		case unicode.IsControl(r):
			fmt.Fprintf(&b, `\u%04X`, r)
		default:
			b.WriteRune(r)
		}
	}
	return `"` + b.String() + `"`
}
