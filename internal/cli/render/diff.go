package render

import (
	"slices"
	"strings"

	"github.com/clipperhouse/displaywidth"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/text/escape"
	"github.com/filegov/filegov/internal/text/view"
	"github.com/filegov/filegov/internal/text/words"
)

// diff prints one file's changes in about so many rows. If they do not all fit,
// the unchanged lines go first.
func (p *Printer) diff(from base, d governor.Diff, room int, all bool) (shortened bool) {
	rows := view.Rows(d)
	about := escape.Line(d.Note)
	if len(rows) > 0 {
		about = p.lineCounts(d.Added, d.Removed)
	}
	p.Linef("%s  %s", p.Paint(Bold, "--- "+from.spell(d.Path)), about)
	total := len(rows)
	if total > room {
		rows = slices.DeleteFunc(rows, func(row view.Row) bool { return row.Kind == view.RowSame || row.Kind == view.RowHunk })
		shortened = true
	}
	columns := p.columns()
	for _, row := range rows {
		if room <= 0 {
			p.Linef("… %s in all", words.Count(total, "diff line"))
			return true
		}
		if !all && p.IsTerminal() && rowWidth(row) > maxLineRows*columns {
			row = narrowed(row, maxLineRows*columns)
			shortened = true
		}
		p.diffRow(row, columns)
		room -= 1 + rowWidth(row)/columns
	}
	return shortened
}

func rowWidth(row view.Row) int {
	return displaywidth.String(string(row.Mark) + row.Before + row.Changed + row.After)
}

// narrowed cuts a long line down to width, around the part that changed.
func narrowed(row view.Row, width int) view.Row {
	const lead = 30
	if before := []rune(row.Before); row.Changed+row.After != "" && len(before) > lead {
		row.Before = "…" + string(before[len(before)-lead:])
	}
	width -= len(row.Mark)
	for _, part := range []*string{&row.Before, &row.Changed, &row.After} {
		if width <= 0 {
			*part = ""
		}
		*part = displaywidth.TruncateString(*part, width, "…")
		width -= displaywidth.String(*part)
	}
	return row
}

func (p *Printer) diffRow(row view.Row, columns int) {
	style := map[view.RowKind]Style{view.RowAdded: Green, view.RowRemoved: Red, view.RowHunk: Cyan}[row.Kind]
	start := string(row.Mark) + row.Before
	p.Linef("%s%s%s", p.Paint(style, start), p.Paint(style+";"+Reverse, row.Changed), p.Paint(style, row.After))

	// Without colour, a pointer below marks what the eye would miss.
	const slight = 2
	width := displaywidth.String(strings.ReplaceAll(row.Changed, "\t", " "))
	easyToMiss := width > 0 && (width <= slight || strings.TrimSpace(row.Changed) == "")
	if p.IsTerminal() && !p.colour && easyToMiss && rowWidth(row) <= columns {
		var indent []string
		for part := range strings.SplitSeq(start, "\t") {
			indent = append(indent, strings.Repeat(" ", displaywidth.String(part)))
		}
		p.Linef("%s%s", strings.Join(indent, "\t"), strings.Repeat("^", width))
	}
}
