package connect

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

const byteOrderMark = "\ufeff"

// An object or array is a place in a JSON file that can be edited in the file's
// own style.
type (
	object struct {
		*hujson.Object
		layout
	}
	array struct {
		*hujson.Array
		layout
	}
)

// editJSON makes a transform of a change to a file's top-level object. A file
// that the change leaves with nothing in it, not even a comment, becomes empty.
func editJSON(change func(root object) error) transform {
	return func(content []byte) ([]byte, error) {
		text, marked := bytes.CutPrefix(content, []byte(byteOrderMark))
		if len(bytes.TrimSpace(text)) == 0 {
			text = []byte("{}\n")
		}
		doc, err := hujson.Parse(text)
		if err != nil {
			return nil, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
		}
		root, ok := doc.Value.(*hujson.Object)
		if !ok {
			return nil, errors.New("it is not a JSON object")
		}
		if err := change(object{root, layoutOf(root, text)}); err != nil {
			return nil, err
		}
		switch edited := doc.Pack(); {
		case bytes.Equal(edited, text):
			return content, nil
		case len(root.Members) == 0 && doc.IsStandard():
			return nil, nil
		case marked:
			return append([]byte(byteOrderMark), edited...), nil
		default:
			return edited, nil
		}
	}
}

// index finds the last member called name, which is the one that a host obeys.
func (o object) index(name string) int {
	if o.Object == nil {
		return -1
	}
	for i, m := range slices.Backward(o.Members) {
		if m.Name.Value.(hujson.Literal).String() == name {
			return i
		}
	}
	return -1
}

// member returns the member called name as a T, which is zero if it is missing.
func member[T hujson.ValueTrimmed](o object, name, kind string) (value T, err error) {
	i := o.index(name)
	if i < 0 {
		return value, nil
	}
	value, ok := o.Members[i].Value.Value.(T)
	if !ok {
		return value, fmt.Errorf("%q is not %s", name, kind)
	}
	return value, nil
}

// object returns the member called name. A missing one reads as empty.
func (o object) object(name string) (object, error) {
	child, err := member[*hujson.Object](o, name, "an object")
	return object{child, o.deeper()}, err
}

// array returns the member called name. A missing one reads as empty.
func (o object) array(name string) (array, error) {
	child, err := member[*hujson.Array](o, name, "a list")
	return array{child, o.deeper()}, err
}

// text returns the string called name, or "" if there is none.
func (o object) text(name string) string {
	if literal, err := member[hujson.Literal](o, name, "a string"); err == nil && literal.Kind() == '"' {
		return literal.String()
	}
	return ""
}

// ensureObject is like object, but adds a missing member.
func (o object) ensureObject(name string) (object, error) {
	if o.index(name) < 0 {
		o.set(name, struct{}{})
	}
	return o.object(name)
}

// set gives a member a value, unless it has an equal one already.
func (o object) set(name string, value any) {
	rendered := o.render(value)
	if i := o.index(name); i >= 0 {
		if old := &o.Members[i].Value; !sameJSON(*old, rendered) {
			old.Value = rendered.Value
		}
		return
	}
	m := hujson.ObjectMember{Name: hujson.Value{Value: hujson.String(name)}, Value: rendered}
	if o.newline != "" {
		m.Value.BeforeExtra = hujson.Extra(" ")
	}
	o.Members = appendItem(o.layout, o.Members, m, &o.AfterExtra, memberEnds)
}

func (o object) delete(name string) {
	if i := o.index(name); i >= 0 {
		o.Members = deleteItem(o.layout, o.Members, i, &o.AfterExtra, memberEnds)
	}
}

// deleteIfEmpty drops a member that holds neither values nor comments.
func (o object) deleteIfEmpty(name string) {
	if i := o.index(name); i >= 0 {
		bare := strings.Join(strings.Fields(o.Members[i].Value.String()), "")
		if bare == "{}" || bare == "[]" {
			o.delete(name)
		}
	}
}

// objects returns each element as an object. Any other element reads as empty.
func (a array) objects() []object {
	if a.Array == nil {
		return nil
	}
	objects := make([]object, len(a.Elements))
	for i, element := range a.Elements {
		child, _ := element.Value.(*hujson.Object)
		objects[i] = object{child, a.deeper()}
	}
	return objects
}

func (a array) append(value any) {
	a.Elements = appendItem(a.layout, a.Elements, a.render(value), &a.AfterExtra, elementEnds)
}

func (a array) delete(i int) {
	a.Elements = deleteItem(a.layout, a.Elements, i, &a.AfterExtra, elementEnds)
}

func sameJSON(a, b hujson.Value) bool {
	decode := func(v hujson.Value) (decoded any) {
		v = v.Clone()
		v.Standardize()
		_ = json.Unmarshal(v.Pack(), &decoded) // what cannot be decoded equals nothing of ours
		return decoded
	}
	return reflect.DeepEqual(decode(a), decode(b))
}
