package skills

import (
	"bytes"
	"encoding/json"
	"unicode/utf8"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/text/escape"
)

// maxReport is 4,000 tokens at a pessimistic 2.5 bytes each.
const maxReport = 10_000

// sampledOps is how many operations are shown of a plan that cannot be shown whole.
const sampledOps = 3

// fit encodes what build makes, cutting harder each time until it is small enough.
// The last cutter is enough even if every byte takes six to escape.
func fit[T any](build func(*cutter) T) (data json.RawMessage, err error) {
	for _, c := range []cutter{
		{items: 10, width: 1024}, {items: 5, width: 1024}, {items: 3, width: 512},
		{items: 2, width: 256}, {items: 1, width: 128}, {items: 1, width: 48},
	} {
		data, err = encode(build(&c))
		if len(data) <= maxReport {
			break
		}
	}
	return data, err
}

// A cutter keeps so many items of a list and so many bytes of a string.
type cutter struct {
	items, width int
	cut          bool // something was left out
}

func (c *cutter) text(s string) string { return c.clip(s, c.width) }

// prose is for what the model cannot know already, such as the reason for a denial.
func (c *cutter) prose(s string) string { return c.clip(s, 4*c.width) }

// clip drops the middle, since both ends of a path matter.
func (c *cutter) clip(s string, width int) string {
	if len(s) <= width {
		return s
	}
	c.cut = true
	head, tail := width/2, len(s)-width/2
	for head > 0 && !utf8.RuneStart(s[head]) {
		head--
	}
	for tail < len(s) && !utf8.RuneStart(s[tail]) {
		tail++
	}
	return s[:head] + "…" + s[tail:]
}

// raw keeps the bytes of a path whole or not at all: a part would name another file.
func (c *cutter) raw(path []byte) []byte {
	if len(path) > c.width {
		c.cut = true
		return nil
	}
	return path
}

func cutList[T any](c *cutter, list []T, each func(T) T) []T {
	kept := make([]T, min(len(list), c.items))
	for i := range kept {
		kept[i] = each(list[i])
	}
	c.cut = c.cut || len(kept) < len(list)
	return kept
}

func (c *cutter) request(r governor.Request) governor.Request {
	r.Reason = c.text(r.Reason)
	r.ExactContent = c.text(r.ExactContent)
	r.DecidedBy = c.text(r.DecidedBy)
	r.Note = c.prose(r.Note)
	r.Scope.Org = c.text(r.Scope.Org)
	r.Scope.Agent = c.text(r.Scope.Agent)
	r.Scope.Run = c.text(r.Scope.Run)
	// A few samples show what a long plan does, and a model pays for each in every report.
	if len(r.Ops) > c.items {
		r.Ops = r.Ops[:min(c.items, sampledOps)]
		c.cut = true
	}
	r.Ops = cutList(c, r.Ops, c.effect)
	r.Warnings = cutList(c, r.Warnings, c.warning)
	r.Roots = cutList(c, r.Roots, c.text)
	r.UndoneBy = c.text(r.UndoneBy)
	r.LinkedRun = c.text(r.LinkedRun)
	r.Back = cutList(c, r.Back, c.effect)
	r.Stays = cutList(c, r.Stays, c.effect)
	return r
}

func (c *cutter) effect(e governor.Effect) governor.Effect {
	e.Path = c.text(e.Path)
	e.To = c.text(e.To)
	e.Via = c.text(e.Via)
	e.SameAs = c.text(e.SameAs)
	e.SameAsBase64 = c.raw(e.SameAsBase64)
	e.PathBase64 = c.raw(e.PathBase64)
	e.ToBase64 = c.raw(e.ToBase64)
	e.ViaBase64 = c.raw(e.ViaBase64)
	return e
}

func (c *cutter) warning(w governor.Warning) governor.Warning {
	w.Message = c.text(w.Message)
	return w
}

func (c *cutter) problem(p governor.Problem) governor.Problem {
	p.Path = c.text(p.Path)
	p.Message = c.text(p.Message)
	p.Rule = c.text(p.Rule)
	p.LookAlike = c.text(p.LookAlike)
	p.PathBase64 = c.raw(p.PathBase64)
	return p
}

// encode returns v as JSON in which no character is invisible or reorders the
// text around it. It still decodes to the same strings.
func encode[T any](v T) (json.RawMessage, error) {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(v); err != nil {
		return nil, err
	}
	return escape.JSON(bytes.TrimSpace(buf.Bytes())), nil
}
