package effects

import (
	"cmp"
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

// TakenPaths returns the paths at which the effect deletes, replaces or moves away what is there.
func TakenPaths(e model.Effect) (taken []string) {
	if e.Op == model.OpDelete || e.Op == model.OpMove {
		taken = append(taken, e.Path)
	}
	if e.Replaces {
		taken = append(taken, cmp.Or(e.To, e.Path))
	}
	return taken
}

// NewPathSet returns the paths that effects change.
func NewPathSet(effects []model.Effect) *paths.Set {
	set := &paths.Set{}
	for _, e := range effects {
		set.Add(ChangedPaths(e)...)
	}
	return set
}

// Touches reports whether the effect changes something at, below or above a real path.
func Touches(e model.Effect, path string) bool {
	return slices.ContainsFunc(ChangedPaths(e), func(changed string) bool { return paths.Overlap(changed, path) })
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

// Without returns the effects of whole that part lacks. Part has the others, in the same order.
func Without(whole, part []model.Effect) (rest []model.Effect) {
	for _, e := range whole {
		if len(part) > 0 && part[0].Op == e.Op && part[0].Path == e.Path && part[0].To == e.To {
			part = part[1:]
		} else {
			rest = append(rest, e)
		}
	}
	return rest
}
