package governor

import "github.com/filegov/filegov/governor/model"

// The nouns of checkpoints are described in package [model].
type (
	Coverage  = model.Coverage
	Gap       = model.Gap
	GapReason = model.GapReason
	Outcome   = model.Outcome
	Reach     = model.Reach
)

// These are described in package [model].
const (
	GapCache          = model.GapCache
	GapMount          = model.GapMount
	GapScratch        = model.GapScratch
	GapSpecial        = model.GapSpecial
	GapTooLarge       = model.GapTooLarge
	GapUnreadable     = model.GapUnreadable
	OpChmod           = model.OpChmod
	ReachAnything     = model.ReachAnything
	ReachNone         = model.ReachNone
	ReachPaths        = model.ReachPaths
	TaskCheckpointing = model.TaskCheckpointing
	WarnUnasked       = model.WarnUnasked
	WarnUnsure        = model.WarnUnsure
)
