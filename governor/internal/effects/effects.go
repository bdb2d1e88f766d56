package effects

import (
	"fmt"
	"slices"

	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/text/escape"
)

func WithRawPaths(e model.Effect) model.Effect {
	e.PathBase64 = paths.RawIfNotUTF8(e.Path)
	e.ToBase64 = paths.RawIfNotUTF8(e.To)
	e.ViaBase64 = paths.RawIfNotUTF8(e.Via)
	e.SameAsBase64 = paths.RawIfNotUTF8(e.SameAs)
	return e
}

// Touches reports whether the effect is at, below or above a real path.
func Touches(e model.Effect, path string) bool {
	return paths.Overlap(e.Path, path) || e.To != "" && paths.Overlap(e.To, path)
}

func RequestTouches(req model.Request, path string) bool {
	return slices.ContainsFunc(req.Ops, func(e model.Effect) bool { return Touches(e, path) })
}

const (
	WarnContainsProtected = "contains_protected"
	WarnBeyondUndo        = "beyond_undo"
)

func NewWarning(code, format string, args ...any) model.Warning {
	return model.Warning{Code: code, Message: escape.Line(fmt.Sprintf(format, args...))}
}
