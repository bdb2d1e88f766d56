package web

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/filegov/filegov/governor"
)

// action serves a form that changes a request. On success the browser is sent to
// the request that act returns; a failure is explained above the request as it now stands.
func action(act func(*visit, context.Context) (governor.ID, error)) func(*visit) error {
	return func(v *visit) error {
		setWriteDeadline(v.w, time.Time{}) // a large plan takes as long as it takes
		// The decision is made: closing the tab must not roll it back.
		id, err := act(v, context.WithoutCancel(v.r.Context()))
		if id == "" {
			id = v.id()
		}
		if err != nil {
			p := explain(err)
			if v.showRequest(id, &p) != nil {
				return p
			}
			return nil
		}
		setWriteDeadline(v.w, time.Now().Add(writeTimeout))
		http.Redirect(v.w, v.r, v.frame.Base+requestPath(id), http.StatusSeeOther)
		return nil
	}
}

func (v *visit) approve(ctx context.Context) (governor.ID, error) {
	opts := governor.ApproveOptions{Fingerprint: v.r.PostForm.Get("fingerprint")}
	if opts.Fingerprint == "" {
		return "", badForm("it does not say which version of the request was shown")
	}
	if v.r.PostForm.Has("skip") || v.r.PostForm.Has("skip_group") {
		req, err := v.reviewer.Status(ctx, v.id())
		if err != nil {
			return "", err
		}
		groups := groupsOf(req.Ops)
		left, err := parseLeftOut(v.r.PostForm, len(req.Ops), len(groups))
		if err != nil {
			return "", err
		}
		for _, i := range left.indexes(groups) {
			opts.SkipOps = append(opts.SkipOps, i+1)
		}
	}
	req, err := v.reviewer.Approve(ctx, v.id(), opts)
	return req.ID, err
}

func (v *visit) deny(ctx context.Context) (governor.ID, error) {
	req, err := v.reviewer.Deny(ctx, v.id(), v.r.PostForm.Get("reason"))
	return req.ID, err
}

func (v *visit) cancel(ctx context.Context) (governor.ID, error) {
	req, err := v.reviewer.Cancel(ctx, v.id())
	return req.ID, err
}

// undo also redoes: which it is depends on the token that the page showed.
func (v *visit) undo(ctx context.Context) (governor.ID, error) {
	token := governor.Token(v.r.PostForm.Get("token"))
	if token == "" {
		return "", badForm("it does not say what to undo")
	}
	opts := governor.UndoOptions{Force: v.r.PostForm.Get("force") == "yes"}
	undo, err := v.reviewer.Undo(ctx, token, opts)
	if e, ok := errors.AsType[*governor.Error](err); ok && e.Reason == governor.ReasonLaterWork && !opts.Force {
		p := explain(err)
		p.Force = token
		p.Advice = "Nothing was changed. If you go ahead, that work moves to the trash, and reversing this step brings it back."
		return "", p
	}
	return undo.ID, err
}
