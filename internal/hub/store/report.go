package store

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/feed"
	"github.com/filegov/filegov/internal/hub/protocol"
	"github.com/filegov/filegov/internal/server/tokens"
	"github.com/filegov/filegov/internal/text/escape"
)

// Report stores what a machine has sent, whole or not at all, if it starts at the machine's cursor.
func (s *Store) Report(ctx context.Context, who tokens.Identity, r protocol.Report) (receipt protocol.Receipt, err error) {
	err = s.change(ctx, func(ctx context.Context, c *change) error {
		m, cursor, err := hear(ctx, c, who)
		receipt.Cursor = cursor
		if err != nil || cursor.Seq != r.After.Seq || !cursor.Time.Equal(r.After.Time) {
			return err
		}
		if r.StartsOver() {
			if err := c.wentBack(ctx, m); err != nil {
				return err
			}
		}
		foreign, err := c.saveRequests(ctx, m, r)
		if err != nil {
			return err
		}
		for _, e := range r.Events {
			receipt.Cursor = feed.At(e)
			if !foreign[e.ID] {
				c.log(m, e)
				c.saveUndoToken(m, e.ID, e.UndoToken)
			}
		}
		for _, result := range r.Results {
			if err := c.closeOrder(ctx, m, result); err != nil {
				return err
			}
		}
		if len(r.Events) > 0 {
			c.last.Queue("UPDATE machines SET cursor_seq = $2, cursor_time = $3 WHERE id = $1", m.id, receipt.Cursor.Seq, receipt.Cursor.Time.UnixNano())
		}
		receipt.Taken = true
		receipt.Foreign = slices.Sorted(maps.Keys(foreign))
		return nil
	})
	return receipt, err
}

// wentBack flags a machine whose log has been restored or replaced. The hub keeps
// the records of both logs. Of the waiting requests, the machine sends again those that it still has.
func (c *change) wentBack(ctx context.Context, m machine) error {
	c.last.Queue("UPDATE machines SET went_back_at = now() WHERE id = $1", m.id)
	c.log(m, governor.LogEntry{Event: eventWentBack, Actor: "hub", Detail: "the machine's audit log no longer has the last record that it had sent"})
	_, err := c.Exec(ctx, `DELETE FROM requests r WHERE machine = $1 AND status = 'pending'
		AND NOT EXISTS (SELECT FROM orders WHERE request = r.id AND done_at IS NULL)`, m.id)
	return err
}

// saveRequests returns the ids in the report that are another machine's, and leaves those alone.
func (c *change) saveRequests(ctx context.Context, m machine, r protocol.Report) (map[governor.ID]bool, error) {
	var batch pgx.Batch
	var named []string
	for _, review := range r.Requests {
		id := string(review.ID)
		named = append(named, id)
		var diffs []byte
		if review.Status == governor.StatusPending && len(review.Diffs) > 0 {
			diffs = seal(c.key, "diffs of "+id, review.Diffs)
		}
		review.Diffs = nil
		batch.Queue(`INSERT INTO requests AS r (id, machine, org, agent, run, linked_run, status, updated_at, expires_at, sealed_review, sealed_diffs)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)
			ON CONFLICT (id) DO UPDATE SET linked_run = $6, status = $7, updated_at = $8, expires_at = $9, reported_at = now(),
				sealed_review = $10, sealed_diffs = $11, sealed_failure = CASE WHEN r.updated_at = $8 THEN r.sealed_failure END
			WHERE r.machine = $2`,
			id, m.id, m.org, []byte(review.Scope.Agent), []byte(review.Scope.Run), []byte(review.LinkedRun), string(review.Status),
			review.UpdatedAt, review.ExpiresAt, seal(c.key, "review of "+id, review), diffs)
		c.saveUndoToken(m, review.ID, review.UndoToken)
		c.saveUndoToken(m, review.ID, review.RedoToken)
	}
	for _, e := range r.Events {
		named = append(named, string(e.ID))
	}
	foreign := map[governor.ID]bool{}
	batch.Queue("SELECT id FROM requests WHERE id = ANY($1) AND machine <> $2", named, m.id).Query(func(rows pgx.Rows) error {
		var id string
		_, err := pgx.ForEachRow(rows, []any{&id}, func() error {
			foreign[governor.ID(id)] = true
			return nil
		})
		return err
	})
	return foreign, c.SendBatch(ctx, &batch).Close()
}

// saveUndoToken leaves a token with the request that had it first, so that no machine can take over another's.
func (c *change) saveUndoToken(m machine, id governor.ID, token governor.Token) {
	if token != "" {
		c.last.Queue(`INSERT INTO undo_tokens (token, request) SELECT $1, id FROM requests WHERE id = $2 AND machine = $3
			ON CONFLICT DO NOTHING`, string(token), string(id), m.id)
	}
}

// closeOrder passes over a result that has come before, or is not the machine's to give.
func (c *change) closeOrder(ctx context.Context, m machine, result protocol.Result) error {
	id := string(result.ID)
	var sealed []byte
	err := c.QueryRow(ctx, `UPDATE orders SET done_at = now(), sealed_result = $4
		WHERE number = $1 AND machine = $2 AND request = (SELECT id FROM requests WHERE id = $3 AND machine = $2 FOR UPDATE)
			AND taken AND done_at IS NULL RETURNING sealed_order`,
		result.Number, m.id, id, seal(c.key, "result for "+id, result)).Scan(&sealed)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil
	}
	if err != nil {
		return err
	}
	c.signal(resultTopic(result.Number))
	o, err := unseal[protocol.Order](c.key, "order for "+id, sealed)
	if err != nil || result.Error == nil || o.DryRun {
		return err
	}
	// Whoever gave the order may have stopped waiting long ago.
	outcome := " was not carried out: "
	if result.Again {
		outcome = " was sent again, and was not carried out this time (the log shows whether it was before): "
	}
	why := escape.Line("the decision of " + o.By + " to " + string(o.Action) + outcome + result.Error.Message)
	c.last.Queue("UPDATE requests SET sealed_failure = $2 WHERE id = $1", id, seal(c.key, "failure of "+id, why))
	c.log(m, governor.LogEntry{Event: eventNotDone, Actor: o.By, ID: o.ID, Fingerprint: o.Fingerprint, Detail: why})
	return nil
}
