package cli

import (
	"context"

	"github.com/spf13/cobra"
)

// wallCommands are the commands that keep the governor out of an agent's reach.
func wallCommands(*app) []*cobra.Command { return nil }

// remoteAgent returns the server that FILEGOV_URL names, or nil if that is unset.
func remoteAgent() (requester, error) { return nil, nil }

// runWebReview serves the review page until ctx ends.
func runWebReview(ctx context.Context, a *app) error {
	return invalid("use `files review`", "this build has no review page")
}
