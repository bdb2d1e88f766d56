package web

import (
	"context"
	"errors"
	"net/http"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/text/view"
	"github.com/filegov/filegov/internal/text/words"
)

// A forcedUndo is the form that repeats an undo with force, over the conflicts that were listed and no others.
type forcedUndo struct {
	Token       governor.Token
	Fingerprint string
}

const forceAdvice = "Nothing was changed. If you go ahead, what is in the way moves to the trash, and reversing this step brings it back. " +
	"What cannot go back stays in effect."

// undo also redoes: which it is depends on the token that the page showed.
func (v *visit) undo(ctx context.Context) (governor.ID, *notice, error) {
	form := v.r.PostForm
	token := governor.Token(form.Get("token"))
	opts := governor.UndoOptions{Force: form.Get("force") == "yes", Fingerprint: form.Get("conflicts")}
	if token == "" || opts.Force && opts.Fingerprint == "" {
		return "", nil, badForm("it does not say what to undo")
	}
	if !opts.Force && form.Get("together") != "yes" {
		if n := v.askIfShared(ctx, token); n != nil {
			return "", n, nil
		}
	}
	undo, err := v.reviewer.Undo(ctx, token, opts)
	if e, ok := errors.AsType[*governor.Error](err); ok && e.Reason == governor.ReasonLaterWork && !v.frame.IsFleet { // a hub never forces
		n := explain(err)
		n.Advice = forceAdvice
		if n.Omitted == 0 { // or else it would trash work that it has not listed
			n.Force = &forcedUndo{Token: token, Fingerprint: e.Fingerprint}
		} else {
			n.Advice = "Nothing was changed."
		}
		return "", &n, nil
	}
	if err != nil {
		return "", nil, err
	}
	return undo.ID, noticeOfUndo(undo), nil
}

// askIfShared returns a question if token would redo more than the request that its
// button stood beside, and otherwise nil. Any error is left for the redo itself to meet.
func (v *visit) askIfShared(ctx context.Context, token governor.Token) *notice {
	req, err := v.reviewer.Status(ctx, v.id())
	if err != nil || token != req.RedoToken {
		return nil
	}
	preview, err := v.reviewer.Undo(ctx, token, governor.UndoOptions{DryRun: true, Force: true})
	if err != nil || len(preview.Requests) < 2 {
		return nil
	}
	all := governor.Request{Roots: req.Roots, Ops: preview.Ops}
	return &notice{
		status:   http.StatusOK,
		Title:    "This is one of " + words.Count(len(preview.Requests), "request") + " that were rewound together",
		Message:  "They can only be redone together: " + all.Summary(),
		Advice:   "Nothing was changed.",
		Together: token,
	}
}

// noticeOfUndo returns nil for an undo that did just what was asked.
func noticeOfUndo(undo governor.Undo) *notice {
	o := view.OfUndo(undo)
	if undo.Queued != "" || !undo.Repeated && len(o.Warnings)+len(undo.Stays) == 0 && len(undo.Requests) < 2 {
		return nil
	}
	n := &notice{status: http.StatusOK, Title: o.Title, Message: o.Files}
	if len(undo.Requests) > 1 {
		n.Advice = "This covered all " + words.Count(len(undo.Requests), "request") + " that had been rewound together."
	}
	for _, w := range o.Warnings[:min(len(o.Warnings), maxDetails)] {
		n.Details = append(n.Details, governor.Problem{Message: w.Message})
	}
	n.Omitted = len(o.Warnings) - len(n.Details)
	return n
}
