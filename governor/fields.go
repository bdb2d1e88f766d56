package governor

import (
	"fmt"

	"github.com/filegov/filegov/internal/codec"
	"github.com/filegov/filegov/pending"
)

// These lists are the stored format of a request's preview and seal.

func (p *preview) fields(c *codec.Codec) {
	codec.Text(c, &p.Reason)
	codec.List(c, &p.Ops, (*Effect).fields)
	codec.List(c, &p.Warnings, (*Warning).fields)
	codec.Texts(c, &p.Roots)
	codec.Text(c, &p.MadeFrom)
	codec.Text(c, &p.Exact)
	codec.Flag(c, &p.RunByHost)
}

func (e *Effect) fields(c *codec.Codec) {
	codec.Text(c, &e.Op)
	codec.Text(c, &e.Path)
	codec.Text(c, &e.To)
	codec.Text(c, &e.Via)
	codec.Text(c, &e.Type)
	codec.Number(c, &e.Files)
	codec.Number(c, &e.Bytes)
	codec.Flag(c, &e.Replaces)
	codec.Number(c, &e.ReplacedBytes)
}

func (w *Warning) fields(c *codec.Codec) {
	codec.Text(c, &w.Code)
	codec.Text(c, &w.Message)
}

func (s *seal) fields(c *codec.Codec) {
	s.Terms.fields(c)
	codec.List(c, &s.Facts, (*fact).fields)
	codec.Text(c, &s.Call)
}

func (t *terms) fields(c *codec.Codec) {
	codec.Texts(c, &t.Roots)
	codec.Texts(c, &t.Saved)
	codec.Texts(c, &t.Protect)
	codec.Texts(c, &t.Unprotect)
	codec.List(c, &t.ProtectIn, (*localPatterns).fields)
	codec.Flag(c, &t.Ask)
}

func (l *localPatterns) fields(c *codec.Codec) {
	codec.Text(c, &l.dir)
	codec.Texts(c, &l.patterns)
}

func (f *fact) fields(c *codec.Codec) {
	codec.Flag(c, &f.Recursive)
	codec.Flag(c, &f.Replace)
	codec.Text(c, &f.Target)
	codec.Text(c, &f.Replaced)
	codec.Optional(c, &f.Content, (*span).fields)
	codec.Text(c, &f.Base)
}

func (s *span) fields(c *codec.Codec) {
	codec.Number(c, &s.Offset)
	codec.Number(c, &s.Size)
	codec.Text(c, &s.Sum)
}

func decodePart(id ID, data []byte, fields func(*codec.Codec)) error {
	if !codec.Decode(data, fields) {
		return explain(fmt.Errorf("%w: request %s is malformed", pending.ErrDamaged, id))
	}
	return nil
}
