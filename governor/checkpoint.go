package governor

import (
	"context"

	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/failure"
)

// Checkpoint brings up to date the checkpoint of the root that holds dir, or
// takes its first, and says what it covers. What has changed since the last is
// recorded, and any call that is open there is closed.
func (g *Governor) Checkpoint(ctx context.Context, dir string) (Coverage, error) {
	return g.observer.Checkpoint(ctx, dir)
}

// CheckpointUsage says how much space the checkpoints take.
func (g *Governor) CheckpointUsage() (CheckpointUsage, error) {
	usage, err := g.observer.Usage()
	return usage, failure.Explain(err)
}

// The nouns of checkpoints are described in package [model].
//
//nolint:revive // each has its comment where it is defined
type (
	CheckpointUsage = model.CheckpointUsage
	Coverage        = model.Coverage
	Gap             = model.Gap
	GapReason       = model.GapReason
	Outcome         = model.Outcome
	Reach           = model.Reach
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
	VerdictAsk        = model.VerdictAsk
	WarnUnasked       = model.WarnUnasked
	WarnUnsure        = model.WarnUnsure
)
