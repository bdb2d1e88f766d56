package cli

import (
	"cmp"
	"context"
	"slices"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/config"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/text/escape"
	"github.com/filegov/filegov/internal/text/words"
)

const noCheckpointsFlag = "--no-checkpoints"

// maxGapsShown is how many of the things that a checkpoint leaves out are named.
const maxGapsShown = 10

// setCheckpoints has the project checkpointed while any of its connections wants that.
func (c *connection) setCheckpoints(connections config.Connections) (wanted bool, err error) {
	for _, flags := range connections {
		if !slices.Contains(flags, noCheckpointsFlag) {
			c.Added.Checkpoint, err = config.AddCheckpoint(c.Config, c.Project)
			return true, err
		}
	}
	c.Removed.Checkpoint, err = config.RemoveCheckpoint(c.Config, c.Project)
	return false, err
}

// takeCheckpoint makes the first copy now, when a person can watch it and no host is waiting.
func (c *connection) takeCheckpoint(ctx context.Context, a *app) error {
	opts, err := governor.LoadOptions()
	if err != nil {
		return err
	}
	g, err := a.openWith(opts)
	if err != nil {
		return err
	}
	coverage, err := g.Checkpoint(ctx, c.Project)
	if err != nil {
		e := explain(err)
		e.Hint += "; the host is connected, and its calls wait for a checkpoint, so run this again, or with " + noCheckpointsFlag
		return e
	}
	c.Coverage = &coverage
	return nil
}

func printCoverage(a *app, coverage governor.Coverage) {
	a.out.Linef("the checkpoint holds %s", words.Amount(coverage.Files, coverage.Bytes))
	// Scratch is left out on purpose, so it gives way to the rest.
	gaps := slices.Clone(coverage.LeftOut)
	rank := func(gap governor.Gap) int {
		return slices.Index([]governor.GapReason{governor.GapCache, governor.GapScratch}, gap.Reason)
	}
	slices.SortStableFunc(gaps, func(a, b governor.Gap) int { return cmp.Compare(rank(a), rank(b)) })
	for _, gap := range gaps[:min(len(gaps), maxGapsShown)] {
		name, _ := paths.Rel(coverage.Root, gap.Path)
		a.out.Linef("  left out: %s %s", escape.Line(cmp.Or(name, gap.Path)), gap.Reason.Describe())
	}
	if len(gaps) > maxGapsShown {
		a.out.Linef("  left out: %s more, which --json lists", words.Number(len(gaps)-maxGapsShown))
	}
}
