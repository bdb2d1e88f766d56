package ledger

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"slices"
	"strconv"

	"github.com/filegov/filegov/governor/internal/policy"
	"github.com/filegov/filegov/governor/internal/simulate"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/codec"
	"github.com/filegov/filegov/internal/disk/codec/format1"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/pending"
)

// A Seal is what approval checks a request against. It is stored until the request ends.
type Seal struct {
	Terms         policy.Terms            `cbor:"1,keyasint,omitempty"`
	Preconditions []simulate.Precondition `cbor:"2,keyasint,omitempty"`
	// Call digests the tool, directory and command that a grant is bound to.
	Call string `cbor:"3,keyasint,omitempty"`
	// Command is the whole of one that the preview has only the start of.
	Command string `cbor:"4,keyasint,omitempty"`
}

func (s *Seal) encode() []byte {
	size := bytesOnce
	for _, found := range s.Preconditions {
		size += bytesPerOp + len(found.Target) + len(found.Replaced) + len(found.Twin) + len(found.Base)
	}
	return codec.EncodeSized(s, size)
}

func hasSeal(s model.Status) bool {
	return s == model.StatusPending || s == model.StatusGranted || s == model.StatusRunning
}

func readSeal(tx *pending.Tx, id model.ID) (seal Seal, err error) {
	data, err := tx.Seal(id)
	if err == nil {
		err = decodePart(id, data, format1.Seal, &seal)
	}
	return seal, err
}

// LoadSeal reads the seal and opens the content of a request that can still run.
func (s *Stored) LoadSeal(tx *pending.Tx) (err error) {
	if s.Seal, err = readSeal(tx, s.ID); err != nil {
		return err
	}
	s.Content, err = tx.Content(s.ID)
	return err
}

// fingerprint hashes each field with its length, so that no two requests encode alike.
func fingerprint(scope model.Scope, call string, effects []model.Effect, preconditions []simulate.Precondition) string {
	h := sha256.New()
	var buf []byte
	put := func(fields ...string) {
		buf = buf[:0]
		for _, f := range fields {
			buf = append(binary.AppendUvarint(buf, uint64(len(f))), f...)
		}
		h.Write(buf)
	}
	put("filegov request 1", scope.Org, scope.Agent, scope.Run, call)
	for i, e := range effects {
		f := preconditions[i]
		sum := ""
		if f.Content != nil {
			sum = f.Content.Sum
		}
		put(string(e.Op), e.Path, e.To, e.Via, strconv.FormatBool(f.Recursive), strconv.FormatBool(f.Replace), f.Target, f.Replaced, sum)
		if e.SameAs != "" { // only then, so that the fingerprints of stored requests stay good
			put("same as", e.SameAs, f.Twin)
		}
	}
	return hex.EncodeToString(h.Sum(nil))
}

// SealedPolicy returns the terms that admitted a request, tightened by today's.
// The policy is closed with the request.
func (l *Ledger) SealedPolicy(req *Stored) (_ *policy.Policy, err error) {
	p := &req.Preview
	if req.policy != nil {
		return req.policy, req.policy.CheckKnown(p.Roots...)
	}
	today := l.Settings.CurrentTerms()
	named := slices.Concat(today.Saved, paths.RealAll(l.Settings.Roots))
	for _, root := range p.Roots {
		stillNamed := slices.ContainsFunc(named, func(dir string) bool { return paths.Within(dir, root) })
		if !stillNamed && slices.Contains(req.Seal.Terms.Saved, root) {
			return nil, failure.New(model.CodeOutsideRoot, "nothing was changed; `files init DIR` makes it one again, for a new request", "%q is no longer a root", root)
		}
	}
	if req.policy, err = l.Settings.ForTerms(req.Seal.Terms.And(today)); err != nil {
		return nil, err
	}
	return req.policy, req.policy.CheckKnown(p.Roots...)
}

// Recheck makes the check that an approval would, on a request with its seal. It takes no lock and changes nothing.
func (l *Ledger) Recheck(ctx context.Context, req *Stored) error {
	_, err := l.recheck(ctx, req)
	return err
}

// recheck simulates a sealed request again, on the disk as it is now. It fails
// unless the gate still admits it and it would do just what was shown.
func (l *Ledger) recheck(ctx context.Context, req *Stored) (*simulate.Simulation, error) {
	pol, err := l.SealedPolicy(req)
	if err != nil {
		return nil, err
	}
	sim := simulate.New(ctx, pol, req.Scope, l.Listeners)
	return sim, sim.Recheck(req.Preview.Ops, req.Seal.Preconditions, req.Preview.RunByHost)
}
