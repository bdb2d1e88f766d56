package web

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/filegov/filegov/governor"
)

// An act changes a request. It returns the request to show next, and a notice
// if that request's page would not tell all that came of it.
type act func(*visit, context.Context) (governor.ID, *notice, error)

// action serves a form with an act. A notice or a failure is shown above the request as it now stands.
func action(do act) func(*visit) error {
	return func(v *visit) error {
		setWriteDeadline(v.w, time.Time{}) // a large plan takes as long as it takes
		// The decision is made: closing the tab must not roll it back.
		id, n, err := do(v, context.WithoutCancel(v.r.Context()))
		if id == "" {
			id = v.id()
		}
		if err != nil {
			n = new(explain(err))
		}
		if n == nil {
			v.served(id)
			return v.goTo(requestPath(id))
		}
		if v.showRequest(id, n) != nil {
			return *n
		}
		return nil
	}
}

// decided is the result of an act that returns a request.
func decided(req governor.Request, err error) (governor.ID, *notice, error) {
	if req.Repeated {
		return req.ID, repeated(req), err
	}
	return req.ID, nil, err
}

func (v *visit) approve(ctx context.Context) (governor.ID, *notice, error) {
	opts := governor.ApproveOptions{Fingerprint: v.r.PostForm.Get("fingerprint")}
	if opts.Fingerprint == "" {
		return "", nil, badForm("it does not say which version of the request was shown")
	}
	if v.r.PostForm.Has("skip") || v.r.PostForm.Has("skip_group") {
		req, err := v.reviewer.Status(ctx, v.id())
		if err != nil {
			return "", nil, err
		}
		v.served(req.ID)
		groups := groupsOf(req.Ops)
		left, err := parseLeftOut(v.r.PostForm, len(req.Ops), len(groups))
		if err != nil {
			return "", nil, err
		}
		for _, i := range slices.Sorted(maps.Keys(left.all(groups))) {
			opts.SkipOps = append(opts.SkipOps, i+1)
		}
	}
	return decided(v.reviewer.Approve(ctx, v.id(), opts))
}

func (v *visit) deny(ctx context.Context) (governor.ID, *notice, error) {
	return decided(v.reviewer.Deny(ctx, v.id(), v.r.PostForm.Get("reason")))
}

func (v *visit) cancel(ctx context.Context) (governor.ID, *notice, error) {
	return decided(v.reviewer.Cancel(ctx, v.id()))
}
