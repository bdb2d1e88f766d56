package ledger

import (
	"fmt"
	"slices"

	"github.com/filegov/filegov/governor/internal/effects"
	"github.com/filegov/filegov/governor/internal/policy"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/codec"
	"github.com/filegov/filegov/internal/disk/codec/format1"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/pending"
)

// A Preview is the part of a request that a reviewer is shown. It is kept for good.
type Preview struct {
	Reason    string          `cbor:"1,keyasint,omitempty"`
	Ops       []model.Effect  `cbor:"2,keyasint,omitempty"`
	Warnings  []model.Warning `cbor:"3,keyasint,omitempty"`
	Roots     []string        `cbor:"4,keyasint,omitempty"`
	MadeFrom  model.ID        `cbor:"5,keyasint,omitempty"`
	Exact     string          `cbor:"6,keyasint,omitempty"`
	RunByHost bool            `cbor:"7,keyasint,omitempty"`
	Cut       bool            `cbor:"8,keyasint,omitempty"` // Exact is only the start of the command

	Circumstances Circumstances `cbor:"50,keyasint,omitzero"`
}

// Rough sizes, when encoded, of all but the long strings in an operation, and of what a part has beside its operations.
const (
	bytesPerOp = 48
	bytesOnce  = 1 << 10
)

func (p *Preview) encode() []byte {
	size := bytesOnce
	for _, e := range p.Ops {
		size += bytesPerOp + len(e.Path) + len(e.To) + len(e.Via) + len(e.SameAs)
	}
	return codec.EncodeSized(p, size)
}

// A Stored request is one that has been read from the store, or is about to be added.
type Stored struct {
	pending.Record
	pending.Order
	Preview Preview

	// LoadSeal sets these, for a request that can still run. Close releases them.
	Seal    Seal
	Content *pending.Content

	policy *policy.Policy // once SealedPolicy has made it
	unlock func()         // of its roots, if it is held
}

// Load reads the request that rec is the record of.
func Load(tx *pending.Tx, rec pending.Record) (*Stored, error) {
	s := &Stored{Record: rec}
	data, err := tx.Preview(rec.ID)
	if err != nil {
		return nil, err
	}
	if err := decodePart(rec.ID, data, format1.Preview, &s.Preview); err != nil {
		return nil, err
	}
	for i, e := range s.Preview.Ops {
		s.Preview.Ops[i] = effects.WithRawPaths(e)
	}
	if s.Preview.Cut && hasSeal(rec.Status) { // which has the whole command
		if s.Seal, err = readSeal(tx, rec.ID); err != nil {
			return nil, err
		}
	}
	s.Order, err = tx.Order(rec.ID)
	return s, err
}

// Close releases what LoadSeal, SealedPolicy and Hold took. It may be called on nil.
func (s *Stored) Close() {
	if s == nil {
		return
	}
	_ = s.Content.Close() // it was only read
	if s.policy != nil {
		s.policy.Close()
	}
	if s.unlock != nil {
		s.unlock()
	}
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

// Request returns the request as the handles give it out, with its command masked.
func (s *Stored) Request() model.Request {
	p := &s.Preview
	req := model.Request{
		ID: s.ID, Status: s.Status, Fingerprint: s.Fingerprint, Reason: p.Reason, Scope: s.Scope,
		CreatedAt: s.Created.UTC(), ExpiresAt: s.Expires.UTC(), UpdatedAt: s.Updated.UTC(),
		Ops: p.Ops, Warnings: maskWarnings(p.Warnings), Roots: p.Roots,
		DecidedBy: s.Decider, Note: s.Note, Purged: s.Purged, MadeFrom: p.MadeFrom, ReplacedBy: s.ReplacedBy,
		ExactContent: mask(s.Command()), RunByHost: p.RunByHost, Observed: s.Observed, LinkedRun: s.LinkedRun,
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
	return req
}

// Result returns the request as it stands, with err.
func (s *Stored) Result(err error) (model.Request, error) {
	if s == nil {
		return model.Request{}, failure.Explain(err)
	}
	return s.Request(), failure.Explain(err)
}

// Repeated is the result of a call that changed nothing, because it had been made before.
func (s *Stored) Repeated() (model.Request, error) {
	req := s.Request()
	req.Repeated = true
	return req, nil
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
