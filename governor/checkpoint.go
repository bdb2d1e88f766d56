package governor

import (
	"context"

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
