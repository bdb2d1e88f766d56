package view

import (
	"slices"
	"testing"

	"github.com/filegov/filegov/internal/text/diff"
)

func rowsOf(before, after string) []Row {
	file := func(text string) diff.File {
		return diff.File{Exists: true, Size: int64(len(text)), Content: []byte(text)}
	}
	d, _ := diff.Compare("f", file(before), file(after), false)
	return Rows(d)
}

func TestLinesAreNumbered(t *testing.T) {
	want := []Row{
		{Kind: RowHunk, Before: "@@ -1,2 +1,3 @@"},
		{Kind: RowAdded, Mark: "+", New: 1, Before: "first"},
		{Kind: RowSame, Mark: " ", Old: 1, New: 2, Before: "same"},
		{Kind: RowRemoved, Mark: "-", Old: 2, Before: "-- old"},
		{Kind: RowAdded, Mark: "+", New: 3, Before: "++ new"},
		{Kind: RowNote, Before: `\ No newline at end of file`},
	}
	if got := rowsOf("same\n-- old\n", "first\nsame\n++ new"); !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestASmallChangeIsSetOff(t *testing.T) {
	for _, c := range []struct{ before, after, removed, added string }{
		{"limit = 100", "limit = 700", "1", "7"},
		{"end", "end  ", "", "  "},
		{"\tx", "    x", "\t", "    "},
		{"aa", "aaa", "", "a"},
		{"cafe\u0301 noir", "cafe\u0300 noir", "e\u0301", "e\u0300"},
		{"one thing", "quite another", "", ""},
	} {
		rows := rowsOf(c.before+"\n", c.after+"\n")
		old, now := rows[1], rows[2]
		if old.Changed != c.removed || now.Changed != c.added {
			t.Errorf("%q to %q: %q and %q are set off", c.before, c.after, old.Changed, now.Changed)
		}
		if old.Before+old.Changed+old.After != c.before || now.Before+now.Changed+now.After != c.after {
			t.Errorf("the text was altered: %+v", rows)
		}
	}
}
