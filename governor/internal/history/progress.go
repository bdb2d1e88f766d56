package history

import (
	"context"

	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/pending"
)

// AddUndos tells a request who last undid or redid it, and if only part of it
// has been undone, what is back and what stays. That only informs, so a failure
// to find out leaves the request as it is.
func (h *History) AddUndos(ctx context.Context, req *model.Request) {
	if req.UndoToken == "" {
		return
	}
	var tokens []model.Token
	err := h.ledger.View(ctx, func(tx *pending.Tx) error {
		rec, err := tx.Get(req.ID)
		if err != nil || len(rec.Tokens) < 2 {
			return err
		}
		order, err := tx.Order(req.ID)
		if err != nil {
			return err
		}
		last, err := eventAt(tx, order.JobSeqs[len(order.JobSeqs)-1])
		req.UndoneBy = last.Actor
		tokens = rec.Tokens
		return err
	})
	if err != nil || tokens == nil || req.Status != model.StatusExecuted || req.Purged {
		return
	}
	standing, err := h.ledger.Trash().Standing(req.UndoToken, tokens)
	if err != nil || len(standing.Back) == 0 {
		return
	}
	req.Back = EffectsOf(standing.Back)
	req.Stays = EffectsOfRequest(standing.Stays)
}
