package observe

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/filegov/filegov/governor/internal/ledger"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/pending"
	"github.com/filegov/filegov/trash"
)

// record makes an executed request of a sighting, and commits its scan.
func (v *visit) record(s *sighting) error {
	seen := ledger.Observation{Preview: ledger.Preview{Ops: s.effects(), Roots: v.recordRoots()}}
	seen.Preview.Circumstances.Head = v.Head
	var suspect *scope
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

// runRecord has the trash write the manifest. That takes no time worth saving,
// so it is finished even if ctx ends.
func (v *visit) runRecord(token model.Token, seen ledger.Observation, s *sighting) (model.Request, error) {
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
func (v *visit) remember(req model.Request, s *sighting, suspect *scope) {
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
		_, err = v.runRecord(pending.NewToken(), seen, &sighting{})
	}
	if err == nil {
		c.Consent.Grant = ""
	}
	return err
}

// link makes the requests that a call made through an Agent part of the hook's run.
func (o *Observer) link(ctx context.Context, s scope, ids []model.ID) error {
	if len(ids) == 0 || s.Run == "" {
		return nil
	}
	return o.ledger.Update(ctx, func(tx *pending.Tx) error {
		for _, id := range ids {
			rec, err := tx.Get(id)
			if errors.Is(err, pending.ErrNotFound) {
				continue
			} else if err != nil {
				return err
			}
			// A call that a hook saw has its run already.
			if rec.Observed || rec.LinkedRun != "" || rec.Scope.Run == s.Run || rec.Scope.Org != s.Org {
				continue
			}
			rec.LinkedRun = s.Run
			if err := tx.Put(rec.Status, rec, pending.Event{}); err != nil {
				return err
			}
		}
		return nil
	})
}

// appendNews adds the run's records of this visit, after the earlier ones that
// it has yet to be told of.
func (v *visit) appendNews(news []model.Request, run scope) ([]model.Request, error) {
	var own []model.Request
	for _, req := range v.made {
		if req.Scope == run {
			own = append(own, req)
		}
	}
	for _, r := range v.Untold {
		if r.Scope != run || slices.ContainsFunc(own, func(req model.Request) bool { return req.ID == r.Request }) {
			continue
		}
		req, err := v.ledger.Status(v.ctx, func(pending.Record) error { return nil }, r.Request)
		if err == nil {
			news = append(news, req)
		} else if !errors.Is(err, model.ErrNotFound) {
			return news, err
		}
	}
	v.Untold = slices.DeleteFunc(v.Untold, func(r reminder) bool { return r.Scope == run })
	return append(news, own...), nil
}
