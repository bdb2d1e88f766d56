package render

import (
	"encoding/json"

	"github.com/filegov/filegov/internal/text/escape"
)

// JSON prints v on one line. Characters that a terminal would act on or hide
// are written as \u escapes, which a parser reads as the same string.
// As with all output, a write that fails is for Flush to report.
func (p *Printer) JSON(v any) error {
	encoder := json.NewEncoder(escapingJSON{p})
	encoder.SetEscapeHTML(false)
	return encoder.Encode(v)
}

// escapingJSON prints what an encoder writes, which is one whole value at a time.
type escapingJSON struct{ printer *Printer }

func (e escapingJSON) Write(value []byte) (int, error) {
	_, _ = e.printer.Write(escape.JSON(value))
	return len(value), nil
}

// JSONList prints items as one array, which is [] if there are none.
func JSONList[Item any](p *Printer, items []Item) error {
	if items == nil {
		items = []Item{}
	}
	return p.JSON(items)
}
