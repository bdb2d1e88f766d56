package history

import (
	"context"

	"github.com/filegov/filegov/governor/internal/effects"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/text/words"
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
	if len(req.Stays) > 0 {
		req.Warnings = append(req.Warnings, effects.NewWarning(model.WarnPartlyUndone, "part of it has been undone: %s back, such as %s; %s in effect, such as %s",
			countAre(req.Back, "is", "are"), example(req.Back[0]), countAre(req.Stays, "stays", "stay"), example(req.Stays[0])))
	}
}

func countAre(list []model.Effect, one, many string) string {
	if len(list) == 1 {
		return "1 change " + one
	}
	return words.Count(len(list), "change") + " " + many
}

func example(e model.Effect) string {
	_, name := paths.Split(e.Path)
	if e.To != "" {
		_, to := paths.Split(e.To)
		return `"` + name + `" to "` + to + `"`
	}
	return `"` + name + `"`
}
