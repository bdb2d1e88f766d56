// Package format1 reads the values of stored format 1.
//
// Format 1 wrote a value's fields one after another, without names. Format 2
// numbers the same fields in the same order, from 1. So a list of each value's
// fields is all that it takes to turn one into the other.
package format1

import (
	"encoding/binary"
	"errors"

	"github.com/filegov/filegov/internal/disk/codec"
)

// A Layout reads one kind of value.
type Layout func(*reader) any

// Record is the changing part of a request.
func Record(r *reader) any {
	return r.fields(number, flag, text, scope, text, text, instant, instant, instant, texts, text, text, text, text, flag)
}

// Event is an audit record.
func Event(r *reader) any {
	return r.fields(text, number, instant, text, text, scope, text, text, text, text, texts)
}

// Head is the end of the audit chain.
func Head(r *reader) any { return r.fields(number, text) }

// Content says where a request's content is.
func Content(r *reader) any { return r.fields(text, text, text) }

// Preview is what a reviewer is shown of a request.
func Preview(r *reader) any {
	return r.fields(text, list(effect), list(warning), texts, text, text, flag)
}

// Seal is what an approval checks a request against.
func Seal(r *reader) any { return r.fields(terms, list(precondition), text) }

func scope(r *reader) any { return r.fields(text, text, text) }
func effect(r *reader) any {
	return r.fields(text, text, text, text, text, number, number, flag, number)
}
func warning(r *reader) any      { return r.fields(text, text) }
func terms(r *reader) any        { return r.fields(texts, texts, texts, texts, list(patterns), flag) }
func patterns(r *reader) any     { return r.fields(text, texts) }
func precondition(r *reader) any { return r.fields(flag, flag, text, text, optionalSpan, text) }

func optionalSpan(r *reader) any {
	if r.varint() == 0 {
		return nil
	}
	return r.fields(number, number, text)
}

func number(r *reader) any  { return int64(r.varint()) }
func flag(r *reader) any    { return r.varint() != 0 }
func instant(r *reader) any { return []any{number(r), number(r)} }
func texts(r *reader) any   { return list(text)(r) }

func text(r *reader) any {
	n := r.length()
	value := r.rest[:n]
	r.rest = r.rest[n:]
	return value
}

func list(item Layout) Layout {
	return func(r *reader) any {
		var items []any
		for range r.length() {
			items = append(items, item(r))
		}
		return items
	}
}

// Decode reads data into v, which is the format 2 type of the same value.
func Decode(data []byte, layout Layout, v any) error {
	r := &reader{rest: data}
	value := layout(r)
	if r.short || len(r.rest) > 0 {
		return errors.New("not a value of stored format 1")
	}
	return codec.Decode(codec.Encode(value), v)
}

type reader struct {
	rest  []byte
	short bool // a read ran past the end
}

func (r *reader) fields(layouts ...Layout) map[int]any {
	fields := make(map[int]any, len(layouts))
	for i, read := range layouts {
		fields[i+1] = read(r)
	}
	return fields
}

func (r *reader) varint() uint64 {
	n, width := binary.Uvarint(r.rest)
	if width <= 0 {
		r.short = true
		return 0
	}
	r.rest = r.rest[width:]
	return n
}

// length reads a count of things that each take at least a byte.
func (r *reader) length() int {
	n := r.varint()
	if r.short || n > uint64(len(r.rest)) {
		r.short = true
		return 0
	}
	return int(n)
}
