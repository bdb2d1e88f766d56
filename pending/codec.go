package pending

import (
	"encoding/binary"
	"time"
)

// A codec moves fields to or from their stored form. Each type lists its fields
// once, in a method that serves both directions, so the two cannot drift apart.
type codec struct {
	buf     []byte
	reading bool
	short   bool // a read ran past the end
}

func encode(fields func(*codec)) []byte {
	c := codec{buf: make([]byte, 0, 256)}
	fields(&c)
	return c.buf
}

// decode reports whether data held exactly the fields.
func decode(data []byte, fields func(*codec)) bool {
	c := codec{buf: data, reading: true}
	fields(&c)
	return !c.short && len(c.buf) == 0
}

func (c *codec) number(v *uint64) {
	if !c.reading {
		c.buf = binary.AppendUvarint(c.buf, *v)
		return
	}
	n, width := binary.Uvarint(c.buf)
	if width <= 0 {
		c.short = true
		return
	}
	*v, c.buf = n, c.buf[width:]
}

// length codes a count of things that each take at least a byte.
func (c *codec) length(n int) int {
	v := uint64(n)
	c.number(&v)
	if c.reading && (c.short || v > uint64(len(c.buf))) {
		c.short = true
		return 0
	}
	return int(v)
}

func (c *codec) flag(v *bool) {
	var n uint64
	if *v {
		n = 1
	}
	if c.number(&n); c.reading {
		*v = n != 0
	}
}

func (c *codec) time(t *time.Time) {
	sec, nsec := uint64(t.Unix()), uint64(t.Nanosecond())
	c.number(&sec)
	if c.number(&nsec); c.reading {
		*t = time.Unix(int64(sec), int64(nsec)).UTC()
	}
}

func text[T ~string | ~[]byte](c *codec, v *T) {
	n := c.length(len(*v))
	if c.reading {
		*v, c.buf = T(c.buf[:n]), c.buf[n:]
	} else {
		c.buf = append(c.buf, *v...)
	}
}

func texts[T ~string](c *codec, list *[]T) {
	if n := c.length(len(*list)); c.reading && n > 0 {
		*list = make([]T, n)
	}
	for i := range *list {
		text(c, &(*list)[i])
	}
}

func (s *Scope) fields(c *codec) {
	text(c, &s.Org)
	text(c, &s.Agent)
	text(c, &s.Run)
}

func (r *row) fields(c *codec) {
	c.number(&r.entered)
	c.flag(&r.hasContent)
	text(c, &r.ID)
	r.Scope.fields(c)
	text(c, &r.Status)
	text(c, &r.Fingerprint)
	c.time(&r.Created)
	c.time(&r.Expires)
	c.time(&r.Updated)
	texts(c, &r.Tokens)
	text(c, &r.Working)
	text(c, &r.Decider)
	text(c, &r.Note)
	text(c, &r.ReplacedBy)
	c.flag(&r.Purged)
}

func (e *chained) fields(c *codec) {
	text(c, &e.previous)
	c.number(&e.Seq)
	c.time(&e.Time)
	text(c, &e.Type)
	text(c, &e.Actor)
	e.Scope.fields(c)
	text(c, &e.Request)
	text(c, &e.Fingerprint)
	text(c, &e.Token)
	text(c, &e.Detail)
	texts(c, &e.Paths)
}

func (h *head) fields(c *codec) {
	c.number(&h.seq)
	text(c, &h.link)
}

func (s *contentSource) fields(c *codec) {
	text(c, &s.name)
	text(c, &s.identity)
	text(c, &s.inline)
}
