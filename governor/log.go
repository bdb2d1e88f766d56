package governor

import (
	"context"
)

// Log returns the audit records of the reviewer's orgs, oldest first.
func (r *Reviewer) Log(ctx context.Context, opts LogOptions) ([]LogEntry, error) {
	return r.history().Log(ctx, opts)
}

// VerifyLog checks the chain of the whole audit log and returns how many
// records it has. One that was edited, removed or reordered is ErrDamaged.
func (r *Reviewer) VerifyLog(ctx context.Context) (records int, err error) {
	return r.history().VerifyLog(ctx)
}
