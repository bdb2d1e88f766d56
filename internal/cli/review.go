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

// A sitting is one run of `files review`.
type sitting struct {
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
	s := &sitting{app: a, seen: map[governor.ID]bool{}}
	s.screen = terminal.NewScreen(in, a.out, a.wholeReview)
	if err := s.refill(ctx); err != nil && ctx.Err() == nil { // a wrong address is not worth waiting for
		return err
	}
	for quit := false; !quit && ctx.Err() == nil; {
		err := s.refill(ctx)
		if err == nil && len(s.queue) == 0 {
			quit, err = s.wait(ctx)
		} else if err == nil {
			quit, err = s.present(ctx, s.queue[0])
		}
		if client.IsTemporary(err) && ctx.Err() == nil {
			s.tell(err)
			quit, err = s.waitForServer(ctx)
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
func (s *sitting) refill(ctx context.Context) error {
	if len(s.queue) > 0 {
		return nil
	}
	r, err := s.reviewer()
	if err != nil {
		return err
	}
	backlog, err := r.Backlog(ctx)
	if err != nil || backlog == s.backlog {
		return err
	}
	requests, err := r.List(ctx, governor.ListOptions{Statuses: []governor.Status{governor.StatusPending}, Agent: s.scope.Agent, Run: s.scope.Run})
	if err != nil {
		return err
	}
	for _, req := range requests {
		if !s.seen[req.ID] {
			s.seen[req.ID] = true
			s.queue = append(s.queue, req.ID)
		}
	}
	s.backlog = backlog
	return nil
}

// wait returns when there is a request to show, or the person has done something.
func (s *sitting) wait(ctx context.Context) (quit bool, err error) {
	key, err := s.screen.Wait(ctx, "new requests", len(s.approved) > 0, func() (bool, error) {
		if err := s.refill(ctx); !errors.Is(err, governor.ErrBusy) {
			return len(s.queue) > 0, err
		}
		return false, nil
	})
	if key == terminal.KeyUndo {
		s.tell(s.undoLast(ctx))
	}
	return key == terminal.KeyQuit, err
}

// waitForServer outlasts a restart. It sends no decision again: the person is asked anew.
func (s *sitting) waitForServer(ctx context.Context) (quit bool, err error) {
	key, err := s.screen.Wait(ctx, "an answer", false, func() (bool, error) {
		r, err := s.reviewer()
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

func (s *sitting) next() {
	s.queue = s.queue[1:]
	s.unanswered = nil
}

// present keeps the request at the front of the queue if the server does not answer.
func (s *sitting) present(ctx context.Context, id governor.ID) (quit bool, err error) {
	r, err := s.reviewer()
	if err != nil {
		return false, err
	}
	review, err := r.Review(ctx, id, governor.ReviewOptions{})
	if client.IsTemporary(err) {
		return false, err
	}
	if err != nil || review.Status != governor.StatusPending || review.Queued != "" { // it may have been decided elsewhere
		s.tell(err)
		if err == nil && s.unanswered != nil {
			s.out.Headline(review.Request)
		}
		s.next()
		return false, nil
	}
	s.out.Rule(words.Count(len(s.queue), "request") + " to go")
	offer := terminal.Offer{Undo: len(s.approved) > 0, LeaveOut: true}
	if s.unanswered != nil {
		offer.LeftOut = s.unanswered.SkipOps
	}
	chosen, err := s.screen.Decide(ctx, review, offer)
	switch {
	case err != nil || chosen.Key == terminal.KeyQuit:
		return true, err
	case chosen.Key == terminal.KeyUndo:
		s.tell(s.undoLast(ctx))
		return false, nil
	case chosen.Key != terminal.KeySkip:
		err := s.carryOut(ctx, review, chosen)
		if client.IsTemporary(err) {
			s.unanswered = &chosen
			return false, err
		}
		s.tell(err)
	}
	s.next()
	return false, nil
}

func (s *sitting) carryOut(ctx context.Context, shown governor.Review, chosen terminal.Choice) error {
	r, err := s.reviewer()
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
	s.out.Headline(req)
	s.out.NewWarnings(req, shown.Warnings)
	if chosen.Key == terminal.KeyApprove && !req.Repeated { // or u would take back someone else's decision
		s.out.Outlook(req)
		s.approved = append(s.approved, req.ID)
	}
	return nil
}

// undoLast stays on the same request if it fails, so that pressing the key again cannot take an earlier one.
func (s *sitting) undoLast(ctx context.Context) error {
	r, err := s.reviewer()
	if err != nil {
		return err
	}
	last := len(s.approved) - 1
	req, err := r.Status(ctx, s.approved[last])
	switch {
	case err != nil:
	case req.Status == governor.StatusGranted, req.Queued == governor.ActionApprove:
		if req, err = r.Cancel(ctx, req.ID); err == nil {
			s.out.Headline(req)
		}
	case req.UndoToken == "" || len(req.Ops) == 0:
		s.out.Linef("request %s is %s, and left nothing to undo", req.ID, req.Status)
	default:
		var undo governor.Undo
		if undo, err = r.Undo(ctx, req.UndoToken, governor.UndoOptions{}); err == nil {
			s.out.Undo(undo)
		}
	}
	if err == nil {
		s.approved = s.approved[:last]
	}
	return err
}

// tell reports a failure that concerns one request, after which the sitting goes on.
func (s *sitting) tell(err error) {
	if err != nil {
		_ = s.report(err)
	}
}
