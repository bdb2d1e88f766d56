package render

import (
	"bytes"
	"encoding/json"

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

// JSONList prints items as one array, which is [] if there are none.
func JSONList[Item any](p *Printer, items []Item) error {
	if items == nil {
		items = []Item{}
	}
	return p.JSON(items)
}
