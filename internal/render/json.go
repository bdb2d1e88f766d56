package render

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"runtime"
	"slices"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"

	"github.com/filegov/filegov/internal/escape"
)

// JSON prints v on one line. Characters that a terminal would act on or hide
// are written as \u escapes, which a parser reads as the same string.
// As with all output, a write that fails is for Flush to report.
func (p *Printer) JSON(v any) error {
	var line bytes.Buffer
	err := newEncoder(&line).Encode(v)
	p.writeEscaped(line.Bytes())
	return err
}

// JSONList prints items as one array, which is [] if there are none. It encodes
// a few batches at a time on all cores, as one buffer for thousands would cost
// more than the encoding.
func JSONList[Item any](p *Printer, items []Item) error {
	const batchSize = 250
	buffers := make([]bytes.Buffer, 2*runtime.GOMAXPROCS(0))
	separator := ""
	p.Print("[")
	for round := range slices.Chunk(items, batchSize*len(buffers)) {
		batches := slices.Collect(slices.Chunk(round, batchSize))
		var g errgroup.Group
		for i, batch := range batches {
			buffers[i].Reset()
			g.Go(func() error { return newEncoder(&buffers[i]).Encode(batch) })
		}
		if err := g.Wait(); err != nil {
			return err
		}
		for i := range batches {
			p.Print(separator)
			p.writeEscaped(buffers[i].Bytes()[len("[") : buffers[i].Len()-len("]\n")])
			separator = ","
		}
	}
	p.Print("]\n")
	return nil
}

func newEncoder(w io.Writer) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder
}

// writeEscaped takes whole JSON values, in which anything but ASCII is inside a string.
func (p *Printer) writeEscaped(data []byte) {
	const del = 0x7f
	written := 0
	for i := 0; i < len(data); {
		if data[i] < del {
			i++
			continue
		}
		r, size := utf8.DecodeRune(data[i:])
		if char := string(r); escape.Line(char) != char {
			_, _ = p.Write(data[written:i])
			for _, unit := range utf16.AppendRune(nil, r) {
				fmt.Fprintf(p, `\u%04x`, unit)
			}
			written = i + size
		}
		i += size
	}
	_, _ = p.Write(data[written:])
}
