package pattern

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Fold returns s case-folded and in NFC: the form in which names are matched,
// because some disk takes all its spellings for one name.
func Fold(s string) string {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return norm.NFC.String(cases.Fold().String(norm.NFC.String(s)))
		}
	}
	return strings.ToLower(s)
}

// FoldCase is Fold for a disk that ignores case but keeps Unicode forms apart.
func FoldCase(s string) string { return strings.ToLower(strings.ToUpper(s)) }

// Skeleton returns a form that names share when a reader would confuse them:
// they differ in case, Unicode form, kind of space or invisible characters.
func Skeleton(name string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case r >= utf8.RuneSelf && unicode.Is(unicode.Cf, r):
			return -1
		}
		return r
	}, Fold(name))
}
