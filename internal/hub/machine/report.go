package machine

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/feed"
	"github.com/filegov/filegov/internal/hub/protocol"
	"github.com/filegov/filegov/internal/inbox"
	"github.com/filegov/filegov/internal/text/secrets"
)

// greetInterval is how often an idle machine asks for the hub's cursor, which goes back if the hub is restored.
const greetInterval = time.Minute

// follow reports what is new, and then waits for more.
func (s *session) follow(ctx context.Context) error {
	cursor, err := s.report(ctx, nil)
	if err != nil {
		return err
	}
	r, err := s.reviewer("hub")
	if err != nil {
		return err
	}
	_, err = r.Events(ctx, governor.EventsOptions{After: cursor.Seq, Wait: feed.IdleWait, Limit: 1})
	return err
}

// report brings the hub up to date, and returns its cursor. The results go with
// the last events, so that whoever waits for one finds its request as it now stands.
func (s *session) report(ctx context.Context, results []protocol.Result) (feed.Cursor, error) {
	s.reporting.Lock()
	defer s.reporting.Unlock()
	if time.Since(s.greeted) > greetInterval {
		standing, err := call[protocol.Standing](ctx, s.hub, protocol.RouteHello, nil)
		if err != nil {
			return s.cursor, err
		}
		s.cursor = standing.Cursor
		s.greeted = time.Now()
	}
	for {
		report, isLast, err := s.gather(ctx)
		if isLast {
			report.Results = results
		}
		if err != nil || len(report.Events)+len(report.Results) == 0 {
			return s.cursor, err
		}
		receipt, err := call[protocol.Receipt](ctx, s.hub, protocol.RouteReport, protocol.Encode(report))
		if err != nil {
			return s.cursor, err
		}
		s.cursor = receipt.Cursor
		if len(receipt.Foreign) > 0 {
			s.Log.Warn("the hub has these requests from another machine; was this one's state copied from it?", "requests", receipt.Foreign)
		}
		if !receipt.Taken && !feed.Sleep(ctx, 100*time.Millisecond) {
			return s.cursor, ctx.Err()
		}
		if receipt.Taken && isLast {
			return s.cursor, nil
		}
	}
}

// gather returns the next report, and whether it reaches the end of the log.
func (s *session) gather(ctx context.Context) (report protocol.Report, isLast bool, err error) {
	report.After = s.cursor
	r, err := s.reviewer("hub")
	if err != nil {
		return report, false, err
	}
	// The reviewer has one org, so it never sees the records that have none: a person's own edits.
	events, err := s.cursor.Next(ctx, r, 0)
	if err != nil {
		return report, false, err
	}
	size := 0
	seen := map[governor.ID]bool{"": true}
	for _, e := range events {
		if len(report.Events) == protocol.MaxBatch || size > protocol.MaxRequestBytes {
			return report, false, nil
		}
		e.Detail, _ = secrets.Mask(e.Detail)
		e.Detail = shortenText(e.Detail)
		e.Paths = shorten(e.Paths)
		report.Events = append(report.Events, e)
		size += protocol.Size(protocol.Encode(e))
		if seen[e.ID] {
			continue
		}
		seen[e.ID] = true
		review, err := snapshot(ctx, r, e.ID)
		if errors.Is(err, governor.ErrNotFound) || errors.Is(err, governor.ErrForbidden) {
			continue
		}
		if err != nil {
			return report, false, err
		}
		size += fit(&review)
		report.Requests = append(report.Requests, review)
	}
	return report, true, nil
}

// snapshot returns a request as it stands, masked, and with diffs only while it is pending.
func snapshot(ctx context.Context, r inbox.Reviewer, id governor.ID) (governor.Review, error) {
	req, err := r.Status(ctx, id)
	if err != nil {
		return governor.Review{}, err
	}
	review := governor.Review{Request: req}
	if req.Status == governor.StatusPending || req.ReplacedBy != "" || req.MadeFrom != "" {
		full, err := r.Review(ctx, id, governor.ReviewOptions{All: true, Brief: true})
		switch {
		case err == nil:
			review = full
		case ctx.Err() != nil || errors.Is(err, governor.ErrBusy):
			return review, err
		default: // one request that cannot be read must not hold up the others
			review.Warnings = append(slices.Clip(review.Warnings), governor.Warning{Code: protocol.WarnShortened, Message: "its machine could not read all of it: " + err.Error()})
		}
	}
	if review.Status != governor.StatusPending {
		review.Diffs = nil
		review.OmittedDiffs = 0
	}
	mask(&review.Request)
	if review.Part != nil {
		mask(review.Part)
	}
	return review, nil
}

// mask covers the text that a review leaves as it was typed.
func mask(req *governor.Request) {
	req.Reason, _ = secrets.Mask(req.Reason)
	req.Note, _ = secrets.Mask(req.Note)
}
