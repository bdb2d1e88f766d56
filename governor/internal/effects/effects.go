package effects

import (
	"fmt"
	"slices"

	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/operation"
	"github.com/filegov/filegov/internal/text/escape"
)

// WithRawPaths fills in the base64 form of each path that is not UTF-8.
func WithRawPaths(e model.Effect) model.Effect {
	e.PathBase64 = paths.RawIfNotUTF8(e.Path)
	e.ToBase64 = paths.RawIfNotUTF8(e.To)
	e.ViaBase64 = paths.RawIfNotUTF8(e.Via)
	e.SameAsBase64 = paths.RawIfNotUTF8(e.SameAs)
	return e
}

// ChangedPaths returns the paths at which the effect changes something. A copy only reads its source.
func ChangedPaths(e model.Effect) []string {
	switch kind, err := operation.Lookup(e.Op); {
	case e.To == "":
		return []string{e.Path}
	case err == nil && !kind.Vacates && !kind.Writes:
		return []string{e.To}
	}
	return []string{e.Path, e.To}
}

// Touches reports whether the effect changes something at, below or above a real path.
func Touches(e model.Effect, path string) bool {
	return slices.ContainsFunc(ChangedPaths(e), func(changed string) bool { return paths.Overlap(changed, path) })
}

// RequestTouches reports whether any of the request's effects does.
func RequestTouches(req model.Request, path string) bool {
	return slices.ContainsFunc(req.Ops, func(e model.Effect) bool { return Touches(e, path) })
}

// Codes of warnings that other packages look for.
const (
	WarnContainsProtected = "contains_protected"
	WarnBeyondUndo        = "beyond_undo"
)

// NewWarning returns a warning whose message is safe to print.
func NewWarning(code, format string, args ...any) model.Warning {
	return model.Warning{Code: code, Message: escape.Line(fmt.Sprintf(format, args...))}
}
