package governor

import (
	"context"

	"github.com/filegov/filegov/governor/internal/events"
)

// Events returns the next audit records of the reviewer's orgs, oldest first,
// whichever process wrote them. To follow the log, call it again with the last
// record's Seq as After; that number stays good across restarts. If nothing
// happens within Wait, the result is empty.
//
// Seq skips the records of other orgs. It starts again from 1 if Doctor has to
// replace a damaged store.
func (r *Reviewer) Events(ctx context.Context, opts EventsOptions) ([]LogEntry, error) {
	return events.Next(ctx, r.g.ledger, r.who, opts)
}
