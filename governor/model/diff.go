package model

import (
	"fmt"
	"strconv"
)

// A Diff is what one overwrite changes in a file.
type Diff struct {
	Path string `json:"path"`
	// Text is the hunks of a unified diff, masked, and safe to print. If there
	// are none, Note says why.
	Text    string `json:"diff"`
	Note    string `json:"note,omitempty"`
	Added   int    `json:"added"`
	Removed int    `json:"removed"`
	// Patch is Text line by line, for a program that lays it out itself. It is nil if Text is empty.
	Patch *Patch `json:"patch,omitempty"`
}

// A Patch is the changed lines of one file.
type Patch struct {
	Hunks []Hunk `json:"hunks"`
}

// A Hunk is changed lines that lie close together, with a few unchanged ones around them.
type Hunk struct {
	// OldStart and NewStart number its first line in each version, from 1.
	OldStart int    `json:"old_start"`
	NewStart int    `json:"new_start"`
	Lines    []Line `json:"lines"`
}

// A LineKind is the mark that a unified diff puts before a line.
type LineKind string

// The kinds of line.
const (
	LineSame    LineKind = " "
	LineRemoved LineKind = "-"
	LineAdded   LineKind = "+"
)

// A Line is one line of a Hunk, without its newline. It is masked, and safe to print.
type Line struct {
	Kind      LineKind `json:"kind"`
	Text      string   `json:"text"`
	NoNewline bool     `json:"no_newline,omitempty"` // the file ends here without one
}

// Header returns the line that starts the hunk in a unified diff, as in "@@ -1,4 +1,3 @@".
func (h Hunk) Header() string {
	var before, after int
	for _, line := range h.Lines {
		if line.Kind != LineAdded {
			before++
		}
		if line.Kind != LineRemoved {
			after++
		}
	}
	return fmt.Sprintf("@@ -%s +%s @@", lineRange(h.OldStart, before), lineRange(h.NewStart, after))
}

func lineRange(start, count int) string {
	switch count {
	case 0: // the format names the line before an empty range
		return fmt.Sprintf("%d,0", start-1)
	case 1:
		return strconv.Itoa(start)
	}
	return fmt.Sprintf("%d,%d", start, count)
}
