// Package codec is the binary form of what the store keeps. Unlike JSON it holds
// any bytes in a string, and reading 10,000 records takes a few milliseconds.
//
// A type lists its fields once, in a function that serves both directions, so
// the two cannot drift apart. Numbers are varints, and strings and lists start
// with their length. Nothing is named, so any change is a new stored format.
package codec

import (
	"bytes"
	"encoding/binary"
	"time"
)

// A Codec moves fields to or from their stored form.
type Codec struct {
	buf     []byte
	text    string // all that is being read, so that its strings share one copy
	at      int
	reading bool
	short   bool // a read ran past the end
}

// Encode returns the stored form of the fields.
func Encode(fields func(*Codec)) []byte { return Append(make([]byte, 0, 256), fields) }

// Append is Encode onto the end of buf.
func Append(buf []byte, fields func(*Codec)) []byte {
	c := Codec{buf: buf}
	fields(&c)
	return c.buf
}

// Decode fills in the fields, and reports whether data held exactly those.
// They share no memory with data.
func Decode(data []byte, fields func(*Codec)) bool {
	c := Codec{buf: data, reading: true}
	fields(&c)
	return !c.short && c.at == len(data)
}

// Number codes an integer.
func Number[N int | int64 | uint64](c *Codec, v *N) {
	if !c.reading {
		c.buf = binary.AppendUvarint(c.buf, uint64(*v))
		return
	}
	n, width := binary.Uvarint(c.buf[c.at:])
	if width <= 0 {
		c.short = true
		return
	}
	*v, c.at = N(n), c.at+width
}

// length codes a count of things that each take at least a byte.
func (c *Codec) length(n int) int {
	v := uint64(n)
	if Number(c, &v); c.reading && (c.short || v > uint64(len(c.buf)-c.at)) {
		c.short = true
		return 0
	}
	return int(v)
}

// Flag codes a boolean.
func Flag(c *Codec, v *bool) {
	var n uint64
	if *v {
		n = 1
	}
	if Number(c, &n); c.reading {
		*v = n != 0
	}
}

// Time codes Unix seconds and nanoseconds. It reads back in UTC.
func Time(c *Codec, t *time.Time) {
	sec, nsec := t.Unix(), int64(t.Nanosecond())
	Number(c, &sec)
	if Number(c, &nsec); c.reading {
		*t = time.Unix(sec, nsec).UTC()
	}
}

// Text codes a string.
func Text[S ~string](c *Codec, v *S) {
	switch n := c.length(len(*v)); {
	case !c.reading:
		c.buf = append(c.buf, *v...)
	case n == 0:
		*v = ""
	default:
		if c.text == "" {
			c.text = string(c.buf)
		}
		*v, c.at = S(c.text[c.at:c.at+n]), c.at+n
	}
}

// Bytes codes bytes.
func Bytes(c *Codec, v *[]byte) {
	if n := c.length(len(*v)); c.reading {
		*v, c.at = bytes.Clone(c.buf[c.at:c.at+n]), c.at+n
	} else {
		c.buf = append(c.buf, *v...)
	}
}

// Texts codes a list of strings.
func Texts[S ~string](c *Codec, list *[]S) {
	List(c, list, func(s *S, c *Codec) { Text(c, s) })
}

// List codes a list whose items each have at least one field. An empty one reads back as nil.
func List[T any](c *Codec, list *[]T, fields func(*T, *Codec)) {
	if n := c.length(len(*list)); c.reading && n > 0 {
		*list = make([]T, n)
	}
	for i := range *list {
		fields(&(*list)[i], c)
	}
}

// Optional codes a value that may be nil.
func Optional[T any](c *Codec, v **T, fields func(*T, *Codec)) {
	present := *v != nil
	if Flag(c, &present); !present {
		return
	}
	if c.reading {
		*v = new(T)
	}
	fields(*v, c)
}
