package chat

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/inbox"
	"github.com/filegov/filegov/internal/text/escape"
	"github.com/filegov/filegov/internal/text/view"
)

// maxReply is the most that Telegram shows in answer to a press.
const maxReply = 200

// A decider checks presses, and carries out the good ones.
type decider struct {
	Config
	key      key
	outdated chan<- governor.ID
}

func (d *decider) answer(ctx context.Context, p Press) Reply {
	o, wellFormed := parseOrder(p.Data)
	name, listed, err := d.Person(p.User)
	var reply Reply
	switch {
	case err != nil:
		reply = refusal("The server's config has an error")
	case !listed:
		reply = refusal(fmt.Sprintf("You are not listed as a reviewer (your id is %.40s)", escape.Line(p.User)))
	case p.Elsewhere:
		reply = refusal("This is not the conversation that filegov posts in")
	case !wellFormed:
		reply = notOurs()
	default:
		reply = d.check(ctx, name, o, p.Data)
	}
	// The reply may name files, so it is not logged.
	d.Log.Info("pressed", "user", p.User, "name", name, "action", o.action.label(), "request", o.id, "refused", reply.Refused)
	reply.Text = cut(reply.Text, maxReply)
	return reply
}

// check verifies the button against the request as it stands, and then acts on it.
func (d *decider) check(ctx context.Context, name string, o order, data string) Reply {
	r, err := d.open(name)
	if err != nil {
		return refusal("The server's config has an error")
	}
	req, err := r.Status(ctx, o.id)
	switch {
	case errors.Is(err, governor.ErrForbidden), errors.Is(err, governor.ErrNotFound):
		return refusal("There is no such request in the org that this chat reviews")
	case err != nil:
		return trouble(err, o.id)
	case !d.key.signed(data, o, req.Fingerprint):
		return notOurs()
	case o.action == Undo:
		return d.undo(ctx, r, o, req)
	case req.Status != governor.StatusPending:
		return tooLate(req)
	}
	if o.action != Deny {
		return d.approve(ctx, r, o, req)
	}
	req, err = r.Deny(ctx, req.ID, "")
	return decided(req, err, o.id)
}

// approve first looks for stale operations. Approving a stale request would end
// it, and one edited photo would then cost a plan of a thousand moves.
func (d *decider) approve(ctx context.Context, r inbox.Reviewer, o order, req governor.Request) Reply {
	opts := governor.ApproveOptions{Fingerprint: req.Fingerprint}
	if view.CanLeaveOut(req) {
		review, err := r.Review(ctx, req.ID, governor.ReviewOptions{})
		switch {
		case err != nil:
			return trouble(err, req.ID)
		case o.action == ApproveRest && o != orderFor(ApproveRest, review):
			return d.outOfDate(req.ID)
		case o.action == ApproveRest:
			opts.SkipOps = review.StaleOps
		case holdsInPart(review):
			d.refresh(req.ID)
			return Reply{Text: "Your press changed nothing: " + staleCount(review) + ". The message will say which, and offer to approve the rest.", Refused: true}
		}
	}
	req, err := r.Approve(ctx, req.ID, opts)
	return decided(req, err, o.id)
}

func decided(req governor.Request, err error, id governor.ID) Reply {
	switch {
	case err != nil:
		return trouble(err, id)
	case req.Repeated && req.Queued == "":
		return tooLate(req)
	}
	return Reply{Text: view.OfRequest(req).Title + "."}
}

// undo is never forced: a chat cannot show all the later work that would go.
func (d *decider) undo(ctx context.Context, r inbox.Reviewer, o order, req governor.Request) Reply {
	if req.Status != governor.StatusExecuted {
		return tooLate(req)
	}
	if o != orderFor(Undo, governor.Review{Request: req}) {
		return d.outOfDate(req.ID)
	}
	undone, err := r.Undo(ctx, req.UndoToken, governor.UndoOptions{})
	switch {
	case err != nil:
		return trouble(err, req.ID)
	case undone.Queued != "":
		return Reply{Text: view.OfUndo(undone).Title + ". " + view.Queued}
	case undone.Repeated:
		return refusal("It was already undone")
	case len(undone.Warnings) > 0:
		return Reply{Text: "Undone, with a warning: " + withoutTokens(undone.Warnings[0].Message, req.ID)}
	}
	return Reply{Text: "Undone."}
}

func (d *decider) outOfDate(id governor.ID) Reply {
	d.refresh(id)
	return refusal("That button is out of date: the request has changed since")
}

// refresh has the request's message edited, though nothing new is in the log.
func (d *decider) refresh(id governor.ID) {
	select {
	case d.outdated <- id:
	default: // the announcer has plenty to do already
	}
}

func refusal(why string) Reply {
	return Reply{Text: why + ", so your press changed nothing.", Refused: true}
}

func notOurs() Reply { return refusal("That is not a button that filegov offered here") }

func tooLate(req governor.Request) Reply {
	return Reply{Text: fmt.Sprintf("Your press changed nothing: the request is already %s. %s.", req.Status, view.OfRequest(req).Title), Refused: true}
}

func trouble(err error, id governor.ID) Reply {
	e := failure.From(err)
	t := view.OfError(e)
	text := strings.TrimSpace(t.Title+". "+t.Advice) + " (" + e.Message + ")"
	return Reply{Text: withoutTokens(escape.Line(text), id), Refused: true}
}
