package render

import (
	"strings"

	"github.com/clipperhouse/displaywidth"

	"github.com/filegov/filegov/internal/text/escape"
)

// A Cell is raw text and the style to show it in.
type Cell struct {
	Text  string
	Style Style
}

const (
	columnGap = 2
	// Only the last column grows beyond this, so that one long name cannot push it off the screen.
	maxColumn        = 20
	minLastColumn    = 20
	wantedLastColumn = 38
	leastColumn      = 10
)

// Table prints rows, escaped. A terminal gets a header and columns that fit
// its width. A pipe gets whole cells with tabs between them, and no header.
func (p *Printer) Table(header []string, rows [][]Cell) { p.table(header, rows, nil) }

// table asks last, on a terminal, for the text of each row's last cell in the width that is left.
func (p *Printer) table(header []string, rows [][]Cell, last func(row, columns int) string) {
	if !p.IsTerminal() {
		for _, row := range rows {
			texts := make([]string, len(row))
			for i, cell := range row {
				texts[i] = escape.Line(cell.Text)
			}
			p.Linef("%s", strings.Join(texts, "\t"))
		}
		return
	}
	if len(rows) == 0 {
		return
	}
	titles := make([]Cell, len(header))
	for i, title := range header {
		titles[i] = Cell{title, Faint}
	}
	rows = append([][]Cell{titles}, rows...)
	widths := p.columnWidths(rows, last != nil)
	for n, row := range rows {
		if end := len(row) - 1; n > 0 && last != nil {
			row[end].Text = last(n-1, widths[end])
		}
		var line strings.Builder
		for i, cell := range row {
			text := displaywidth.TruncateString(escape.Line(cell.Text), widths[i], "…")
			line.WriteString(p.Paint(cell.Style, text))
			line.WriteString(strings.Repeat(" ", widths[i]+columnGap-displaywidth.String(text)))
		}
		p.Linef("%s", strings.TrimRight(line.String(), " "))
	}
}

func (p *Printer) columnWidths(rows [][]Cell, lastIsFitted bool) []int {
	widths := make([]int, len(rows[0]))
	last := len(widths) - 1
	left := p.columns()
	for i := range last {
		for _, row := range rows {
			widths[i] = max(widths[i], min(maxColumn, displaywidth.String(escape.Line(row[i].Text))))
		}
		left -= widths[i] + columnGap
	}
	// A long name in the column before, such as a rule's, must not crowd out the last.
	if lastIsFitted && left < wantedLastColumn && widths[last-1] > leastColumn {
		gained := min(wantedLastColumn-left, widths[last-1]-leastColumn)
		widths[last-1] -= gained
		left += gained
	}
	widths[last] = max(minLastColumn, left)
	return widths
}
