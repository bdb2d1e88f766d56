package connect

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/filegov/filegov/internal/text/wide"
)

func withoutMark(content []byte) []byte { return bytes.TrimPrefix(content, []byte(wide.UTF8Mark)) }

// A jsonFile is a host's settings, which may hold comments and trailing commas.
// Places in it are named by JSON pointers, such as "/hooks/Stop/0"; none of our
// keys needs escaping in one.
//
// It remembers the first fault that it meets, and changes nothing after that.
type jsonFile struct {
	doc     hujson.Value
	newline string // empty in a file that is all on one line
	indent  string
	err     error
}

func parseJSON(content []byte) (*jsonFile, error) {
	text := withoutMark(content)
	if len(bytes.TrimSpace(text)) == 0 {
		text = []byte("{}\n")
	}
	doc, err := hujson.Parse(bytes.Clone(text)) // patches write into the parsed bytes
	if err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	root, ok := doc.Value.(*hujson.Object)
	if !ok {
		return nil, errors.New("it is not a JSON object")
	}
	f := &jsonFile{doc: doc, newline: "\n", indent: "  "}
	if bytes.Contains(text, []byte("\r\n")) {
		f.newline = "\r\n"
	}
	if len(root.Members) == 0 {
		return f, nil
	}
	if !bytes.Contains(bytes.TrimSpace(text), []byte("\n")) {
		f.newline = ""
		f.indent = ""
	}
	lead := string(root.Members[0].Name.BeforeExtra)
	if i := strings.LastIndexByte(lead, '\n'); i >= 0 && strings.TrimSpace(lead[i:]) == "" {
		f.indent = lead[i+1:]
	}
	return f, nil
}

// editJSON makes a transform of a change to a file. A file that the change
// leaves with nothing in it, not even a comment, becomes empty.
func editJSON(change func(*jsonFile)) transform {
	return func(content []byte) ([]byte, error) {
		f, err := parseJSON(content)
		if err != nil {
			return nil, err
		}
		before := f.doc.String()
		change(f)
		if f.err != nil || f.doc.String() == before {
			return content, f.err
		}
		if isEmpty(&f.doc) {
			return nil, nil
		}
		if bytes.HasPrefix(content, []byte(wide.UTF8Mark)) {
			return append([]byte(wide.UTF8Mark), f.doc.Pack()...), nil
		}
		return f.doc.Pack(), nil
	}
}

func (f *jsonFile) fail(err error) {
	if f.err == nil {
		f.err = err
	}
}

// find returns the value at a pointer, or nil. A key that is given twice is a
// fault: a patch would change the first, and the host obeys the last.
func (f *jsonFile) find(pointer string) *hujson.Value {
	if pointer == "/" {
		return &f.doc
	}
	parent := f.find(path.Dir(pointer))
	if parent == nil {
		return nil
	}
	name := path.Base(pointer)
	if object, ok := parent.Value.(*hujson.Object); ok {
		count := 0
		for _, member := range object.Members {
			if member.Name.Value.(hujson.Literal).String() == name {
				count++
			}
		}
		if count > 1 {
			f.fail(fmt.Errorf("%q is given twice; merge the two", name))
		}
	}
	return parent.Find("/" + name)
}

// text returns the string at a pointer, or "" if there is none.
func (f *jsonFile) text(pointer string) string {
	if v := f.find(pointer); v != nil && v.Value.Kind() == '"' {
		return v.Value.(hujson.Literal).String()
	}
	return ""
}

// number returns the number at a pointer, or 0 if there is none.
func (f *jsonFile) number(pointer string) float64 {
	if v := f.find(pointer); v != nil && v.Value.Kind() == '0' {
		return v.Value.(hujson.Literal).Float()
	}
	return 0
}

func (f *jsonFile) isTrue(pointer string) bool {
	v := f.find(pointer)
	return v != nil && v.Value.Kind() == 't'
}

// keys returns the keys of the object at a pointer. A missing one has none.
func (f *jsonFile) keys(pointer string) (keys []string) {
	v := f.find(pointer)
	if v == nil {
		return nil
	}
	object, ok := v.Value.(*hujson.Object)
	if !ok {
		f.fail(fmt.Errorf("%q is not an object", path.Base(pointer)))
		return nil
	}
	for _, member := range object.Members {
		keys = append(keys, member.Name.Value.(hujson.Literal).String())
	}
	return keys
}

// items returns a pointer to each item of the list at a pointer. A missing one has none.
func (f *jsonFile) items(pointer string) (items []string) {
	v := f.find(pointer)
	if v == nil {
		return nil
	}
	list, ok := v.Value.(*hujson.Array)
	if !ok {
		f.fail(fmt.Errorf("%q is not a list", path.Base(pointer)))
		return nil
	}
	for i := range list.Elements {
		items = append(items, fmt.Sprintf("%s/%d", pointer, i))
	}
	return items
}

// set gives a member a value, unless it has an equal one, and makes the objects above it.
func (f *jsonFile) set(pointer string, value any) {
	if f.err != nil {
		return
	}
	parent := path.Dir(pointer)
	if f.find(parent) == nil {
		f.set(parent, struct{}{})
	}
	f.keys(parent) // it must be an object
	switch {
	case f.find(pointer) == nil:
		f.insert(pointer, value)
	case f.doc.Patch(f.operation("test", pointer, value)) != nil:
		f.patch("replace", pointer, value)
	}
}

// push appends a value to a list, which it makes if need be, and returns the value's pointer.
func (f *jsonFile) push(list string, value any) string {
	if f.find(list) == nil {
		f.set(list, []string{})
	}
	item := fmt.Sprintf("%s/%d", list, len(f.items(list)))
	f.insert(item, value)
	return item
}

// prune removes the list or object at a pointer, and those above it, while they
// hold neither values nor comments.
func (f *jsonFile) prune(pointer string) {
	for ; f.err == nil && pointer != "/" && isEmpty(f.find(pointer)); pointer = path.Dir(pointer) {
		f.remove(pointer)
	}
}

func isEmpty(v *hujson.Value) bool {
	if v == nil {
		return false
	}
	bare := strings.Join(strings.Fields(v.String()), "")
	return bare == "{}" || bare == "[]"
}

func (f *jsonFile) patch(op, pointer string, value any) {
	if f.err == nil {
		f.err = f.doc.Patch(f.operation(op, pointer, value))
	}
}

// operation returns a JSON patch of one step, whose value is indented for its place.
func (f *jsonFile) operation(op, pointer string, value any) []byte {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", f.indent)
	f.fail(encoder.Encode(value))
	indented := strings.ReplaceAll(strings.TrimSpace(text.String()), "\n", f.lineBreak(strings.Count(pointer, "/")))
	return fmt.Appendf(nil, `[{"op":%q,"path":%q,"value":%s}]`, op, pointer, indented)
}
