package diff

import (
	"fmt"
	"strings"
)

// Mask replaces each value in s that looks like a secret with "[masked N]" and
// returns the number of distinct secrets. Equal secrets get the same N.
//
// What is masked is hidden from the person who approves it, so Mask errs towards
// showing. It hides single words only: never a space, quote, bracket, or shell
// operator or expansion, nor base64 or hex that decodes to text holding one.
// A password with such characters is therefore shown.
func Mask(s string) (string, int) {
	m := masks{}
	s = m.apply(s, findSecrets(s))
	return s, len(m)
}

// A secret is a range to hide, within one line. The lines of a private key
// share one value.
type secret struct {
	start, end int
	value      string
}

// masks numbers the secrets hidden so far, which lets a reviewer tell a value
// that moved from one that changed without learning anything about either.
type masks map[string]int

func (m masks) apply(s string, secrets []secret) string {
	if len(secrets) == 0 {
		return s
	}
	var b strings.Builder
	copied := 0
	for _, hide := range secrets {
		if m[hide.value] == 0 {
			m[hide.value] = len(m) + 1
		}
		fmt.Fprintf(&b, "%s[masked %d]", s[copied:hide.start], m[hide.value])
		copied = hide.end
	}
	b.WriteString(s[copied:])
	return b.String()
}
