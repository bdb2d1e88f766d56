package view

import (
	"slices"

	"github.com/filegov/filegov/governor/model"
)

// The codes of warnings that change what a window says or offers.
const (
	WarnStale   = "stale"
	WarnLeftOut = "left_out"
)

// NothingNew tells a person that what they asked for had been done before.
const NothingNew = "That changed nothing: it had been done already"

// IsStale reports whether a request that still waits has been found stale.
func IsStale(req model.Request) bool {
	return req.Status == model.StatusPending && hasWarning(req.Warnings, WarnStale)
}

// IsUnasked reports whether a call did something that a person should have been asked about.
func IsUnasked(req model.Request) bool { return hasWarning(req.Warnings, model.WarnUnasked) }

func hasWarning(warnings []model.Warning, code string) bool {
	return slices.ContainsFunc(warnings, func(w model.Warning) bool { return w.Code == code })
}

// MergeWarnings returns first, and those of second that it lacks.
func MergeWarnings(first, second []model.Warning) []model.Warning {
	seen := map[model.Warning]bool{}
	for _, w := range first {
		seen[w] = true
	}
	return append(slices.Clip(first), slices.DeleteFunc(slices.Clone(second), func(w model.Warning) bool { return seen[w] })...)
}

// eachKindFirst puts the first warning of each code ahead of all repeats. So a
// window with room for ten shows every kind, even behind a thousand of one.
func eachKindFirst(warnings []model.Warning) []model.Warning {
	firsts := []model.Warning{}
	var repeats []model.Warning
	for _, w := range warnings {
		if hasWarning(firsts, w.Code) {
			repeats = append(repeats, w)
		} else {
			firsts = append(firsts, w)
		}
	}
	return append(firsts, repeats...)
}
