package render

import (
	"bytes"
	"encoding/json"
	"io"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/filegov/filegov/internal/escape"
)

// JSON prints v on one line. Characters that a terminal would act on or hide
// are written as \u escapes, which a parser reads as the same string.
// As with all output, a write that fails is for Flush to report.
func (p *Printer) JSON(v any) error {
	var line bytes.Buffer
	err := newEncoder(&line).Encode(v)
	_, _ = p.Write(escape.JSON(line.Bytes()))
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
			_, _ = p.Write(escape.JSON(buffers[i].Bytes()[len("[") : buffers[i].Len()-len("]\n")]))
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
