package pending

import "github.com/filegov/filegov/internal/codec"

// These lists are the stored format of each type.

func (s *Scope) fields(c *codec.Codec) {
	codec.Text(c, &s.Org)
	codec.Text(c, &s.Agent)
	codec.Text(c, &s.Run)
}

func (r *row) fields(c *codec.Codec) {
	codec.Number(c, &r.entered)
	codec.Flag(c, &r.hasContent)
	codec.Text(c, &r.ID)
	r.Scope.fields(c)
	codec.Text(c, &r.Status)
	codec.Text(c, &r.Fingerprint)
	codec.Time(c, &r.Created)
	codec.Time(c, &r.Expires)
	codec.Time(c, &r.Updated)
	codec.Texts(c, &r.Tokens)
	codec.Text(c, &r.Working)
	codec.Text(c, &r.Decider)
	codec.Text(c, &r.Note)
	codec.Text(c, &r.ReplacedBy)
	codec.Flag(c, &r.Purged)
}

func (e *chained) fields(c *codec.Codec) {
	codec.Text(c, &e.previous)
	codec.Number(c, &e.Seq)
	codec.Time(c, &e.Time)
	codec.Text(c, &e.Type)
	codec.Text(c, &e.Actor)
	e.Scope.fields(c)
	codec.Text(c, &e.Request)
	codec.Text(c, &e.Fingerprint)
	codec.Text(c, &e.Token)
	codec.Text(c, &e.Detail)
	codec.Texts(c, &e.Paths)
}

func (h *head) fields(c *codec.Codec) {
	codec.Number(c, &h.seq)
	codec.Text(c, &h.link)
}

func (s *contentSource) fields(c *codec.Codec) {
	codec.Text(c, &s.name)
	codec.Text(c, &s.identity)
	codec.Bytes(c, &s.inline)
}
