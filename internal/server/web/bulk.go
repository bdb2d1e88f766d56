package web

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/text/view"
)

// Deciding in bulk takes two steps, because the inbox changes under the pointer.
// The first shows each request on a page that stands still. The second decides
// those that were on it, by the fingerprints that were on it.

// How much of each request that page shows.
const (
	bulkOps      = 8
	bulkDiffs    = 3
	bulkLines    = 16
	bulkWarnings = 5
)

// evidenceTime bounds the search for other copies and for overlaps. Requests that it
// does not reach are shown without them, and marked as shortened.
const evidenceTime = 2 * time.Second

type bulkPage struct {
	frame
	Cards  []bulkCard
	More   bool // more are waiting than fit on the page
	Reason string
}

type bulkCard struct {
	Req          row
	Effects      sample
	Diffs        []diffView
	Warnings     []governor.Warning
	MoreWarnings int
	Shortened    bool
	Ticked       bool
}

// chooseInBulk shows the pending requests that were ticked, or else the oldest that pass the filter.
func (v *visit) chooseInBulk() error {
	f, err := v.filter(governor.StatusPending)
	if err != nil {
		return err
	}
	opts := f.options()
	opts.CheckStale = true
	requests, err := v.waiting(opts)
	if err != nil {
		return err
	}
	if picked := v.r.URL.Query()["id"]; len(picked) > 0 {
		requests = slices.DeleteFunc(requests, func(req governor.Request) bool { return !slices.Contains(picked, string(req.ID)) })
	}
	page := bulkPage{frame: v.titled("Decide together"), More: len(requests) > rowsPerPage}
	// After a lapsed sign-in, what was ticked then is ticked again.
	draft := v.draft()
	page.Reason = draft.Get("reason")
	start := time.Now()
	for _, req := range requests[:min(len(requests), rowsPerPage)] {
		brief := time.Since(start) > evidenceTime
		review, err := v.reviewer.Review(v.r.Context(), req.ID, governor.ReviewOptions{Brief: brief})
		if err != nil {
			return err
		}
		if review.Status != governor.StatusPending {
			continue
		}
		review.Warnings = view.MergeWarnings(req.Warnings, review.Warnings)
		card := newBulkCard(review)
		card.Shortened = card.Shortened || brief
		if draft.Has("pick") {
			card.Ticked = slices.Contains(draft["pick"], string(req.ID)+" "+req.Fingerprint)
		}
		page.Cards = append(page.Cards, card)
	}
	render(v.w, http.StatusOK, "bulk", page)
	return nil
}

func newBulkCard(review governor.Review) bulkCard {
	// Another request on this page may delete the identical file, so it cannot be said to stay.
	review.OtherCopies = slices.DeleteFunc(review.OtherCopies, func(c governor.OtherCopy) bool { return c.InGit == 0 && c.Identical != "" })
	remarks := view.RemarksOf(review)
	card := bulkCard{Req: row{review.Request}, Effects: sampleWith(remarks, review.Ops, review.Request, bulkOps)}
	if len(review.Ops) == 1 && !review.RunByHost && len(remarks) == 0 && card.Req.Line() == review.Summary() {
		card.Effects = sample{} // the heading says it all
	}
	card.Ticked = !card.Req.Stale()
	warnings := card.Req.Outcome().Warnings
	card.Warnings = warnings[:min(len(warnings), bulkWarnings)]
	card.MoreWarnings = len(warnings) - len(card.Warnings)
	card.Shortened = card.Effects.More+card.MoreWarnings > 0 || len(review.Diffs) > bulkDiffs
	if card.Req.Stale() { // its diffs would count the later edits as the agent's
		return card
	}
	for _, d := range review.Diffs[:min(len(review.Diffs), bulkDiffs)] {
		shown := viewDiff(d, review.Roots)
		shown.Lines = shown.Lines[:min(shown.Total, bulkLines)]
		card.Shortened = card.Shortened || shown.Total > bulkLines
		card.Diffs = append(card.Diffs, shown)
	}
	return card
}

type bulkResultPage struct {
	frame
	Verdict string
	Done    int
	Results []bulkResult // failures first
	Failed  int
	Queued  int
}

type bulkResult struct {
	ID     governor.ID
	Req    row
	Notice *notice
}

// decideInBulk goes on after a failure, and tells what became of each request.
func (v *visit) decideInBulk() error {
	form := v.r.PostForm
	verdict := form.Get("verdict")
	switch picks := len(form["pick"]); {
	case verdict != "approved" && verdict != "denied":
		return badForm("it does not say whether to approve or deny")
	case picks == 0:
		return badForm("no request is ticked")
	case picks > rowsPerPage:
		return badForm("it has more requests than a page shows")
	}
	setWriteDeadline(v.w, time.Time{})
	ctx := context.WithoutCancel(v.r.Context())
	page := bulkResultPage{frame: v.titled("Decided together"), Verdict: verdict}
	var done []bulkResult
	for _, pick := range form["pick"] {
		id, fingerprint, _ := strings.Cut(pick, " ")
		req, err := v.decideOne(ctx, governor.ID(id), fingerprint, verdict == "approved")
		result := bulkResult{ID: req.ID, Req: row{req}}
		if req.ID != "" {
			v.served(req.ID)
		}
		switch {
		case err != nil:
			result.Notice = new(explain(err))
		case req.Repeated:
			result.Notice = repeated(req)
		}
		if result.Notice != nil {
			page.Results = append(page.Results, result)
			continue
		}
		done = append(done, result)
		if req.Queued != "" {
			page.Queued++
		}
	}
	page.Done = len(done) - page.Queued
	page.Failed = len(page.Results)
	page.Results = append(page.Results, done...)
	render(v.w, http.StatusOK, "decided", page)
	return nil
}

func (v *visit) decideOne(ctx context.Context, id governor.ID, fingerprint string, approve bool) (governor.Request, error) {
	req, err := v.reviewer.Review(ctx, id, governor.ReviewOptions{Brief: true})
	switch {
	case err != nil:
		return governor.Request{}, err
	case req.Fingerprint != fingerprint:
		return req.Request, badForm("this is not the version of the request that was shown")
	case approve:
		return v.reviewer.Approve(ctx, id, governor.ApproveOptions{Fingerprint: fingerprint})
	}
	return v.reviewer.Deny(ctx, id, v.r.PostForm.Get("reason"))
}
