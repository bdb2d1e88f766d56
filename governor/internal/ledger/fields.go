package ledger

import (
	"fmt"

	"github.com/filegov/filegov/governor/internal/policy"
	"github.com/filegov/filegov/governor/internal/simulate"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/codec"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/pending"
)

// These lists are the stored format of a request's preview and seal.

func (p *Preview) Fields(c *codec.Codec) {
	codec.Text(c, &p.Reason)
	codec.List(c, &p.Ops, effectFields)
	codec.List(c, &p.Warnings, warningFields)
	codec.Texts(c, &p.Roots)
	codec.Text(c, &p.MadeFrom)
	codec.Text(c, &p.Exact)
	codec.Flag(c, &p.RunByHost)
}

func effectFields(e *model.Effect, c *codec.Codec) {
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

func warningFields(w *model.Warning, c *codec.Codec) {
	codec.Text(c, &w.Code)
	codec.Text(c, &w.Message)
}

func (s *seal) fields(c *codec.Codec) {
	termsFields(&s.Terms, c)
	codec.List(c, &s.Preconditions, preconditionFields)
	codec.Text(c, &s.Call)
}

func termsFields(t *policy.Terms, c *codec.Codec) {
	codec.Texts(c, &t.Roots)
	codec.Texts(c, &t.Saved)
	codec.Texts(c, &t.Protect)
	codec.Texts(c, &t.Unprotect)
	codec.List(c, &t.ProtectIn, localPatternsFields)
	codec.Flag(c, &t.Ask)
}

func localPatternsFields(l *policy.LocalPatterns, c *codec.Codec) {
	codec.Text(c, &l.Dir)
	codec.Texts(c, &l.Patterns)
}

func preconditionFields(f *simulate.Precondition, c *codec.Codec) {
	codec.Flag(c, &f.Recursive)
	codec.Flag(c, &f.Replace)
	codec.Text(c, &f.Target)
	codec.Text(c, &f.Replaced)
	codec.Optional(c, &f.Content, spanFields)
	codec.Text(c, &f.Base)
}

func spanFields(s *simulate.Span, c *codec.Codec) {
	codec.Number(c, &s.Offset)
	codec.Number(c, &s.Size)
	codec.Text(c, &s.Sum)
}

func decodePart(id model.ID, data []byte, fields func(*codec.Codec)) error {
	if !codec.Decode(data, fields) {
		return failure.Explain(fmt.Errorf("%w: request %s is malformed", pending.ErrDamaged, id))
	}
	return nil
}
