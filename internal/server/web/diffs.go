package web

import (
	"fmt"
	"strings"

	"github.com/filegov/filegov/governor"
)

const (
	diffsPerPage = 20 // as many as a review has unless all are asked for
	linesAtFirst = 300
	linesPerPage = 5000
)

type diffsView struct {
	Diffs []diffView
	Pager pager
	// Whole is the address of the overview, when one diff is shown alone.
	Whole string
}

type diffView struct {
	governor.Diff
	Name  string
	Lines []diffLine
	Total int
	All   string // the address of all its lines, if Lines is only the first
}

type diffLine struct {
	Kind     string // hunk, add, del, same or note
	Old, New int    // line numbers, or 0
	Mark     string
	Text     string
}

// viewDiffs lays out a page of the diffs, or of one diff's lines if only counts it from 1.
func viewDiffs(self string, review governor.Review, only, page int) diffsView {
	var view diffsView
	if only >= 1 && only <= len(review.Diffs) {
		d := viewDiff(review, only-1)
		view.Pager = paginate("line", d.Total, linesPerPage, page, self+fmt.Sprintf("?diff=%d&diff_page=", only), "#diffs")
		d.Lines = d.Lines[view.Pager.From:view.Pager.To]
		view.Diffs, view.Whole = []diffView{d}, self+fmt.Sprintf("?diff_page=%d#diffs", (only-1)/diffsPerPage+1)
		return view
	}
	view.Pager = paginate("diff", len(review.Diffs)+review.OmittedDiffs, diffsPerPage, page, self+"?diff_page=", "#diffs")
	for i := view.Pager.From; i < min(view.Pager.To, len(review.Diffs)); i++ {
		d := viewDiff(review, i)
		if d.Total > linesAtFirst {
			d.Lines, d.All = append([]diffLine(nil), d.Lines[:linesAtFirst]...), self+fmt.Sprintf("?diff=%d#diffs", i+1)
		}
		view.Diffs = append(view.Diffs, d)
	}
	return view
}

func viewDiff(review governor.Review, i int) diffView {
	d := review.Diffs[i]
	lines := numberLines(d.Text)
	return diffView{Diff: d, Name: shorten(review.Request, d.Path), Lines: lines, Total: len(lines)}
}

// numberLines tells the lines of unified hunks apart, and numbers them.
func numberLines(hunks string) (lines []diffLine) {
	var before, after int
	for text := range strings.FieldsFuncSeq(hunks, func(r rune) bool { return r == '\n' }) {
		line := diffLine{Mark: text[:1], Text: text[1:]}
		switch line.Mark {
		case "+":
			line.Kind, line.New = "add", after
			after++
		case "-":
			line.Kind, line.Old = "del", before
			before++
		case " ":
			line.Kind, line.Old, line.New = "same", before, after
			before, after = before+1, after+1
		case "@":
			line = diffLine{Kind: "hunk", Text: text}
			old, rest, _ := strings.Cut(text, "+")
			_, _ = fmt.Sscanf(old, "@@ -%d", &before) // the numbers only help to find a line
			_, _ = fmt.Sscanf(rest, "%d", &after)
		default:
			line = diffLine{Kind: "note", Text: text}
		}
		lines = append(lines, line)
	}
	return lines
}
