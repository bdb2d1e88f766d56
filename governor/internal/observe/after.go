package observe

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/pending"
)

// After closes a call by its own after-event. It returns the run's new records,
// and earlier ones that it has yet to be told of.
func (o *Observer) After(ctx context.Context, s scope, out model.Outcome) (news []model.Request, err error) {
	if err := o.link(ctx, s, out.Requests); err != nil || out.Reach == model.ReachNone {
		return nil, err
	}
	err = o.visitAll(ctx, o.rootsWithCall(s, out), func(v *visit) error {
		run := v.scopeFor(s)
		c := v.newest(func(c *call) bool { return !c.Enclosure && c.ID == out.ID && c.Scope == run })
		if c != nil { // else the event is a repeat
			if err := v.takeAnswer(c); err != nil {
				return err
			}
			if err := v.adopt(c); err != nil {
				return err
			}
			if err := v.advance(event{scope: run, ended: c}); err != nil {
				return err
			}
		}
		if out.Background {
			v.Background = slices.DeleteFunc(v.Background, func(r reminder) bool { return r.Scope == run })
			v.Background = append(v.Background, reminder{Scope: run, Since: time.Now().UnixNano()})
		}
		news, err = v.appendNews(news, run)
		return err
	})
	return news, err
}

// rootsWithCall returns the roots that an outcome bears on. A call can have been
// opened in a root that its outcome does not name, so the others are asked.
func (o *Observer) rootsWithCall(s scope, out model.Outcome) []string {
	dir := paths.Real(cmp.Or(out.Dir, "/"))
	return slices.DeleteFunc(o.Roots(), func(root string) bool {
		return !paths.Overlap(dir, root) && !o.hasCall(root, func(c *call) bool { return c.ID == out.ID && c.Scope == s })
	})
}

// hasCall looks into a root's notebook without waiting for it.
func (o *Observer) hasCall(root string, match func(*call) bool) bool {
	v := &visit{Observer: o, path: root}
	return v.load() == nil && v.newest(match) != nil
}

// Turn closes the run's calls at the start or end of a turn, and returns what After does.
func (o *Observer) Turn(ctx context.Context, s scope, dir string) (news []model.Request, err error) {
	dir = paths.Real(cmp.Or(dir, "/"))
	roots := slices.DeleteFunc(o.Roots(), func(root string) bool {
		return !paths.Overlap(dir, root) && !o.hasCall(root, func(c *call) bool { return !c.Closed && c.Scope == s })
	})
	err = o.visitAll(ctx, roots, func(v *visit) error {
		run := v.scopeFor(s)
		v.noteRun(s)
		if err := v.advance(event{scope: run, whole: true}); err != nil {
			return err
		}
		news, err = v.appendNews(news, run)
		return err
	})
	return news, err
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

// takeAnswer gives a call the consent that its host asked a person for. The
// call has run, so the answer was yes. That is audited even if it changed no file.
func (v *visit) takeAnswer(c *call) error {
	given := c.Consent.IfRun
	if given == nil {
		return nil
	}
	err := v.ledger.Update(v.ctx, func(tx *pending.Tx) error {
		return tx.Audit(pending.Event{Type: "approved", Actor: given.By, Scope: c.Scope, Paths: given.Removes, Detail: c.Command})
	})
	if err == nil {
		c.Consent = *given
	}
	return err
}
