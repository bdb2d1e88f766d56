package web

import (
	"fmt"
	"slices"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/text/view"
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
	Lines []view.Row
	Total int
	All   string // the address of all its lines, if Lines is only the first
}

// viewDiffs lays out a page of the diffs, or of one diff's lines if only counts
// it from 1. Addresses go on from query, which ends in "?" or "&".
func viewDiffs(query string, review governor.Review, only, page int) diffsView {
	var out diffsView
	if only >= 1 && only <= len(review.Diffs) {
		d := viewDiff(review.Diffs[only-1], review.Roots)
		out.Pager = paginate("line", d.Total, linesPerPage, page, query+fmt.Sprintf("diff=%d&diff_page=", only), "#diffs")
		d.Lines = d.Lines[out.Pager.From:out.Pager.To]
		out.Diffs = []diffView{d}
		out.Whole = query + fmt.Sprintf("diff_page=%d#diffs", (only-1)/diffsPerPage+1)
		return out
	}
	out.Pager = paginate("diff", len(review.Diffs)+review.OmittedDiffs, diffsPerPage, page, query+"diff_page=", "#diffs")
	for i := out.Pager.From; i < min(out.Pager.To, len(review.Diffs)); i++ {
		d := viewDiff(review.Diffs[i], review.Roots)
		if d.Total > linesAtFirst {
			d.Lines = slices.Clone(d.Lines[:linesAtFirst])
			d.All = query + fmt.Sprintf("diff=%d#diffs", i+1)
		}
		out.Diffs = append(out.Diffs, d)
	}
	return out
}

func viewDiff(d governor.Diff, roots []string) diffView {
	lines := view.Rows(d)
	return diffView{Diff: d, Name: view.FromRoot(roots)(d.Path), Lines: lines, Total: len(lines)}
}
