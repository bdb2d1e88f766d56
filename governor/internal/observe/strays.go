package observe

import (
	"errors"
	"slices"
	"time"

	"github.com/filegov/filegov/governor/internal/checkpoint"
	"github.com/filegov/filegov/governor/internal/effects"
	"github.com/filegov/filegov/governor/internal/ledger"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/codec"
	"github.com/filegov/filegov/pending"
)

// A stray is a record with no run that a closed call may have made. Say that a
// script is running when its user looks at `files diff`, which closes the call.
// The script then deletes a file, and a second `files diff` records that as no
// run's. Only the script's after-event shows whose it was.
type stray struct {
	Request model.ID `cbor:"1,keyasint,omitempty"`
	// Unasked is the warning that the record gets if it is the call's. It is worked
	// out at once, because the rules look at an index that will be gone by then.
	Unasked string `cbor:"2,keyasint,omitempty"`
}

// noteStray tells the closed calls that could have made it of a record with no run.
func (v *visit) noteStray(req model.Request, s *changeSet) {
	type rules struct {
		scope       scope
		commandRule string
	}
	unasked := map[rules]string{} // a run can have many closed calls
	for _, c := range v.Calls {
		if !c.Closed || !c.couldMake(s.changes) {
			continue
		}
		key := rules{c.Scope, c.Consent.CommandRule}
		if _, known := unasked[key]; !known {
			owned := *s
			owned.owner = c
			unasked[key] = v.unasked(&owned, req.Ops, c.Scope)
		}
		c.Strays = append(c.Strays, stray{Request: req.ID, Unasked: unasked[key]})
	}
}

func (c *call) couldMake(changes []checkpoint.Change) bool {
	return c.Anywhere || !slices.ContainsFunc(changes, func(change checkpoint.Change) bool { return !overlapsAny(c.Paths, change.Path) })
}

// adopt makes a call's strays its own, now that its after-event has come.
func (v *visit) adopt(c *call) error {
	for _, s := range c.Strays {
		var req *ledger.Stored
		err := v.ledger.Update(v.ctx, func(tx *pending.Tx) (err error) {
			req, err = s.giveTo(tx, c)
			return err
		})
		if err != nil {
			return err
		}
		isQueued := slices.ContainsFunc(v.Untold, func(r reminder) bool { return r.Request == s.Request && r.Scope == c.Scope })
		if req != nil && s.Unasked != "" && !isQueued {
			v.Untold = append(v.Untold, reminder{Scope: c.Scope, Since: time.Now().UnixNano(), Request: s.Request})
		}
	}
	return nil
}

// giveTo returns nil if the record has gone, been undone, or been taken by another call.
func (s stray) giveTo(tx *pending.Tx, c *call) (*ledger.Stored, error) {
	rec, err := tx.Get(s.Request)
	if errors.Is(err, pending.ErrNotFound) {
		return nil, nil
	}
	if err != nil || rec.Scope != (scope{}) || rec.Status != model.StatusExecuted || rec.Working != "" {
		return nil, err
	}
	req, err := ledger.Load(tx, rec)
	if err != nil {
		return nil, err
	}
	req.Scope = c.Scope
	req.Decider = c.Consent.By
	preview := &req.Preview
	preview.Exact = c.Command
	preview.Circumstances.Behind = nil
	preview.Warnings = slices.DeleteFunc(preview.Warnings, func(w model.Warning) bool { return w.Code == model.WarnUnasked })
	if s.Unasked != "" {
		preview.Warnings = append(preview.Warnings, effects.NewWarning(model.WarnUnasked, "%s", s.Unasked))
	}
	const late = "the call was reported to have ended only later"
	preview.Warnings = append(preview.Warnings, effects.NewWarning(model.WarnUnsure, late+", so some of this may be someone else's work"))
	if err := tx.Attribute(req.ID, c.Scope, codec.Encode(preview)); err != nil {
		return nil, err
	}
	// The record's earlier events stay private, so chats and webhooks hear of it by this one.
	event := pending.Event{Type: string(model.StatusExecuted), Actor: "agent " + c.Scope.Agent, Token: rec.Tokens[0], Detail: late}
	return req, tx.Put(rec.Status, req.Record, event)
}
