// Package diff tells a reviewer what an overwrite changes: the lines, with
// secrets masked, and the side effects that are easy to miss among them.
package diff

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/filegov/filegov/internal/text/escape"
	"github.com/filegov/filegov/internal/text/secrets"
)

// MaxSize is the most bytes a side that Unified compares.
const MaxSize = 1 << 20

const contextLines = 3

// A Result is a comparison of two versions of a file.
type Result struct {
	Text             string // hunks, escaped for display; empty if nothing differs
	Binary, TooLarge bool   // why there is no Text
	Added, Removed   int    // lines
	Masked           int    // distinct secrets hidden in Text
}

// Unified returns the hunks that turn before into after, with secrets masked
// as by Mask unless reveal is set. Lines are compared before they are masked,
// so a changed secret is a changed line.
//
// Time is bounded: where the versions differ in very many places, some lines
// that stay are shown as removed and added again.
func Unified(before, after []byte, reveal bool) Result {
	result := Result{
		Binary:   isBinary(before) || isBinary(after),
		TooLarge: len(before) > MaxSize || len(after) > MaxSize,
	}
	if result.Binary || result.TooLarge || bytes.Equal(before, after) {
		return result
	}
	p := printer{before: newVersion(before, reveal), after: newVersion(after, reveal), masks: secrets.Masks{}}
	changes := compare(p.before.lines, p.after.lines)
	first := 0
	for i, c := range changes {
		result.Removed += c.End - c.Start
		result.Added += c.ReplEnd - c.ReplStart
		if i == len(changes)-1 || changes[i+1].Start-c.End > 2*contextLines {
			p.hunk(changes[first : i+1])
			first = i + 1
		}
	}
	result.Text, result.Masked = p.out.String(), len(p.masks)
	return result
}

func isBinary(content []byte) bool {
	return bytes.IndexByte(content[:min(len(content), MaxSize)], 0) >= 0
}

// compare returns the changes from a to b, in order. One search gives up after
// about a hundred differences and reports all that lies between them as
// replaced, so large replacements are searched again while the budget lasts.
func compare(a, b []string) []lcs.Diff {
	const searchDepth = 100
	linesLeft, searchesLeft := 1<<20, 200
	var changes []lcs.Diff
	var search func(within lcs.Diff)
	search = func(within lcs.Diff) {
		linesLeft -= extent(within)
		searchesLeft--
		for _, c := range lcs.DiffLines(a[within.Start:within.End], b[within.ReplStart:within.ReplEnd]) {
			c = lcs.Diff{
				Start: within.Start + c.Start, End: within.Start + c.End,
				ReplStart: within.ReplStart + c.ReplStart, ReplEnd: within.ReplStart + c.ReplEnd,
			}
			if c != within && extent(c) > searchDepth && extent(c) <= linesLeft && searchesLeft > 0 {
				search(c)
			} else {
				changes = append(changes, c)
			}
		}
	}
	search(lcs.Diff{End: len(a), ReplEnd: len(b)})
	return changes
}

func extent(c lcs.Diff) int { return c.End - c.Start + c.ReplEnd - c.ReplStart }

// A version is one side of the comparison.
type version struct {
	lines   []string
	secrets map[int][]secrets.Secret // by line, with offsets into that line
}

func newVersion(content []byte, reveal bool) version {
	text := string(content)
	v := version{lines: slices.Collect(strings.Lines(text)), secrets: map[int][]secrets.Secret{}}
	if reveal {
		return v
	}
	line, offset := 0, 0
	for _, s := range secrets.Find(text) {
		for s.Start >= offset+len(v.lines[line]) {
			offset += len(v.lines[line])
			line++
		}
		s.Start -= offset
		s.End -= offset
		v.secrets[line] = append(v.secrets[line], s)
	}
	return v
}

// A printer writes hunks. The library's own cannot show a line in another form
// than it was compared in.
type printer struct {
	before, after version
	masks         secrets.Masks
	out           strings.Builder
}

func (p *printer) hunk(changes []lcs.Diff) {
	first, last := changes[0], changes[len(changes)-1]
	lead, trail := min(contextLines, first.Start), min(contextLines, len(p.before.lines)-last.End)
	i, j := first.Start-lead, first.ReplStart-lead
	fmt.Fprintf(&p.out, "@@ -%s +%s @@\n", lineRange(i, last.End+trail), lineRange(j, last.ReplEnd+trail))
	for _, c := range changes {
		p.context(i, j, c.Start-i)
		for i = c.Start; i < c.End; i++ {
			p.line('-', p.before, i)
		}
		for j = c.ReplStart; j < c.ReplEnd; j++ {
			p.line('+', p.after, j)
		}
	}
	p.context(i, j, trail)
}

// context writes n unchanged lines. A line may be part of a key on one side only.
func (p *printer) context(i, j, n int) {
	for k := range n {
		if len(p.before.secrets[i+k]) > 0 {
			p.line(' ', p.before, i+k)
		} else {
			p.line(' ', p.after, j+k)
		}
	}
}

func (p *printer) line(sign byte, v version, i int) {
	p.out.WriteByte(sign)
	p.out.WriteString(escape.Text(p.masks.Apply(v.lines[i], v.secrets[i])))
	if !strings.HasSuffix(v.lines[i], "\n") {
		p.out.WriteString("\n\\ No newline at end of file\n")
	}
}

func lineRange(start, end int) string {
	switch end - start {
	case 0:
		return fmt.Sprintf("%d,0", start)
	case 1:
		return strconv.Itoa(end)
	}
	return fmt.Sprintf("%d,%d", start+1, end-start)
}
