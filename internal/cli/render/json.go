package render

import (
	"bytes"
	"encoding/json"

	quickjson "github.com/segmentio/encoding/json"

	"github.com/filegov/filegov/internal/text/escape"
)

// JSON prints v on one line. Characters that a terminal would act on or hide
// are written as \u escapes, which a parser reads as the same string.
// As with all output, a write that fails is for Flush to report.
func (p *Printer) JSON(v any) error {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(v)
	_, _ = p.Write(escape.JSON(line.Bytes()))
	return err
}

// JSONList prints items as one array, which is [] if there are none. A list may
// be long, so it uses the MCP SDK's encoder, which is much quicker
// but does not know omitzero.
func JSONList[Item any](p *Printer, items []Item) (err error) {
	var item []byte
	p.Print("[")
	for i := range items {
		if item, err = quickjson.Append(item[:0], &items[i], quickjson.SortMapKeys); err != nil {
			return err
		} else if i > 0 {
			p.Print(",")
		}
		_, _ = p.Write(escape.JSON(item))
	}
	p.Print("]\n")
	return nil
}
