package view

import (
	"unicode"

	"github.com/filegov/filegov/governor/model"
)

// A RowKind says what a row of a diff is. The values are also the page's class names.
type RowKind string

// The kinds of row.
const (
	RowHunk    RowKind = "hunk"
	RowSame    RowKind = "same"
	RowRemoved RowKind = "del"
	RowAdded   RowKind = "add"
	RowNote    RowKind = "note"
)

// A Row is one line of a diff as it is shown.
type Row struct {
	Kind     RowKind
	Mark     model.LineKind
	Old, New int // line numbers, or 0
	// The text is Before, Changed and After. Changed is set only where a line
	// differs from its other version in a small part, which is easy to miss.
	Before, Changed, After string
}

// Rows lays out a diff.
func Rows(d model.Diff) []Row {
	if d.Patch == nil {
		return nil
	}
	var rows []Row
	for _, hunk := range d.Patch.Hunks {
		rows = append(rows, Row{Kind: RowHunk, Before: hunk.Header()})
		lines := numbered(hunk)
		highlight(lines)
		for i, row := range lines {
			rows = append(rows, row)
			if hunk.Lines[i].NoNewline {
				rows = append(rows, Row{Kind: RowNote, Before: `\ No newline at end of file`})
			}
		}
	}
	return rows
}

func numbered(hunk model.Hunk) []Row {
	rows := make([]Row, len(hunk.Lines))
	before, after := hunk.OldStart, hunk.NewStart
	for i, line := range hunk.Lines {
		row := Row{Kind: RowSame, Mark: line.Kind, Before: line.Text}
		if line.Kind == model.LineAdded {
			row.Kind = RowAdded
		} else {
			row.Old = before
			before++
		}
		if line.Kind == model.LineRemoved {
			row.Kind = RowRemoved
		} else {
			row.New = after
			after++
		}
		rows[i] = row
	}
	return rows
}

// highlight pairs each run of removed lines with the added lines that follow it, in order.
func highlight(rows []Row) {
	var removed []*Row
	for i := range rows {
		row := &rows[i]
		switch {
		case row.Kind == RowRemoved:
			if i > 0 && rows[i-1].Kind != RowRemoved {
				removed = nil
			}
			removed = append(removed, row)
		case row.Kind == RowAdded && len(removed) > 0:
			markDifference(removed[0], row)
			removed = removed[1:]
		default:
			removed = nil
		}
	}
}

// markDifference sets off what lies between the common start and the common end of two lines.
func markDifference(old, now *Row) {
	a, b := []rune(old.Before), []rune(now.Before)
	shorter := min(len(a), len(b))
	start := 0
	for start < shorter && a[start] == b[start] {
		start++
	}
	// An accent stays with its letter.
	for start > 0 && (isMark(a, start) || isMark(b, start)) {
		start--
	}
	end := 0
	for end < shorter-start && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	if 2*(start+end) < shorter { // they have little in common, and plainly differ
		return
	}
	for row, text := range map[*Row][]rune{old: a, now: b} {
		row.Before = string(text[:start])
		row.Changed = string(text[start : len(text)-end])
		row.After = string(text[len(text)-end:])
	}
}

func isMark(text []rune, i int) bool { return i < len(text) && unicode.IsMark(text[i]) }
