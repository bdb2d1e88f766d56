package governor

import "context"

// Approve runs the request once, whole or not at all. When it returns nil the
// change survives a power cut and the request's UndoToken reverses it.
// Approving again returns the same token and does nothing. Cancelling ctx rolls
// the request back. A request that is RunByHost is granted instead.
//
// A process that already had a file open can still write to the trashed copy.
func (r *Reviewer) Approve(ctx context.Context, id ID, opts ApproveOptions) (Request, error) {
	if len(opts.Skip)+len(opts.SkipOps) > 0 {
		narrowed, err := r.g.ledger.Skip(ctx, r.who, id, opts)
		if err != nil {
			return narrowed, r.g.ledger.Refused(ctx, r.who, id, err)
		}
		id = narrowed.ID
		opts.Fingerprint = narrowed.Fingerprint
	}
	req, err := r.g.ledger.Hold(ctx, r.who, id)
	if err != nil {
		return req.Result(err)
	}
	defer req.Close()
	if err := r.g.ledger.CheckApprovable(ctx, req, opts.Fingerprint); err != nil {
		return req.Result(err)
	}
	switch {
	case req.Approved():
		return req.Repeated()
	case req.Preview.RunByHost:
		return r.g.ledger.Grant(ctx, r.who, req)
	}
	return r.g.ledger.Execute(ctx, r.who, req)
}
