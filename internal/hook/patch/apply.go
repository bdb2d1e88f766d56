package patch

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// apply returns content with the hunks applied. Lines that stay, context
// included, keep their bytes. New lines end as the file's first line does, and
// so does a last line that had no ending.
func apply(hunks []hunk, content []byte) ([]byte, error) {
	if !utf8.Valid(content) {
		return nil, errors.New("it is not UTF-8 text")
	}
	f := splitLines(string(content))
	newline := "\n"
	if len(f.endings) > 0 {
		newline = cmp.Or(f.endings[0], newline)
	}
	removed := make([]bool, len(f.lines))
	inserted := make([][]string, len(f.lines)+1) // before each line, and after the last
	next := 0
	for i, h := range hunks {
		if h.anchor != "" {
			at, ok := f.seek([]string{h.anchor}, next)
			if !ok {
				return nil, fmt.Errorf("hunk %d: the line %.80q after @@ was not found; read the file again", i+1, h.anchor)
			}
			next = at + 1
		}
		at, lines, ok := f.place(h, next)
		if !ok {
			return nil, fmt.Errorf("hunk %d: the lines from %.80q on were not found; read the file again", i+1, oldText(h.lines)[0])
		}
		gap := at // new lines go right after the last line of context
		for _, l := range lines {
			switch l.mark {
			case '+':
				inserted[gap] = append(inserted[gap], l.text)
				continue
			case '-':
				removed[at] = true
			default:
				gap = at + 1
			}
			at++
			next = at
		}
	}

	out := make([]byte, 0, len(content))
	for i, added := range inserted {
		for _, text := range added {
			out = append(append(out, text...), newline...)
		}
		if i < len(f.lines) && !removed[i] {
			out = append(append(out, f.lines[i]...), cmp.Or(f.endings[i], newline)...)
		}
	}
	return out, nil
}

type file struct{ lines, endings []string }

func splitLines(text string) file {
	var f file
	for text != "" {
		end := strings.IndexAny(text, "\r\n")
		ending := ""
		switch {
		case end < 0:
			end = len(text)
		case strings.HasPrefix(text[end:], "\r\n"):
			ending = "\r\n"
		default:
			ending = text[end : end+1]
		}
		f.lines = append(f.lines, text[:end])
		f.endings = append(f.endings, ending)
		text = text[end+len(ending):]
	}
	return f
}

// place finds where h fits, at line from or later, and returns the lines of h
// to apply there. A hunk that only adds goes to the end of the file.
func (f file) place(h hunk, from int) (at int, lines []line, ok bool) {
	seek := func(old []string) (int, bool) {
		if h.atEnd && len(old) > 0 {
			return f.seek(old, max(from, len(f.lines)-len(old)))
		}
		return f.seek(old, from)
	}
	old := oldText(h.lines)
	if len(old) == 0 {
		return len(f.lines), h.lines, true
	}
	at, ok = seek(old)
	if ok || old[len(old)-1] != "" {
		return at, h.lines, ok
	}
	// A last empty line may stand for no more than the file's final newline.
	at, ok = seek(old[:len(old)-1])
	return at, withoutFinalBlank(h.lines), ok
}

// withoutFinalBlank drops the last line from the old side of a hunk, and from
// the new side too if it is empty there.
func withoutFinalBlank(lines []line) []line {
	lines = slices.Clone(lines)
	drop := func(otherSide byte) {
		for i, l := range slices.Backward(lines) {
			switch {
			case l.mark == otherSide:
				continue
			case l.text != "":
			case l.mark == ' ':
				lines[i].mark = otherSide
			default:
				lines = slices.Delete(lines, i, i+1)
			}
			return
		}
	}
	drop('+')
	drop('-')
	return lines
}

func oldText(lines []line) []string {
	var old []string
	for _, l := range lines {
		if l.mark != '+' {
			old = append(old, l.text)
		}
	}
	return old
}

// seek finds the first run of lines equal to want, at line from or later. A
// stricter match anywhere beats a looser one nearby.
func (f file) seek(want []string, from int) (int, bool) {
	exact := func(s string) string { return s }
	for _, fold := range []func(string) string{exact, trimEnd, strings.TrimSpace, plainPunctuation} {
		same := func(a, b string) bool { return fold(a) == fold(b) }
		for at := from; at+len(want) <= len(f.lines); at++ {
			if slices.EqualFunc(f.lines[at:at+len(want)], want, same) {
				return at, true
			}
		}
	}
	return 0, false
}

// plainPunctuation trims s and turns typographic dashes, quotes and spaces into
// their ASCII forms.
func plainPunctuation(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case '\u2010' <= r && r <= '\u2015', r == '\u2212':
			return '-'
		case '\u2018' <= r && r <= '\u201b':
			return '\''
		case '\u201c' <= r && r <= '\u201f':
			return '"'
		case '\u2002' <= r && r <= '\u200a', r == '\u00a0', r == '\u202f', r == '\u205f', r == '\u3000':
			return ' '
		}
		return r
	}, strings.TrimSpace(s))
}
