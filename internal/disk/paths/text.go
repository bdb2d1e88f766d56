package paths

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"net/url"
	"strings"
	"unicode/utf8"
)

const base64Prefix = "base64:"

// Text is a string that keeps its bytes through JSON, which would otherwise
// replace those that are not UTF-8.
type Text string

// MarshalText returns t as it is where JSON can hold it, and in base64 otherwise.
func (t Text) MarshalText() ([]byte, error) {
	if utf8.ValidString(string(t)) && !strings.HasPrefix(string(t), base64Prefix) {
		return []byte(t), nil
	}
	return base64.StdEncoding.AppendEncode([]byte(base64Prefix), []byte(t)), nil
}

// UnmarshalText undoes MarshalText.
func (t *Text) UnmarshalText(text []byte) (err error) {
	if encoded, ok := bytes.CutPrefix(text, []byte(base64Prefix)); ok {
		text, err = base64.StdEncoding.AppendDecode(nil, encoded)
	}
	*t = Text(text)
	return err
}

// DecodeURI returns the path that a file:// URI stands for, and anything else as it is.
func DecodeURI(path string) (string, error) {
	rest, ok := strings.CutPrefix(path, "file://")
	if !ok {
		return path, nil
	}
	decoded, err := url.PathUnescape(strings.TrimPrefix(rest, "localhost"))
	if err != nil || !strings.HasPrefix(decoded, "/") {
		return "", fmt.Errorf("%q is not a local file URI", path)
	}
	return decoded, nil
}

// RawIfNotUTF8 returns the bytes of a path that JSON cannot carry as a string.
func RawIfNotUTF8(path string) []byte {
	if utf8.ValidString(path) {
		return nil
	}
	return []byte(path)
}
