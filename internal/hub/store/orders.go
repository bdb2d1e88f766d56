package store

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/hub/protocol"
	"github.com/filegov/filegov/internal/text/view"
)

// A Ticket is an order that has been stored.
type Ticket struct {
	Number int64
	// Repeated says that the same order was open already.
	Repeated bool
	// Away says that the machine is unlikely to answer soon.
	Away bool
}

// Place stores the order that decide makes of a request as it stands, which it
// also returns. If decide makes none, the Ticket is zero. When Place returns,
// the order survives a restart of the hub and of the database.
func (s *Store) Place(ctx context.Context, p governor.Principal, id governor.ID, decide func(governor.Request) (*protocol.Order, error)) (req governor.Request, t Ticket, err error) {
	err = s.change(ctx, func(ctx context.Context, c *change) error {
		found, err := c.lockRequest(ctx, p, id)
		req = found.Request
		if err != nil {
			return err
		}
		o, err := decide(req)
		if err != nil || o == nil {
			return err
		}
		if err := c.place(ctx, found, *o, &t); err != nil || t.Repeated || o.DryRun {
			return err
		}
		req.Queued = o.Action
		req.QueuedBy = o.By
		req.Warnings = slices.DeleteFunc(req.Warnings, isFailure)
		return nil
	})
	return req, t, err
}

// place fills in t. A new order has its number only once the change has committed.
func (c *change) place(ctx context.Context, req storedRequest, o protocol.Order, t *Ticket) error {
	id := string(req.ID)
	var tokenID string
	// A machine that is there takes an order within moments.
	err := c.QueryRow(ctx, `SELECT coalesce((SELECT id FROM tokens WHERE machine = m.id), ''), `+isAway+` OR EXISTS (
			SELECT FROM orders WHERE machine = m.id AND done_at IS NULL AND NOT taken AND created_at < now() - interval '3 seconds')
		FROM machines m WHERE id = $1`, req.machine.id).Scan(&tokenID, &t.Away)
	if err != nil {
		return err
	}
	if req.Queued != "" && !o.DryRun {
		t.Number = req.order
		t.Repeated = true
		return c.checkSameAsOpen(ctx, req, o)
	}
	if tokenID == "" {
		return failure.New(governor.CodeConflict, "nothing was changed; do it on that machine", "the token of the machine %q has been revoked", req.Machine)
	}
	insert := c.queue(`INSERT INTO orders (machine, request, action, dry_run, actor, sealed_order) VALUES ($1, $2, $3, $4, $5, $6) RETURNING number`,
		req.machine.id, id, string(o.Action), o.DryRun, []byte(o.By), seal(c.key, "order for "+id, o))
	insert.QueryRow(func(row pgx.Row) error { return row.Scan(&t.Number) })
	c.signal(ordersTopic(tokenID))
	if o.DryRun {
		return nil
	}
	if slices.ContainsFunc(req.Warnings, isFailure) {
		c.queue("UPDATE requests SET sealed_failure = NULL WHERE id = $1", id)
	}
	c.log(req.machine, entryOn(req.Request, eventQueued, o.By, o.Action))
	return nil
}

func entryOn(req governor.Request, event, actor string, action governor.Action) governor.LogEntry {
	return governor.LogEntry{Event: event, Actor: actor, Scope: req.Scope, ID: req.ID, Fingerprint: req.Fingerprint, Detail: string(action), Summary: view.LogSummary(req)}
}

// checkSameAsOpen fails unless o would do just what the request's open order does.
func (c *change) checkSameAsOpen(ctx context.Context, req storedRequest, o protocol.Order) error {
	var sealed []byte
	if err := c.QueryRow(ctx, "SELECT sealed_order FROM orders WHERE number = $1", req.order).Scan(&sealed); err != nil {
		return err
	}
	open, err := unseal[protocol.Order](c.key, "order for "+string(req.ID), sealed)
	if err != nil {
		return err
	}
	o.By = open.By
	o.Reason = open.Reason
	if !bytes.Equal(protocol.Encode(o), protocol.Encode(open)) {
		return failure.New(governor.CodeDecided, "nothing was changed; withdraw that first, on the request's page or with `files cancel "+string(req.ID)+"`",
			"another decision on request %s is queued: to %s, by %s", req.ID, open.Action, open.By)
	}
	return nil
}

// Withdraw deletes a request's open order, unless its machine has fetched it.
func (s *Store) Withdraw(ctx context.Context, p governor.Principal, id governor.ID) (req governor.Request, err error) {
	err = s.change(ctx, func(ctx context.Context, c *change) error {
		found, err := c.lockRequest(ctx, p, id)
		if err != nil {
			return err
		}
		if found.Queued == "" {
			return failure.New(governor.CodeConflict, "a hub can withdraw only a queued decision; deny a request, or cancel it on its machine", "request %s is %s, and has no queued decision", id, found.Status)
		}
		err = c.QueryRow(ctx, "DELETE FROM orders WHERE number = $1 AND NOT taken RETURNING number", found.order).Scan(nil)
		if errors.Is(err, pgx.ErrNoRows) {
			return failure.New(governor.CodeDecided, "wait for its outcome; what has run can be undone", "the machine %q has already fetched the decision", found.Machine)
		}
		if err != nil {
			return err
		}
		c.log(found.machine, entryOn(found.Request, eventUnqueued, p.Name, found.Queued))
		c.signal(resultTopic(found.order))
		req = found.Request
		req.Queued = ""
		req.QueuedBy = ""
		return nil
	})
	return req, err
}

// Result waits for what came of an order. It returns nil if the machine has not said so by then.
func (s *Store) Result(ctx context.Context, id governor.ID, t Ticket, wait time.Duration) (result *protocol.Result, err error) {
	ctx, cancel := context.WithTimeout(ctx, wait+time.Second)
	defer cancel()
	err = s.await(ctx, resultTopic(t.Number), wait, func() (bool, error) {
		var sealed []byte
		err := s.pool.QueryRow(ctx, "SELECT sealed_result FROM orders WHERE number = $1", t.Number).Scan(&sealed)
		if errors.Is(err, pgx.ErrNoRows) {
			return true, failure.New(governor.CodeConflict, "look at the request again", "the decision on request %s was withdrawn, or its machine has left the hub", id)
		}
		if err != nil { // the order is stored, whatever has become of the connection
			return false, nil //nolint:nilerr // see above
		}
		result, err = unseal[*protocol.Result](s.key, "result for "+string(id), sealed)
		return result != nil, err
	})
	return result, err
}
