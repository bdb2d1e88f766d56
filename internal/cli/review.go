package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/cli/render"
	"github.com/filegov/filegov/internal/cli/terminal"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/server/client"
	"github.com/filegov/filegov/internal/text/words"
)

func newReviewCommand(a *app) *cobra.Command {
	var web bool
	cmd := &cobra.Command{
		Use:   "review [--web]",
		Short: "Go through the pending requests, one key each",
		Long: `Go through the pending requests, one key each, and wait for new ones.

  y  approve what is shown      v  view every operation and diff, in $PAGER
  n  deny, with a reason        u  undo the last approval
  x  leave operations out       q  quit
  s  skip

Keys pressed before the question appears are ignored.`,
		Example: "  files review\n  files review --agent claude\n  files review --web",
		Args:    arguments(0, 0),
		PreRunE: rejectEmptyFlags,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if web {
				return runWebReview(cmd.Context(), a)
			}
			return runReview(cmd.Context(), a)
		},
	}
	cmd.Flags().BoolVar(&web, "web", false, "review in a browser, on a page served on loopback")
	return cmd
}

// A reviewLoop is one run of `files review`.
type reviewLoop struct {
	*app
	screen *terminal.Screen

	queue    []governor.ID
	seen     map[governor.ID]bool // queued once, so a skipped request does not come back
	backlog  governor.Backlog     // when the queue was last filled
	approved []governor.ID        // latest last
	// unanswered is a decision on the first in the queue, which may not have reached the server.
	unanswered *terminal.Choice
}

func runReview(ctx context.Context, a *app) error {
	in := render.Terminal(a.stdin)
	if in == nil || !a.out.IsTerminal() || a.json {
		return failure.Invalid("in a script, use `files approvals`, `files show ID` and `files approve ID`", "review needs a terminal, and has no JSON form")
	}
	l := &reviewLoop{app: a, seen: map[governor.ID]bool{}}
	l.screen = terminal.NewScreen(in, a.out, a.wholeReview)
	if err := l.refill(ctx); err != nil && ctx.Err() == nil { // a wrong address is not worth waiting for
		return err
	}
	for quit := false; !quit && ctx.Err() == nil; {
		err := l.refill(ctx)
		if err == nil && len(l.queue) == 0 {
			quit, err = l.wait(ctx)
		} else if err == nil {
			quit, err = l.present(ctx, l.queue[0])
		}
		if client.IsTemporary(err) && ctx.Err() == nil {
			l.tell(err)
			quit, err = l.waitForServer(ctx)
		}
		if err != nil && ctx.Err() == nil {
			return err
		}
	}
	a.out.Next("see what was decided", "files log")
	return nil
}

// refill queues the requests that have arrived. Like every step it opens the
// governor anew, so that the config as it is now applies.
func (l *reviewLoop) refill(ctx context.Context) error {
	if len(l.queue) > 0 {
		return nil
	}
	r, err := l.reviewer()
	if err != nil {
		return err
	}
	backlog, err := r.Backlog(ctx)
	if err != nil || backlog == l.backlog {
		return err
	}
	requests, err := r.List(ctx, governor.ListOptions{Statuses: []governor.Status{governor.StatusPending}, Agent: l.scope.Agent, Run: l.scope.Run})
	if err != nil {
		return err
	}
	for _, req := range requests {
		if !l.seen[req.ID] {
			l.seen[req.ID] = true
			l.queue = append(l.queue, req.ID)
		}
	}
	l.backlog = backlog
	return nil
}

// wait returns when there is a request to show, or the person has done something.
func (l *reviewLoop) wait(ctx context.Context) (quit bool, err error) {
	key, err := l.screen.Wait(ctx, "new requests", len(l.approved) > 0, func() (bool, error) {
		if err := l.refill(ctx); !errors.Is(err, governor.ErrBusy) {
			return len(l.queue) > 0, err
		}
		return false, nil
	})
	if key == terminal.KeyUndo {
		l.tell(l.undoLast(ctx))
	}
	return key == terminal.KeyQuit, err
}

