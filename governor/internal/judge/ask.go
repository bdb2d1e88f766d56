package judge

import (
	"context"

	"github.com/filegov/filegov/governor/internal/observe"
	"github.com/filegov/filegov/governor/model"
)

// hostMayAsk reports whether a call that needs a person can be left to the host's
// own prompt. Nothing comes between a yes there and the call, so its files must be saved already.
func (h *hearing) hostMayAsk(ctx context.Context, verdict model.Verdict) (bool, error) {
	if h.call.HostAsks == "" || verdict != model.VerdictPark && verdict != model.VerdictGrant || !h.isCovered() {
		return false, nil
	}
	grant, _, err := h.findGrants(ctx) // whoever has answered elsewhere is not asked again
	return grant.ID == "", err
}

// askInHost opens the call with a consent that counts only once its after-event
// comes. If the person says no, none comes, and nothing is left to spend or withdraw.
func (h *hearing) askInHost(ctx context.Context, j model.Judgement) (model.Judgement, error) {
	if err := h.ledger.View(ctx, h.checkUndamaged); err != nil {
		return j, err
	}
	j.Verdict = model.VerdictAsk
	j.Request = model.Request{Scope: h.scope, Ops: h.draft.Preview.Ops, Warnings: h.draft.Preview.Warnings}
	return j, h.checkpoint.Open(ctx, observe.Consent{IfRun: new(h.consent(h.call.HostAsks))})
}
