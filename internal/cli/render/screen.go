package render

import (
	"bufio"
	"math"
	"slices"
	"strings"

	"github.com/clipperhouse/displaywidth"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/text/view"
	"github.com/filegov/filegov/internal/text/words"
)

// ReviewOnScreen is the short form of Review, shortened further where that lets
// it fit the terminal with some rows reserved for the caller. An agent's call is never cut.
func (p *Printer) ReviewOnScreen(review governor.Review, reserved int) (shortened bool) {
	show, height := usualLimits(review), p.rows()
	if height == 0 {
		return p.review(review, show)
	}
	show.diffRows = min(show.diffRows, height)
	best, fewest := show, math.MaxInt
	for {
		// Showing less can take more rows, since what is left out has to be counted.
		if rows := p.measure(review, show); rows < fewest {
			best = show
			fewest = rows
		}
		if fewest <= height-reserved || !show.shrink() {
			return p.review(review, best)
		}
	}
}

// shrink gives up a little of what matters least, and reports whether it could.
func (l *limits) shrink() bool {
	const leastDiffRows, leastEffects, leastWarnings = 4, 5, 3
	switch {
	case l.diffs > 0 && l.diffRows > leastDiffRows:
		l.diffRows--
	case l.diffs > 1:
		l.diffs--
	case l.effects > leastEffects:
		l.effects = max(leastEffects, l.effects*3/4)
	case l.warnings > leastWarnings:
		l.warnings--
	default:
		return false
	}
	return true
}

// measure counts the rows that a review takes once its lines have wrapped.
func (p *Printer) measure(review governor.Review, show limits) int {
	text, _ := p.Draft(func(draft *Printer) {
		draft.colour = false
		draft.review(review, show)
	})
	return p.height(text)
}

// Draft returns what show would print here, and whether that fits the terminal.
func (p *Printer) Draft(show func(*Printer)) (text string, fits bool) {
	var out strings.Builder
	draft := &Printer{Writer: bufio.NewWriter(&out), terminal: p.terminal, colour: p.colour}
	show(draft)
	draft.Flush()
	const question = 2
	return out.String(), p.rows() == 0 || p.height(out.String()) <= p.rows()-question
}

func (p *Printer) height(text string) (rows int) {
	columns := p.columns()
	for line := range strings.Lines(text) {
		const widestTab = 8
		width := displaywidth.Options{ControlSequences: true}.String(line) + widestTab*strings.Count(line, "\t")
		rows += 1 + max(0, width-1)/columns
	}
	return rows
}

// prose prints sentences. A terminal gets them broken between words, and indented
// after the first row so that an agent's words cannot pass for a line of ours.
func (p *Printer) prose(text string) {
	if !p.IsTerminal() {
		p.Linef("%s", text)
		return
	}
	row, rest, _ := strings.Cut(text, " ")
	for word := range strings.FieldsSeq(rest) {
		if p.height(row+" "+word) > 1 {
			p.Linef("%s", row)
			row = " "
		}
		row += " " + word
	}
	p.Linef("%s", row)
}

// Gist prints what a request does and how many warnings it has, for just above
// a question: the rest may have scrolled away.
func (p *Printer) Gist(review governor.Review, leftOut int) {
	var remarks []string
	if len(review.StaleOps) > 0 {
		remarks = append(remarks, "stale")
	}
	if leftOut > 0 && view.CanApprove(review) {
		remarks = append(remarks, words.Number(leftOut)+" left out")
	}
	if len(review.Warnings) > 0 {
		remarks = append(remarks, "with "+words.Count(len(review.Warnings), "warning"))
	}
	end := strings.Join(slices.Insert(remarks, 0, ""), ", ")
	p.Linef("%s%s", p.Paint(Bold, review.SummaryWithin(max(minLastColumn, p.columns()-len(end)))), p.Paint(Yellow, end))
}