// waitForServer outlasts a restart. It sends no decision again: the person is asked anew.
func (l *reviewLoop) waitForServer(ctx context.Context) (quit bool, err error) {
	key, err := l.screen.Wait(ctx, "an answer", false, func() (bool, error) {
		r, err := l.reviewer()
		if err == nil {
			_, err = r.Backlog(ctx)
		}
		if client.IsTemporary(err) {
			return false, nil
		}
		return true, err
	})
	return key == terminal.KeyQuit, err
}

// next drops the first request from the queue.
func (l *reviewLoop) next() {
	l.queue = l.queue[1:]
	l.unanswered = nil
}

// present keeps the request at the front of the queue if the server does not answer.
func (l *reviewLoop) present(ctx context.Context, id governor.ID) (quit bool, err error) {
	r, err := l.reviewer()
	if err != nil {
		return false, err
	}
	review, err := r.Review(ctx, id, governor.ReviewOptions{})
	if client.IsTemporary(err) {
		return false, err
	}
	if err != nil || review.Status != governor.StatusPending || review.Queued != "" { // it may have been decided elsewhere
		l.tell(err)
		if err == nil && l.unanswered != nil {
			l.out.Headline(review.Request)
		}
		l.next()
		return false, nil
	}
	l.out.Rule(words.Count(len(l.queue), "request") + " to go")
	offer := terminal.Offer{Undo: len(l.approved) > 0, LeaveOut: true}
	if l.unanswered != nil {
		offer.LeftOut = l.unanswered.SkipOps
	}
	chosen, err := l.screen.Decide(ctx, review, offer)
	switch {
	case err != nil || chosen.Key == terminal.KeyQuit:
		return true, err
	case chosen.Key == terminal.KeyUndo:
		l.tell(l.undoLast(ctx))
		return false, nil
	case chosen.Key != terminal.KeySkip:
		err := l.carryOut(ctx, review, chosen)
		if client.IsTemporary(err) {
			l.unanswered = &chosen
			return false, err
		}
		l.tell(err)
	}
	l.next()
	return false, nil
}

func (l *reviewLoop) carryOut(ctx context.Context, shown governor.Review, chosen terminal.Choice) error {
	r, err := l.reviewer()
	if err != nil {
		return err
	}
	var req governor.Request
	if chosen.Key == terminal.KeyApprove {
		req, err = r.Approve(ctx, shown.ID, governor.ApproveOptions{Fingerprint: shown.Fingerprint, SkipOps: chosen.SkipOps})
	} else {
		req, err = r.Deny(ctx, shown.ID, chosen.Reason)
	}
	if err != nil {
		return err
	}
	l.out.Headline(req)
	l.out.NewWarnings(req, shown.Warnings)
	if chosen.Key == terminal.KeyApprove && !req.Repeated { // or u would take back someone else's decision
		l.out.Outlook(req)
		l.approved = append(l.approved, req.ID)
	}
	return nil
}

// undoLast stays on the same request if it fails, so that pressing the key again cannot take an earlier one.
func (l *reviewLoop) undoLast(ctx context.Context) error {
	r, err := l.reviewer()
	if err != nil {
		return err
	}
	last := len(l.approved) - 1
	req, err := r.Status(ctx, l.approved[last])
	switch {
	case err != nil:
	case req.Status == governor.StatusGranted, req.Queued == governor.ActionApprove:
		if req, err = r.Cancel(ctx, req.ID); err == nil {
			l.out.Headline(req)
		}
	case req.UndoToken == "" || len(req.Ops) == 0:
		l.out.Linef("request %s is %s, and left nothing to undo", req.ID, req.Status)
	default:
		var undo governor.Undo
		if undo, err = r.Undo(ctx, req.UndoToken, governor.UndoOptions{}); err == nil {
			l.out.Undo(undo)
		}
	}
	if err == nil {
		l.approved = l.approved[:last]
	}
	return err
}

// tell reports a failure that concerns one request, after which the review goes on.
func (l *reviewLoop) tell(err error) {
	if err != nil {
		_ = l.report(err)
	}
}
