package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/render"
)

func newUndoCommand(a *app) *cobra.Command {
	var opts governor.UndoOptions
	cmd := &cobra.Command{
		Use:   "undo [TOKEN | ID | --run RUN]",
		Short: "Take a request back, with every byte and all metadata",
		Long: `Take a request back, with every byte and all metadata.

With no argument it takes the latest request still in effect in this root;
repeat it to step further back. With --run it rewinds all that one run did.

If later work is in the way, it lists that and changes nothing. Each undo prints
a token of its own, which redoes.`,
		Example: `  files undo
  files undo U-81c2
  files undo --only build/notes.txt
  files undo --run nightly-42`,
		SuggestFor:        []string{"restore", "redo", "revert"},
		Args:              arguments(0, 1),
		PreRunE:           rejectEmptyFlags,
		ValidArgsFunction: a.completeTokens(governor.StatusExecuted),
		RunE:              func(cmd *cobra.Command, args []string) error { return runUndo(cmd.Context(), a, args, opts) },
	}
	cmd.Flags().StringArrayVar(&opts.Only, "only", nil, "bring back just `PATH`, even from inside a tree (repeatable)")
	cmd.Flags().BoolVar(&opts.Force, "force", false, "send later work that is in the way to the trash")
	a.addEventsFlag(cmd)
	return cmd
}

// An undoStep is one token, and the paths to bring back with it, if not all.
type undoStep struct {
	token governor.Token
	only  []string
}

func runUndo(ctx context.Context, a *app, args []string, opts governor.UndoOptions) error {
	if len(args) > 0 && a.scope.Run != "" {
		return invalid("give one or the other", "--run and a token conflict")
	}
	only, err := absolutePaths(opts.Only)
	if err != nil {
		return err
	}
	r, err := a.reviewer()
	if err != nil {
		return err
	}
	var steps []undoStep
	switch {
	case len(args) > 0:
		steps, err = namedStep(ctx, a, r, args[0], only)
	case len(only) > 0:
		steps, err = stepsForPaths(ctx, a, r, only)
	default:
		steps, err = latestSteps(ctx, a, r)
	}
	if err != nil {
		return err
	}
	// Each step relies on the ones before it, so the first failure ends the rewind.
	for i, step := range steps {
		undo, err := r.Undo(ctx, step.token, governor.UndoOptions{Force: opts.Force, Only: step.only})
		if err != nil {
			if len(steps) > 1 && !a.json {
				a.remark("stopped after %d of %s; the same command goes on from here", i, render.Count(len(steps), "request"))
			}
			return err
		}
		if !a.json {
			a.out.Undo(undo)
		} else if err := a.out.JSON(undo); err != nil {
			return err
		}
		a.out.Flush()
	}
	return nil
}

func namedStep(ctx context.Context, a *app, r *governor.Reviewer, name string, only []string) ([]undoStep, error) {
	id, token, err := a.find(ctx, r, name)
	if err != nil || token != "" {
		return []undoStep{{token, only}}, err
	}
	req, err := r.Status(ctx, id)
	if err != nil {
		return nil, err
	}
	hint := hintList
	if req.Status == governor.StatusPending || req.Status == governor.StatusGranted {
		hint = "to withdraw it: files cancel " + string(id)
	}
	return nil, failure(governor.CodeConflict, hint, "request %s is %s, so there is nothing to undo", id, req.Status)
}

// inEffect returns all that --run selects, latest first, or without that flag only the latest request.
func inEffect(ctx context.Context, a *app, r *governor.Reviewer, opts governor.InEffectOptions) ([]governor.Request, error) {
	if opts.Run = a.scope.Run; !a.narrowed() {
		opts.Limit = 1
	}
	requests, err := r.InEffect(ctx, opts)
	if requests = a.selected(requests); opts.Run == "" {
		requests = requests[:min(1, len(requests))]
	}
	return requests, err
}

func latestSteps(ctx context.Context, a *app, r *governor.Reviewer) (steps []undoStep, err error) {
	var opts governor.InEffectOptions
	nothing := failure(governor.CodeNotFound, hintList, "nothing that run %q did is still in effect", a.scope.Run)
	if a.scope.Run == "" {
		nothing = failure(governor.CodeNotFound, hintList, "there is nothing to undo here")
		if opts.Dir, err = workingDir(); err != nil {
			return nil, err
		}
	}
	requests, err := inEffect(ctx, a, r, opts)
	if err == nil && len(requests) == 0 {
		return nil, nothing
	}
	for _, req := range requests {
		steps = append(steps, undoStep{token: req.UndoToken})
	}
	return steps, err
}

func stepsForPaths(ctx context.Context, a *app, r *governor.Reviewer, paths []string) (steps []undoStep, err error) {
	only := map[governor.Token][]string{}
	var order []governor.Request
	for _, path := range paths {
		if order, err = inEffect(ctx, a, r, governor.InEffectOptions{Path: path}); err != nil {
			return nil, err
		} else if len(order) == 0 {
			return nil, failure(governor.CodeNotFound, "`files log PATH` shows its history", "no request that is still in effect changed %q", path)
		}
		for _, req := range order {
			only[req.UndoToken] = append(only[req.UndoToken], path)
		}
	}
	if len(only) > len(order) { // the paths lead to different requests
		order, err = r.InEffect(ctx, governor.InEffectOptions{Run: a.scope.Run})
	}
	for _, req := range slices.DeleteFunc(order, func(req governor.Request) bool { return only[req.UndoToken] == nil }) {
		steps = append(steps, undoStep{req.UndoToken, only[req.UndoToken]})
	}
	return steps, err
}
