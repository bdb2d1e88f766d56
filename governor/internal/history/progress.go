package history

import (
	"context"
	"maps"
	"slices"

	"github.com/filegov/filegov/governor/internal/ledger"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/text/view"
	"github.com/filegov/filegov/pending"
	"github.com/filegov/filegov/trash"
)

// AddUndos tells each request who last undid or redid it, and what doubts that left.
// If only part of it has been undone, it adds what is back and what stays. That
// only informs, so a failure to find out leaves the request as it is.
func (h *History) AddUndos(ctx context.Context, requests ...*model.Request) {
	if !slices.ContainsFunc(requests, func(req *model.Request) bool { return req.UndoToken != "" }) {
		return
	}
	tokens := map[model.ID][]model.Token{}
	_ = h.ledger.View(ctx, func(tx *pending.Tx) error {
		for _, req := range requests {
			rec, err := tx.Get(req.ID)
			if err == nil && len(rec.Tokens) > 1 {
				err = addLastUndos(tx, req)
				tokens[req.ID] = rec.Tokens
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	for _, req := range requests {
		if tokens[req.ID] == nil || req.Status != model.StatusExecuted || req.Purged {
			continue
		}
		standing, err := h.ledger.Trash().Standing(req.UndoToken, tokens[req.ID])
		if err == nil && len(standing.Back) > 0 {
			req.Back = effectsOfUndo(standing.Back)
			req.Stays = EffectsOfRequest(standing.Stays)
		}
	}
}

// addLastUndos reads the audit records of the undos since the request was last redone.
func addLastUndos(tx *pending.Tx, req *model.Request) error {
	order, err := tx.Order(req.ID)
	if err != nil {
		return err
	}
	for i := len(order.JobSeqs) - 1; i > 0; i-- {
		event, err := eventAt(tx, order.JobSeqs[i])
		if err != nil {
			return err
		}
		if req.UndoneBy == "" {
			req.UndoneBy = event.Actor
		}
		if event.Type == "redone" {
			break
		}
		for _, code := range slices.Sorted(maps.Keys(event.Warnings)) {
			req.Warnings = view.MergeWarnings(req.Warnings, []model.Warning{{Code: code, Message: event.Warnings[code]}})
		}
	}
	return nil
}

// lastingWarnings returns the first of each kind of warning that says that a file may not have come back as it was.
func lastingWarnings(req *ledger.Stored, share *trash.Share) (lasting map[string]string) {
	for _, w := range slices.Backward(warningsOf(req, share)) {
		if view.IsDoubt(w) {
			if lasting == nil {
				lasting = map[string]string{}
			}
			lasting[w.Code] = w.Message
		}
	}
	return lasting
}
