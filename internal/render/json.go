package render

import (
	"bufio"
	"encoding/json"
	"fmt"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/filegov/filegov/internal/escape"
)

// JSON prints v on one line. Characters that a terminal would act on or hide
// are written as \u escapes, which a parser reads as the same string.
// As with all output, a write that fails is for Flush to report.
func (p *Printer) JSON(v any) error {
	encoder := json.NewEncoder(jsonEscaper{p.Writer})
	encoder.SetEscapeHTML(false)
	return encoder.Encode(v)
}

// JSONList prints items as one array, which is [] if there are none.
func JSONList[Item any](p *Printer, items []Item) error {
	if items == nil {
		items = []Item{}
	}
	return p.JSON(items)
}

// A jsonEscaper is written whole values, in which anything but ASCII is inside a string.
type jsonEscaper struct{ to *bufio.Writer }

func (j jsonEscaper) Write(data []byte) (int, error) {
	const del = 0x7f
	written := 0
	for i := 0; i < len(data); {
		if data[i] < del {
			i++
			continue
		}
		r, size := utf8.DecodeRune(data[i:])
		if char := string(r); escape.Line(char) != char {
			j.to.Write(data[written:i])
			for _, unit := range utf16.AppendRune(nil, r) {
				fmt.Fprintf(j.to, `\u%04x`, unit)
			}
			written = i + size
		}
		i += size
	}
	j.to.Write(data[written:])
	return len(data), nil
}
