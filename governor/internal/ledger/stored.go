package ledger

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/filegov/filegov/governor/internal/effects"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/codec"
	"github.com/filegov/filegov/internal/disk/codec/format1"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/pending"
)

// A Preview is the part of a request that never changes, as it is stored.
type Preview struct {
	Reason    string          `cbor:"1,keyasint,omitempty"`
	Ops       []model.Effect  `cbor:"2,keyasint,omitempty"`
	Warnings  []model.Warning `cbor:"3,keyasint,omitempty"`
	Roots     []string        `cbor:"4,keyasint,omitempty"`
	MadeFrom  model.ID        `cbor:"5,keyasint,omitempty"`
	Exact     string          `cbor:"6,keyasint,omitempty"`
	RunByHost bool            `cbor:"7,keyasint,omitempty"`
}

// A Stored request is its record and its preview, which is decoded only once
// the store's lock has been released.
type Stored struct {
	pending.Record
	pending.Order
	encoded []byte
	decoded *Preview
}

func Load(tx *pending.Tx, rec pending.Record) (*Stored, error) {
	data, err := tx.Preview(rec.ID)
	if err != nil {
		return nil, err
	}
	order, err := tx.Order(rec.ID)
	return &Stored{Record: rec, Order: order, encoded: data}, err
}

// decodePart reads a preview or a seal, in the format that it was written in.
func decodePart(id model.ID, data []byte, old format1.Layout, part any) error {
	var err error
	if codec.Is(data) {
		err = codec.Decode(data, part)
	} else {
		err = format1.Decode(data, old, part)
	}
	if err != nil {
		return failure.Explain(fmt.Errorf("%w: request %s is malformed: %w", pending.ErrDamaged, id, err))
	}
	return nil
}

func (s *Stored) preview() (*Preview, error) {
	if s.decoded == nil {
		var p Preview
		if err := decodePart(s.ID, s.encoded, format1.Preview, &p); err != nil {
			return nil, err
		}
		for i, e := range p.Ops {
			p.Ops[i] = effects.WithRawPaths(e)
		}
		s.decoded, s.encoded = &p, nil
	}
	return s.decoded, nil
}

func (s *Stored) request() (model.Request, error) {
	p, err := s.preview()
	if err != nil {
		return model.Request{}, err
	}
	req := model.Request{
		ID: s.ID, Status: s.Status, Fingerprint: s.Fingerprint, Reason: p.Reason, Scope: s.Scope,
		CreatedAt: s.Created.UTC(), ExpiresAt: s.Expires.UTC(), UpdatedAt: s.Updated.UTC(),
		Ops: p.Ops, Warnings: p.Warnings, Roots: p.Roots,
		DecidedBy: s.Decider, Note: s.Note, Purged: s.Purged, MadeFrom: p.MadeFrom, ReplacedBy: s.ReplacedBy,
		ExactContent: p.Exact, RunByHost: p.RunByHost,
	}
	if IsDue(s.Record) { // even if a full disk keeps that from being recorded
		req.Status = model.StatusExpired
	}
	if len(s.Tokens) > 0 {
		req.UndoToken = s.Tokens[0]
	}
	if s.Status == model.StatusUndone {
		req.RedoToken = s.Tokens[len(s.Tokens)-1]
	}
	if req.Ops == nil {
		req.Ops = []model.Effect{}
	}
	if req.Warnings == nil {
		req.Warnings = []model.Warning{}
	}
	return req, nil
}

// Result returns the request as it stands, with err.
func (s *Stored) Result(err error) (model.Request, error) {
	if s == nil {
		return model.Request{}, failure.Explain(err)
	}
	req, decodeErr := s.request()
	return req, failure.Explain(cmp.Or(err, decodeErr))
}

func (s *Stored) Repeated() (model.Request, error) {
	req, err := s.request()
	req.Repeated = true
	return req, err
}

// OwnerOf returns the record that has token, or the zero record.
func OwnerOf(tx *pending.Tx, token model.Token) (pending.Record, error) {
	for rec, err := range tx.Match(string(token)) {
		if err != nil || slices.Contains(rec.Tokens, token) {
			return rec, err
		}
	}
	return pending.Record{}, nil
}
