package governor

import (
	"context"

	"github.com/filegov/filegov/governor/internal/input"
)

// Deny ends a pending request, and drops its content. The agent is given reason.
func (r *Reviewer) Deny(ctx context.Context, id ID, reason string) (Request, error) {
	if err := input.CheckReason(reason); err != nil {
		return Request{}, err
	}
	req, err := r.g.ledger.End(ctx, r.who.Authorize, id, StatusDenied, r.who.Name, reason)
	return req, r.g.ledger.Refused(ctx, r.who, id, err)
}

// Cancel withdraws a pending request, or a grant that has not been used.
func (r *Reviewer) Cancel(ctx context.Context, id ID) (Request, error) {
	req, err := r.g.ledger.End(ctx, r.who.Authorize, id, StatusCancelled, r.who.Name, "")
	return req, r.g.ledger.Refused(ctx, r.who, id, err)
}
