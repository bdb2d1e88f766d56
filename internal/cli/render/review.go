package render

import (
	"fmt"
	"math"
	"strings"

	"github.com/clipperhouse/displaywidth"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/text/escape"
	"github.com/filegov/filegov/internal/text/view"
	"github.com/filegov/filegov/internal/text/words"
)

// How much of a review is shown unless all of it is asked for.
const (
	maxDiffRows   = 200 // for all diffs together
	minDiffRows   = 10  // for each one, so that a long diff cannot hide the next
	maxLineRows   = 4   // for one line of a diff, once it has wrapped
	maxReasonRows = 4
)

// limits says how much of each part of a review is shown.
type limits struct {
	effects, diffs, diffRows, warnings int
	wholeLines                         bool
}

func usualLimits(review governor.Review) limits {
	diffs := len(review.Diffs)
	return limits{effects: maxEffects, diffs: diffs, diffRows: max(minDiffRows, maxDiffRows/max(1, diffs)), warnings: maxWarnings}
}

// Review prints all that a person needs to decide: effects first, then diffs
// and warnings, and last the agent's own words. It reports whether it left anything out.
func (p *Printer) Review(review governor.Review, all bool) (shortened bool) {
	if all {
		return p.review(review, limits{effects: len(review.Ops), diffs: len(review.Diffs), diffRows: math.MaxInt, warnings: len(review.Warnings), wholeLines: true})
	}
	return p.review(review, usualLimits(review))
}

func (p *Printer) review(review governor.Review, show limits) (shortened bool) {
	p.Headline(review.Request)
	p.origin(review.Request)
	if review.ExactContent != "" {
		p.Linef("%s", p.Paint(Faint, "the agent's call:"))
		for line := range strings.Lines(escape.Text(review.ExactContent)) {
			p.Linef("  │ %s", strings.TrimSuffix(line, "\n"))
		}
	}
	if review.RunByHost && review.Status == governor.StatusPending {
		p.Linef("approving lets the agent run that once, with %s saved first", words.Count(len(review.Ops), "path"))
	}
	from := baseOf(review.Roots, review.Ops)
	if part := review.Part; part != nil {
		o := view.OfRequest(*part)
		p.prose(p.Paint(Faint, "that part:") + " " + o.Title + ". " + o.Files)
		review.Ops = part.Ops
	}
	shortened = p.effects(from, review.Ops, view.RemarksOf(review), show.effects)
	shortened = p.LeftOut(review.Roots, review.LeftOut, show.wholeLines) || shortened
	for _, d := range review.Diffs[:show.diffs] {
		shortened = p.diff(from, d, show.diffRows, show.wholeLines) || shortened
	}
	if review.OmittedDiffs > 0 || show.diffs < len(review.Diffs) {
		p.Linef("… %s in all", words.Count(len(review.Diffs)+review.OmittedDiffs, "diff"))
		shortened = true
	}
	shortened = p.warnings(view.OfRequest(review.Request).Warnings, show.warnings) || shortened
	if review.Reason != "" {
		reason, cut := p.clip(escape.Line(review.Reason), maxReasonRows, show.wholeLines)
		p.prose(p.Paint(Faint, "the agent's reason:") + " " + reason)
		shortened = shortened || cut
	}
	return shortened
}

func (p *Printer) origin(req governor.Request) {
	if req.Scope == (governor.Scope{}) {
		source := "from no agent"
		if req.Observed {
			source = "changed while no call was known to be open"
		}
		p.Linef("%s", p.Paint(Faint, source+", seen "+p.Time(req.CreatedAt)))
		return
	}
	line := fmt.Sprintf("from %s (org %s", escape.Shell(req.Scope.Agent), escape.Shell(req.Scope.Org))
	if req.Scope.Run != "" {
		line += ", run " + escape.Shell(req.Scope.Run)
	}
	if req.Observed {
		line += "), seen " + p.Time(req.CreatedAt)
	} else {
		line += "), asked " + p.Time(req.CreatedAt)
	}
	if req.Status == governor.StatusPending {
		line += ", expires " + p.Time(req.ExpiresAt)
	}
	p.Linef("%s", p.Paint(Faint, line))
}

// clip keeps one long line from scrolling the effects off a terminal.
func (p *Printer) clip(line string, rows int, all bool) (clipped string, cut bool) {
	if all || !p.IsTerminal() {
		return line, false
	}
	columns := p.columns()
	clipped = displaywidth.TruncateString(line, rows*columns, "…")
	return clipped, clipped != line
}
