// Package escape makes untrusted text safe to show, so that a file name or a
// reason cannot move the cursor, reorder a line or carry something unseen.
package escape

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Line returns s as one line in which control, bidirectional and invisible
// characters and invalid UTF-8 are spelled out, as in \n, \x1b or \u202e.
//
// A backslash is left alone, so escaping twice changes nothing, and the result
// cannot be turned back into s. Use Shell for that.
func Line(s string) string { return spellOut(s, "") }

// Text is like Line but keeps newlines and tabs.
func Text(s string) string { return spellOut(s, "\n\t") }

func spellOut(s, keep string) string {
	var b strings.Builder
	var previous rune
	copied := 0
	for i := 0; i < len(s); {
		r, size := utf8.DecodeRuneInString(s[i:])
		invalid := r == utf8.RuneError && size == 1
		if invalid || hidden(previous, r) && !strings.ContainsRune(keep, r) {
			b.WriteString(s[copied:i])
			if size == 1 {
				b.WriteString(spellByte(s[i]))
			} else {
				b.WriteString(spellRune(r))
			}
			copied = i + size
		}
		previous = r
		i += size
	}
	if copied == 0 {
		return s
	}
	b.WriteString(s[copied:])
	return b.String()
}

const (
	emojiStyle   = '\ufe0f'
	brailleBlank = '\u2800'
)

// hidden reports whether r acts on the display or leaves no mark on it.
func hidden(previous, r rune) bool {
	switch {
	case r < utf8.RuneSelf:
		return r < ' ' || r == 0x7f
	case r == emojiStyle:
		// After a symbol it is part of an ordinary emoji.
		return previous == utf8.RuneError || previous == brailleBlank || !unicode.Is(unicode.So, previous)
	}
	return r == brailleBlank || unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp,
		unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

func spellByte(c byte) string {
	switch c {
	case '\n':
		return `\n`
	case '\r':
		return `\r`
	case '\t':
		return `\t`
	}
	return fmt.Sprintf(`\x%02x`, c)
}

func spellRune(r rune) string {
	if r > 0xffff {
		return fmt.Sprintf(`\U%08x`, r)
	}
	return fmt.Sprintf(`\u%04x`, r)
}
