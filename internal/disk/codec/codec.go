// Package codec encodes what filegov stores as CBOR. Strings are written as
// byte strings, so a path need not be UTF-8.
//
// Give each stored field a tag such as `cbor:"7,keyasint,omitempty"`. A new
// field takes a number that its struct has never used, and needs no new stored
// format: older values read as its zero value.
package codec

import (
	"bytes"
	"math"
	"sync"

	"github.com/fxamacker/cbor/v2"
)

// magic is the tag by which CBOR describes itself (RFC 8949, section 3.4.6).
const magic = "\xd9\xd9\xf7"

var encoder = sync.OnceValue(func() cbor.UserBufferEncMode {
	return must(cbor.EncOptions{String: cbor.StringToByteString, Time: cbor.TimeRFC3339Nano}.UserBufferEncMode())
})

var decoder = sync.OnceValue(func() cbor.DecMode {
	return must(cbor.DecOptions{
		ByteStringToString: cbor.ByteStringToStringAllowed,
		ByteStringToTime:   cbor.ByteStringToTimeAllowed,
		MaxArrayElements:   math.MaxInt32,
		MaxMapPairs:        math.MaxInt32,
	}.DecMode())
})

// Encode returns the stored form of v. It panics if v's type has none, as a
// channel or a function does not.
func Encode(v any) []byte { return EncodeSized(v, 0) }

// EncodeSized is Encode for a value that takes about size bytes. A buffer that
// has to find that out by doubling takes up to four times as much.
func EncodeSized(v any, size int) []byte {
	buf := bytes.NewBuffer(make([]byte, 0, len(magic)+size))
	buf.WriteString(magic)
	return must(buf, encoder().MarshalToBuffer(v, buf)).Bytes()
}

// Decode fills in v, which then shares no memory with data.
func Decode(data []byte, v any) error { return decoder().Unmarshal(data, v) }

// Is reports whether data starts as the results of Encode do.
func Is(data []byte) bool { return bytes.HasPrefix(data, []byte(magic)) }

// must is for errors that only a mistake in the program can cause.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
