package store

import (
	"cmp"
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
func (s *Store) Report(ctx context.Context, who tokens.Identity, r protocol.Report) (protocol.Receipt, error) {
	receipt := protocol.Receipt{Cursor: r.After}
	if len(r.Events) > 0 {
		receipt.Cursor = feed.At(r.Events[len(r.Events)-1])
	}
	err := s.change(ctx, func(ctx context.Context, c *change) error {
		m := machine{org: who.Org, name: who.Name}
		// Moving the cursor locks the machine, so a report that arrives twice is taken once.
		// If two machines report one new id at the same moment, one gets the request, and each logs its own records.
		err := c.QueryRow(ctx, `UPDATE machines m SET heard_at = now(), cursor_seq = $4, cursor_time = $5
			WHERE id = (SELECT machine FROM tokens WHERE id = $1) AND cursor_seq = $2 AND cursor_time = $3
			RETURNING id, ARRAY(SELECT id FROM requests WHERE id = ANY($6) AND machine <> m.id ORDER BY id)`,
			who.ID, r.After.Seq, nanosecondsOf(r.After), receipt.Cursor.Seq, nanosecondsOf(receipt.Cursor), idsIn(r)).Scan(&m.id, &receipt.Foreign)
		if errors.Is(err, pgx.ErrNoRows) {
			receipt.Cursor, err = hear(ctx, c, who)
			return err
		}
		if err != nil {
			return err
		}
		receipt.Taken = true
		return c.saveReport(ctx, m, r, receipt.Foreign)
	})
	return receipt, err
}

func nanosecondsOf(cursor feed.Cursor) int64 {
	if cursor.Seq == 0 {
		return 0
	}
	return cursor.Time.UnixNano()
}

func idsIn(r protocol.Report) []string {
	var ids []string
	for _, review := range r.Requests {
		ids = append(ids, string(review.ID))
	}
	for _, e := range r.Events {
		ids = append(ids, string(e.ID))
	}
	return ids
}

// saveReport leaves out the records of the foreign requests, which are another machine's.
func (c *change) saveReport(ctx context.Context, m machine, r protocol.Report, foreign []governor.ID) error {
	if r.StartsOver() {
		c.wentBack(m)
	}
	undoTokens := map[governor.Token]governor.ID{}
	for _, review := range r.Requests {
		c.saveRequest(m, review)
		undoTokens[review.UndoToken] = review.ID
		undoTokens[review.RedoToken] = review.ID
	}
	for _, e := range r.Events {
		if slices.Contains(foreign, e.ID) {
			continue
		}
		c.log(m, e)
		undoTokens[e.UndoToken] = cmp.Or(undoTokens[e.UndoToken], e.ID)
	}
	for _, token := range slices.Sorted(maps.Keys(undoTokens)) {
		c.saveUndoToken(m, undoTokens[token], token)
	}
	for _, result := range r.Results {
		if err := c.closeOrder(ctx, m, result); err != nil {
			return err
		}
	}
	return nil
}

// wentBack flags a machine whose log has been restored or replaced. The hub keeps
// the records of both logs. Of the waiting requests, the machine sends again those that it still has.
func (c *change) wentBack(m machine) {
	c.queue("UPDATE machines SET went_back_at = now() WHERE id = $1", m.id)
	c.queue(`DELETE FROM requests r WHERE machine = $1 AND status = 'pending'
		AND NOT EXISTS (SELECT FROM orders WHERE request = r.id AND done_at IS NULL)`, m.id)
	c.log(m, governor.LogEntry{Event: eventWentBack, Actor: "hub", Detail: "the machine's audit log no longer has the last record that it had sent"})
}

// saveRequest leaves a request alone if it is another machine's.
func (c *change) saveRequest(m machine, review governor.Review) {
	id := string(review.ID)
	var diffs []byte
	if review.Status == governor.StatusPending && len(review.Diffs) > 0 {
		diffs = seal(c.key, "diffs of "+id, review.Diffs)
	}
	review.Diffs = nil
	c.queue(`INSERT INTO requests AS r (id, machine, org, agent, run, linked_run, status, updated_at, expires_at, sealed_review, sealed_diffs)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)
		ON CONFLICT (id) DO UPDATE SET linked_run = $6, status = $7, updated_at = $8, expires_at = $9, reported_at = now(),
			sealed_review = $10, sealed_diffs = $11, sealed_failure = CASE WHEN r.updated_at = $8 THEN r.sealed_failure END
		WHERE r.machine = $2`,
		id, m.id, m.org, []byte(review.Scope.Agent), []byte(review.Scope.Run), []byte(review.LinkedRun), string(review.Status),
		review.UpdatedAt, review.ExpiresAt, seal(c.key, "review of "+id, review), diffs)
}

// saveUndoToken leaves a token with the request that had it first, so that no machine can take over another's.
func (c *change) saveUndoToken(m machine, id governor.ID, token governor.Token) {
	if token != "" {
		c.queue(`INSERT INTO undo_tokens (token, request) SELECT $1, id FROM requests WHERE id = $2 AND machine = $3
			ON CONFLICT DO NOTHING`, string(token), string(id), m.id)
	}
}

// closeOrder passes over a result that has come before, or is not the machine's to give.
func (c *change) closeOrder(ctx context.Context, m machine, result protocol.Result) error {
	id := string(result.ID)
	const update = `UPDATE orders SET done_at = now(), sealed_result = $4
		WHERE number = $1 AND machine = $2 AND request = (SELECT id FROM requests WHERE id = $3 AND machine = $2 FOR UPDATE)
			AND taken AND done_at IS NULL`
	sealedResult := seal(c.key, "result for "+id, result)
	c.signal(resultTopic(result.Number))
	if result.Error == nil {
		c.queue(update, result.Number, m.id, id, sealedResult)
		return nil
	}
	var sealedOrder []byte
	err := c.QueryRow(ctx, update+" RETURNING sealed_order", result.Number, m.id, id, sealedResult).Scan(&sealedOrder)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil
	}
	if err != nil {
		return err
	}
	o, err := unseal[protocol.Order](c.key, "order for "+id, sealedOrder)
	if err != nil || o.DryRun {
		return err
	}
	// Whoever gave the order may have stopped waiting long ago.
	outcome := " was not carried out: "
	if result.Again {
		outcome = " was sent again, and was not carried out this time (the log shows whether it was before): "
	}
	why := escape.Line("the decision of " + o.By + " to " + string(o.Action) + outcome + result.Error.Message)
	c.queue("UPDATE requests SET sealed_failure = $2 WHERE id = $1", id, seal(c.key, "failure of "+id, why))
	c.log(m, governor.LogEntry{Event: eventNotDone, Actor: o.By, ID: o.ID, Fingerprint: o.Fingerprint, Detail: why})
	return nil
}
