// Package wide reads and writes text as Windows programs save it: in UTF-16, or behind a byte order mark.
package wide

import (
	"bytes"

	"golang.org/x/text/encoding/unicode"
)

// UTF8Mark is the byte order mark that Windows programs put before UTF-8. Code that
// only reads skips it with unicode.BOMOverride; code that edits a file must keep it.
const UTF8Mark = "\ufeff"

// MarkSize is how many of a file's first bytes HasMark needs.
const MarkSize = 2

// HasMark reports whether data starts with a byte order mark of UTF-16.
func HasMark(data []byte) bool {
	return bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff"))
}

// Decode returns the text of file as UTF-8. It reports false unless file is
// UTF-16 text with a byte order mark, which Encode would give back exactly.
func Decode(file []byte) (text []byte, ok bool) {
	if !HasMark(file) {
		return nil, false
	}
	text, err := unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder().Bytes(file)
	if err != nil || bytes.IndexByte(text, 0) >= 0 {
		return nil, false
	}
	again, err := Encode(text, file)
	return text, err == nil && bytes.Equal(again, file)
}

// Encode returns text as UTF-16, in the byte order of a file that Decode accepted.
func Encode(text, like []byte) ([]byte, error) {
	order := unicode.LittleEndian
	if like[0] == 0xfe {
		order = unicode.BigEndian
	}
	body, err := unicode.UTF16(order, unicode.IgnoreBOM).NewEncoder().Bytes(text)
	return append(bytes.Clone(like[:MarkSize]), body...), err
}
