package render

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/filegov/filegov/internal/text/escape"
)

// JSON prints v on one line. Characters that a terminal would act on or hide
// are written as \u escapes, which a parser reads as the same string.
// As with all output, a write that fails is for Flush to report.
func (p *Printer) JSON(v any) error {
	// This gives the values that encoding/json would, but writes as it goes: a large plan is 20 MB.
	if err := json.MarshalWrite(escapingJSON{p}, v, jsonv1.DefaultOptionsV1(), jsontext.EscapeForHTML(false)); err != nil {
		return err
	}
	_ = p.WriteByte('\n')
	return nil
}

// escapingJSON prints what an encoder writes, which always ends between two tokens.
type escapingJSON struct{ printer *Printer }

func (e escapingJSON) Write(tokens []byte) (int, error) {
	_, _ = e.printer.Write(escape.JSON(tokens))
	return len(tokens), nil
}

// JSONList prints items as one array, which is [] if there are none.
func JSONList[Item any](p *Printer, items []Item) error {
	if items == nil {
		items = []Item{}
	}
	return p.JSON(items)
}
