// Package secrets finds and hides values in text that look like passwords, tokens or keys.
package secrets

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
	m := Masks{}
	s = m.Apply(s, Find(s))
	return s, len(m)
}

// A Secret is a range to hide, within one line. The lines of a private key
// share one value.
type Secret struct {
	Start, End int
	value      string
}

// Masks numbers the secrets hidden so far, which lets a reviewer tell a value
// that moved from one that changed without learning anything about either.
type Masks map[string]int

// Apply hides the secrets that Find found in s.
func (m Masks) Apply(s string, secrets []Secret) string {
	if len(secrets) == 0 {
		return s
	}
	var b strings.Builder
	copied := 0
	for _, hide := range secrets {
		if m[hide.value] == 0 {
			m[hide.value] = len(m) + 1
		}
		fmt.Fprintf(&b, "%s[masked %d]", s[copied:hide.Start], m[hide.value])
		copied = hide.End
	}
	b.WriteString(s[copied:])
	return b.String()
}
