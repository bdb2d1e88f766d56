package render

import (
	"bufio"
	"math"
	"strings"

	"github.com/clipperhouse/displaywidth"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/text/words"
)

// ReviewOnScreen is the short form of Review, shortened further where that lets
// it fit the terminal with spare rows left over. An agent's call is never cut.
func (p *Printer) ReviewOnScreen(review governor.Review, spare int) (shortened bool) {
	show, height := usualExtent(review), p.rows()
	if height == 0 {
		return p.review(review, show)
	}
	show.diffRows = min(show.diffRows, height)
	best, fewest := show, math.MaxInt
	for more := true; more && fewest > height-spare; more = show.shrink() {
		if rows := p.measure(review, show); rows < fewest {
			best, fewest = show, rows
		}
	}
	return p.review(review, best)
}

// shrink gives up a little of what matters least, and reports whether it could.
func (e *extent) shrink() bool {
	const leastDiffRows, leastEffects, leastWarnings = 4, 5, 3
	switch {
	case e.diffs > 0 && e.diffRows > leastDiffRows:
		e.diffRows--
	case e.diffs > 1:
		e.diffs--
	case e.effects > leastEffects:
		e.effects = max(leastEffects, e.effects*3/4)
	case e.warnings > leastWarnings:
		e.warnings--
	default:
		return false
	}
	return true
}

// measure counts the rows that a review takes once its lines have wrapped.
func (p *Printer) measure(review governor.Review, show extent) (rows int) {
	var text strings.Builder
	draft := &Printer{Writer: bufio.NewWriter(&text), terminal: p.terminal}
	draft.review(review, show)
	draft.Flush()
	columns := p.columns()
	for line := range strings.Lines(text.String()) {
		const widestTab = 8
		width := displaywidth.String(line) + widestTab*strings.Count(line, "\t")
		rows += 1 + max(0, width-1)/columns
	}
	return rows
}

// Gist prints what a request does and how many warnings it has, for just above
// a question: the rest may have scrolled away.
func (p *Printer) Gist(req governor.Request) {
	line := p.Paint(Bold, req.Summary())
	if len(req.Warnings) > 0 {
		line += ", " + p.Paint(Yellow, "with "+words.Count(len(req.Warnings), "warning"))
	}
	p.Linef("%s", line)
}
