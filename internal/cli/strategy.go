package cli

import (
	"cmp"
	"context"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/config"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/failure"
)

// promptTimeout outlasts a lunch break, which the library's default does not.
const promptTimeout = 24 * time.Hour

// strategies are in order of strictness. A request in several roots gets the strictest of theirs.
var strategies = []config.Strategy{config.StrategyApprove, config.StrategyPark, config.StrategyInteractive, config.StrategyAuto, config.StrategyDeny}

type strategyFlags struct {
	approval     string
	yes, noInput bool
}

func (f *strategyFlags) declare(cmd *cobra.Command) {
	flags := cmd.PersistentFlags()
	flags.StringVar(&f.approval, "approval", "", "decide by `MODE`: park, interactive, approve, deny or auto")
	flags.BoolVarP(&f.yes, "yes", "y", false, "approve it at once (--approval approve)")
	flags.BoolVar(&f.noInput, "no-input", false, "deny it unless a rule allows it (--approval deny)")
	var names []string
	for _, strategy := range strategies {
		names = append(names, string(strategy))
	}
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("approval", cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp)))
}

// chosen returns the strategy that the flags name, or "" if they name none.
func (f *strategyFlags) chosen() (config.Strategy, error) {
	named, err := parseStrategy("--approval", f.approval)
	switch {
	case err != nil:
		return "", err
	case f.yes && f.noInput:
		return "", failure.Invalid("give only one of them", "--yes and --no-input conflict")
	case f.yes && cmp.Or(named, config.StrategyApprove) != config.StrategyApprove:
		return "", failure.Invalid("give only one of them", "--yes and --approval %s conflict", named)
	case f.noInput && cmp.Or(named, config.StrategyDeny) != config.StrategyDeny:
		return "", failure.Invalid("give only one of them", "--no-input and --approval %s conflict", named)
	case f.yes:
		return config.StrategyApprove, nil
	case f.noInput:
		return config.StrategyDeny, nil
	}
	return named, nil
}

func parseStrategy(source, name string) (config.Strategy, error) {
	if name == "" {
		return "", nil
	}
	strategy, err := config.ParseStrategy(name)
	if err != nil {
		return "", failure.Invalid("see `files request --help`", "%s: %v", source, err)
	}
	return strategy, nil
}

// applyStrategy sets the approver: by flag, else by environment, else by the files.
func applyStrategy(opts *governor.Options, strategy config.Strategy, prompt *prompter) (err error) {
	if strategy == "" {
		if strategy, err = parseStrategy("FILEGOV_APPROVAL", os.Getenv("FILEGOV_APPROVAL")); err != nil {
			return err
		}
	}
	opts.ApproverTimeout = promptTimeout
	if strategy == "" {
		usual, byDir, err := loadStrategies(*opts)
		if err != nil {
			return err
		}
		strategy = usual
		if len(byDir) > 0 {
			opts.Approver = func(ctx context.Context, review governor.Review) (governor.Answer, error) {
				return approverFor(strictest(review.Ops, usual, byDir), prompt)(ctx, review)
			}
			return nil
		}
	}
	if strategy != config.StrategyPark { // which needs no approver, and so no diffs
		opts.Approver = approverFor(strategy, prompt)
	}
	return nil
}

func approverFor(strategy config.Strategy, prompt *prompter) governor.Approver {
	switch strategy {
	case config.StrategyApprove:
		return governor.ApproveAll(userName())
	case config.StrategyDeny:
		return governor.DenyAll("it needs a person's approval, and the approval strategy is deny")
	case config.StrategyInteractive:
		return prompt.Approve
	case config.StrategyAuto:
		if prompt.scripted || !prompt.Possible() {
			return governor.DenyAll("it needs a person's approval, and there is nobody to ask")
		}
		return prompt.Approve
	}
	return governor.Park()
}

// loadStrategies returns the user's strategy, and by real path those that project
// files set. Saved roots count too, so that --root sheds none.
func loadStrategies(opts governor.Options) (usual config.Strategy, byDir map[string]config.Strategy, err error) {
	file, err := configFile()
	if err != nil {
		return "", nil, err
	}
	user, err := config.Load(file)
	byDir = map[string]config.Strategy{}
	for _, dir := range (paths.Resolver{}).OfAll(slices.Concat(opts.Roots, opts.SavedRoots)) {
		// Where a file is broken, the governor refuses the request.
		if project, _ := config.LoadProject(dir); project.Approval != "" {
			byDir[dir] = project.Approval
		}
	}
	return cmp.Or(user.Approval, config.StrategyPark), byDir, err
}

// strictest returns the strictest strategy that holds at either end of an effect.
func strictest(effects []governor.Effect, usual config.Strategy, byDir map[string]config.Strategy) (strategy config.Strategy) {
	for _, e := range effects {
		for _, path := range []string{e.Path, cmp.Or(e.To, e.Path)} {
			var local config.Strategy
			for dir := range paths.Ancestors(path) {
				local = stricter(local, byDir[dir])
			}
			strategy = stricter(strategy, cmp.Or(local, usual))
		}
	}
	return strategy
}

func stricter(a, b config.Strategy) config.Strategy {
	if slices.Index(strategies, b) > slices.Index(strategies, a) {
		return b
	}
	return a
}
