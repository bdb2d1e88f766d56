// Package diff tells a reviewer what an overwrite changes: the lines, with
// secrets masked, and the side effects that are easy to miss among them.
package diff

import (
	"bytes"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/text/escape"
	"github.com/filegov/filegov/internal/text/secrets"
	"github.com/filegov/filegov/internal/text/wide"
	"github.com/filegov/filegov/internal/text/words"
)

// MaxSize is the most bytes a side that Compare reads.
const MaxSize = 1 << 20

const contextLines = 3

// A File is one side of a comparison.
type File struct {
	Exists  bool
	Size    int64
	Content []byte // may be left out if either side is over MaxSize
}

// Compare returns what turns before into after, and how many distinct secrets it
// masked, which is none if reveal is set. Lines are compared before they are
// masked, so a changed secret is a changed line.
//
// Time is bounded: where the versions differ in very many places, some lines
// that stay are shown as removed and added again.
func Compare(path string, before, after File, reveal bool) (d model.Diff, masked int) {
	d.Path = path
	before.Content, after.Content = asText(before.Content, after.Content)
	d.Note = whyNoLines(before, after)
	if d.Note != "" {
		return d, 0
	}
	b := builder{before: newVersion(before.Content, reveal), after: newVersion(after.Content, reveal), masks: secrets.Masks{}}
	changes := compare(b.before.lines, b.after.lines)
	d.Patch = &model.Patch{}
	first := 0
	for i, c := range changes {
		d.Removed += c.End - c.Start
		d.Added += c.ReplEnd - c.ReplStart
		if i == len(changes)-1 || changes[i+1].Start-c.End > 2*contextLines {
			d.Patch.Hunks = append(d.Patch.Hunks, b.hunk(changes[first:i+1]))
			first = i + 1
		}
	}
	d.Text = patchText(d.Patch)
	return d, len(b.masks)
}

// asText decodes two versions of a UTF-16 file. If the encoding changes, they
// stay as they are: equal lines would then hide that every byte differs.
func asText(before, after []byte) (beforeText, afterText []byte) {
	beforeText, beforeIsWide := wide.Decode(before)
	afterText, afterIsWide := wide.Decode(after)
	if beforeIsWide && afterIsWide && before[0] == after[0] {
		return beforeText, afterText
	}
	return before, after
}

// whyNoLines returns "" if there are changed lines to show.
func whyNoLines(before, after File) string {
	sizes := words.Size(before.Size) + " becomes " + words.Size(after.Size)
	switch {
	case max(before.Size, after.Size) > MaxSize:
		return "too large to compare: " + sizes
	case before.Exists && after.Exists && bytes.Equal(before.Content, after.Content):
		return "the content stays the same"
	case isBinary(before.Content) || isBinary(after.Content):
		return "binary: " + sizes
	case len(before.Content)+len(after.Content) > 0:
		return ""
	case after.Exists:
		return "a new, empty file"
	}
	return "an empty file"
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

// A builder makes hunks. The library's own cannot show a line in another form
// than it was compared in.
type builder struct {
	before, after version
	masks         secrets.Masks
	lines         []model.Line // of the hunk being made
}

func (b *builder) hunk(changes []lcs.Diff) model.Hunk {
	first, last := changes[0], changes[len(changes)-1]
	lead := min(contextLines, first.Start)
	i, j := first.Start-lead, first.ReplStart-lead
	hunk := model.Hunk{OldStart: i + 1, NewStart: j + 1}
	b.lines = nil
	for _, c := range changes {
		b.context(i, j, c.Start-i)
		for i = c.Start; i < c.End; i++ {
			b.add(model.LineRemoved, b.before, i)
		}
		for j = c.ReplStart; j < c.ReplEnd; j++ {
			b.add(model.LineAdded, b.after, j)
		}
	}
	b.context(i, j, min(contextLines, len(b.before.lines)-last.End))
	hunk.Lines = b.lines
	return hunk
}

// context adds n unchanged lines. A line may be part of a key on one side only.
func (b *builder) context(i, j, n int) {
	for k := range n {
		if len(b.before.secrets[i+k]) > 0 {
			b.add(model.LineSame, b.before, i+k)
		} else {
			b.add(model.LineSame, b.after, j+k)
		}
	}
}

func (b *builder) add(kind model.LineKind, v version, i int) {
	text, ended := strings.CutSuffix(escape.Text(b.masks.Apply(v.lines[i], v.secrets[i])), "\n")
	b.lines = append(b.lines, model.Line{Kind: kind, Text: text, NoNewline: !ended})
}

// patchText returns the hunks of a unified diff.
func patchText(p *model.Patch) string {
	var text strings.Builder
	for _, hunk := range p.Hunks {
		text.WriteString(hunk.Header() + "\n")
		for _, line := range hunk.Lines {
			text.WriteString(string(line.Kind) + line.Text + "\n")
			if line.NoNewline {
				text.WriteString("\\ No newline at end of file\n")
			}
		}
	}
	return text.String()
}
