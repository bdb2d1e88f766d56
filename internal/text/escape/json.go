package escape

import (
	"fmt"
	"unicode/utf16"
	"unicode/utf8"
)

// JSON returns encoded JSON with \u escapes for the characters that Line would
// spell out. It decodes to the same values.
func JSON(data []byte) []byte {
	const del = 0x7f // an encoder leaves it bare, like all that is not ASCII
	var out []byte
	copied := 0
	for i := 0; i < len(data); {
		if data[i] < del {
			i++
			continue
		}
		r, size := utf8.DecodeRune(data[i:])
		if hidden(0, r) {
			out = append(out, data[copied:i]...)
			for _, unit := range utf16.AppendRune(nil, r) {
				out = fmt.Appendf(out, `\u%04x`, unit)
			}
			copied = i + size
		}
		i += size
	}
	if copied == 0 {
		return data
	}
	return append(out, data[copied:]...)
}
