package observe

import (
	"context"
	"time"

	"github.com/filegov/filegov/governor/internal/ledger"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/pending"
	"github.com/filegov/filegov/trash"
)

// record makes an executed request of a changeSet, and commits its scan.
func (v *visit) record(s *changeSet) error {
	seen := ledger.Observation{Preview: ledger.Preview{Ops: s.effects(), Roots: v.recordRoots()}}
	seen.Preview.Circumstances.Head = v.Head
	var suspect *scope // the run that made the change, or whose background command may have
	if c := s.owner; c != nil {
		suspect = &c.Scope
		seen.Scope = c.Scope
		seen.DecidedBy = c.Consent.By
		seen.Grant = c.Consent.Grant
		seen.Preview.Exact = c.Command
		seen.Preview.Circumstances.AsOf = c.Started
		seen.Preview.Circumstances.RunHead = v.firstHead(c.Scope)
	} else {
		for _, b := range v.Background {
			suspect = &b.Scope
			seen.Preview.Circumstances.Behind = append(seen.Preview.Circumstances.Behind, b.Scope.Run)
		}
	}
	seen.Preview.Warnings = v.warnings(s, seen.Preview.Ops, suspect)

	token := pending.NewToken()
	return v.root.Commit(s.scan, string(token), func() error {
		req, err := v.runRecord(token, seen, s)
		if err == nil {
			v.remember(req, s, suspect)
		}
		return err
	})
}

func (v *visit) recordRoots() []string { return []string{v.rootOrSelf(v.path)} }

// runRecord stores the request, and has the trash write its manifest. That is
// quick, so it is finished even if ctx ends.
func (v *visit) runRecord(token model.Token, seen ledger.Observation, s *changeSet) (model.Request, error) {
	ctx := context.WithoutCancel(v.ctx)
	req, err := v.ledger.ClaimObserved(ctx, token, seen)
	if err != nil {
		return model.Request{}, err
	}
	actor := ledger.ActorCheckpoint
	if seen.Scope.Agent != "" {
		actor = "agent " + seen.Scope.Agent
	}
	share := ledger.Share{Record: &req.Record, InEffect: true, Event: pending.Event{Actor: actor}}
	return req.Result(v.ledger.RunJob(ctx, model.TaskSaving, []ledger.Share{share}, func(job trash.Job) error {
		return v.ledger.Trash().Record(ctx, job, seen.Preview.Roots, observations(s.changes))
	}))
}

// remember notes a new record for those who have yet to hear of it or claim it.
func (v *visit) remember(req model.Request, s *changeSet, suspect *scope) {
	v.made = append(v.made, req)
	if req.Notice() != "" && suspect != nil {
		v.Untold = append(v.Untold, reminder{Scope: *suspect, Since: time.Now().UnixNano(), Request: req.ID})
	}
	if s.owner == nil {
		v.noteStray(req, s)
	} else {
		s.owner.Consent.Grant = ""
	}
}

// finishGrant ends the request of a granted call that has changed nothing.
func (v *visit) finishGrant(c *call) error {
	if c.Consent.Grant == "" {
		return nil
	}
	var grant *ledger.Stored
	err := v.ledger.View(v.ctx, func(tx *pending.Tx) (err error) {
		grant, err = ledger.RunningGrant(tx, c.Consent.Grant)
		return err
	})
	if err == nil && grant != nil {
		seen := ledger.Observation{Scope: c.Scope, Grant: grant.ID, Preview: ledger.Preview{Roots: v.recordRoots()}}
		_, err = v.runRecord(pending.NewToken(), seen, &changeSet{})
	}
	if err == nil {
		c.Consent.Grant = ""
	}
	return err
}
