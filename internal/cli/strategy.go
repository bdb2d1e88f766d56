package cli

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/config"
	"github.com/filegov/filegov/internal/fault"
	"github.com/filegov/filegov/internal/fsys"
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
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("approval", cobra.FixedCompletions(fsys.Retype[string](strategies), cobra.ShellCompDirectiveNoFileComp)))
}

// chosen returns the strategy that the flags name, or "" if they name none.
func (f *strategyFlags) chosen() (config.Strategy, error) {
	named, err := parseStrategy("--approval", f.approval)
	switch {
	case err != nil:
		return "", err
	case f.yes && f.noInput:
		return "", fault.Invalid("give only one of them", "--yes and --no-input conflict")
	case f.yes && cmp.Or(named, config.StrategyApprove) != config.StrategyApprove:
		return "", fault.Invalid("give only one of them", "--yes and --approval %s conflict", named)
	case f.noInput && cmp.Or(named, config.StrategyDeny) != config.StrategyDeny:
		return "", fault.Invalid("give only one of them", "--no-input and --approval %s conflict", named)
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
		return "", fault.Invalid("see `files request --help`", "%s: %v", source, err)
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
		byRoot, err := loadStrategies(*opts)
		if err != nil {
			return err
		}
		if strategy = byRoot.common(); strategy == "" {
			opts.Approver = func(ctx context.Context, review governor.Review) (governor.Answer, error) {
				return approverFor(byRoot.strictest(review.Roots), prompt)(ctx, review)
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
		return prompt.approve
	case config.StrategyAuto:
		if prompt.app.json || prompt.app.eventsJSON || !prompt.possible() {
			return governor.DenyAll("it needs a person's approval, and there is nobody to ask")
		}
		return prompt.approve
	}
	return governor.Park()
}

// rootStrategies holds the strategy of each root, by its real path.
type rootStrategies map[string]config.Strategy

// loadStrategies reads each root's own file and those of the roots around it,
// so that naming a subdirectory as the root sheds nothing.
func loadStrategies(opts governor.Options) (rootStrategies, error) {
	file, err := configFile()
	if err != nil {
		return nil, err
	}
	user, err := config.Load(file)
	if err != nil {
		return nil, err
	}
	byRoot, dirs := rootStrategies{}, reachable(slices.Concat(opts.Roots, opts.SavedRoots))
	for _, root := range reachable(opts.Roots) {
		var strategy config.Strategy
		for _, dir := range dirs {
			if !fsys.Within(dir, root) {
				continue
			}
			project, err := config.LoadProject(dir)
			if err != nil {
				return nil, err
			}
			strategy = stricter(strategy, project.Approval)
		}
		byRoot[root] = cmp.Or(strategy, user.Approval, config.StrategyPark)
	}
	return byRoot, nil
}

// reachable returns the real paths of the directories that are there, each once.
func reachable(dirs []string) (found []string) {
	for _, dir := range dirs {
		if dir, err := filepath.EvalSymlinks(dir); err == nil && !slices.Contains(found, dir) {
			if info, err := os.Stat(dir); err == nil && info.IsDir() {
				found = append(found, dir)
			}
		}
	}
	return found
}

// common returns the strategy that all roots share, or "" if it depends on where the request is.
func (r rootStrategies) common() (strategy config.Strategy) {
	for _, s := range r {
		if strategy != "" && s != strategy {
			return ""
		}
		strategy = s
	}
	return strategy
}

func (r rootStrategies) strictest(roots []string) (strategy config.Strategy) {
	for _, root := range roots {
		strategy = stricter(strategy, cmp.Or(r[root], config.StrategyPark))
	}
	return strategy
}

func stricter(a, b config.Strategy) config.Strategy {
	if slices.Index(strategies, b) > slices.Index(strategies, a) {
		return b
	}
	return a
}
