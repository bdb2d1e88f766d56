package words

import "strings"

// Join is strings.Join for a named kind of string.
func Join[Word ~string](list []Word, separator string) string {
	plain := make([]string, len(list))
	for i, word := range list {
		plain[i] = string(word)
	}
	return strings.Join(plain, separator)
}
