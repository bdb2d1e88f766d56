package escape

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Shell returns s as one word of a bash or zsh command that is safe both to
// show and to paste. A word that needs no quotes is returned as it is.
//
// Quoting does not stop a program from taking a leading dash for an option.
func Shell(s string) string {
	switch {
	case Line(s) != s:
		return dollarQuote(s)
	case s == "" || s[0] == '=' || strings.ContainsFunc(s, needsQuotes): // zsh expands =name
		return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
	}
	return s
}

func needsQuotes(r rune) bool {
	return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) && !strings.ContainsRune("_-./:,@%+=", r)
}

// dollarQuote spells odd characters as bytes, because \u depends on the locale.
func dollarQuote(s string) string {
	var b strings.Builder
	b.WriteString("$'")
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r == '\'' || r == '\\':
			b.Write([]byte{'\\', s[0]})
		case r == utf8.RuneError || hidden(0, r):
			for i := range size {
				b.WriteString(spellByte(s[i]))
			}
		default:
			b.WriteRune(r)
		}
		s = s[size:]
	}
	b.WriteByte('\'')
	return b.String()
}
