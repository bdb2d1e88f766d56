package ledger

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/filegov/filegov/governor/internal/simulate"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/pending"
	"github.com/filegov/filegov/trash"
)

// A Watcher keeps checkpoints, in which the changes of filegov's own jobs must not show.
type Watcher interface {
	// BeforeJob is called with the real paths that a job is about to touch, and
	// after once the job has ended.
	BeforeJob(ctx context.Context, token model.Token, touched []string) (after func(), err error)
	// PathOf returns the file in which a checkpoint keeps some content.
	PathOf(trash.Digest) string
}

// A Head is where git's HEAD stood: on a branch, at a commit, or both.
type Head struct {
	Ref    string `cbor:"1,keyasint,omitempty"`
	Commit string `cbor:"2,keyasint,omitempty"`
}

// Circumstances are what the preview of an observed change keeps for its undo.
type Circumstances struct {
	// Head is where HEAD stood before the change.
	Head Head `cbor:"1,keyasint,omitempty"`
	// AsOf is when the call's checkpoint was taken, in nanoseconds, if there was a call.
	AsOf int64 `cbor:"2,keyasint,omitempty"`
	// Behind has the runs that had left a command running, if no call was open.
	Behind []string `cbor:"3,keyasint,omitempty"`
	// RunHead is where HEAD stood before the first call of the change's run, if that is known.
	RunHead Head `cbor:"4,keyasint,omitempty"`
}

// An Observation is a change that has happened already.
type Observation struct {
	Scope     model.Scope // zero if no call was open
	DecidedBy string
	// Grant is a running request that is to become the record, if there is one.
	Grant   model.ID
	Preview Preview
}

// ClaimObserved stores an observation as a running request that the job with
// that token has claimed. The caller has locked its roots.
func (l *Ledger) ClaimObserved(ctx context.Context, token model.Token, o Observation) (req *Stored, err error) {
	err = l.Update(ctx, func(tx *pending.Tx) (err error) {
		if req, err = RunningGrant(tx, o.Grant); err != nil {
			return err
		}
		if req != nil {
			return req.becomeObserved(tx, token, o.Preview)
		}
		now := time.Now()
		id := pending.NewID()
		req = &Stored{Preview: o.Preview, Record: pending.Record{
			ID: id, Scope: o.Scope, Status: model.StatusRunning, Fingerprint: simulate.Digest(fmt.Sprint("observed ", id)),
			Created: now, Updated: now, Expires: now,
			Working: token, Decider: o.DecidedBy, Roots: o.Preview.Roots, Observed: true,
		}}
		event := pending.Event{Time: now, Type: "observed", Actor: ActorCheckpoint}
		return tx.Add(req.Record, pending.Parts{Preview: req.Preview.encode()}, event)
	})
	return req, err
}

// ActorCheckpoint is the actor of a change that no call is known to have made.
const ActorCheckpoint = "checkpoint"

// RunningGrant returns the request with that id if its call has been let
// through and has no record yet, and otherwise nil.
func RunningGrant(tx *pending.Tx, id model.ID) (*Stored, error) {
	if id == "" {
		return nil, nil
	}
	rec, err := tx.Get(id)
	if errors.Is(err, pending.ErrNotFound) { // the store has been rebuilt
		return nil, nil
	}
	if err != nil || rec.Status != model.StatusRunning || rec.Working != "" {
		return nil, err
	}
	return Load(tx, rec)
}

// becomeObserved puts what a granted call did in the place of what it was expected to do.
func (s *Stored) becomeObserved(tx *pending.Tx, token model.Token, seen Preview) error {
	s.Preview.Ops = seen.Ops
	s.Preview.Warnings = append(s.Preview.Warnings, seen.Warnings...)
	s.Preview.Circumstances = seen.Circumstances
	s.Working = token
	s.Observed = true
	if len(s.Roots) == 0 {
		s.Roots = seen.Roots
		s.Preview.Roots = seen.Roots
	}
	if err := tx.SetPreview(s.ID, s.Preview.encode()); err != nil {
		return err
	}
	return tx.Put(model.StatusRunning, s.Record, pending.Event{})
}
