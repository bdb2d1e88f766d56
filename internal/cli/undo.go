package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/fault"
	"github.com/filegov/filegov/internal/words"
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

func runUndo(ctx context.Context, a *app, args []string, opts governor.UndoOptions) (err error) {
	if len(args) > 0 && a.scope.Run != "" {
		return fault.Invalid("give one or the other", "--run and a token conflict")
	}
	// Links are resolved once, since a rewind may move them as it goes.
	if opts.Only, err = eachPath(opts.Only, entryPath); err != nil {
		return err
	}
	r, err := a.reviewer()
	if err != nil {
		return err
	}
	var tokens []governor.Token
	switch {
	case len(args) > 0:
		tokens, err = namedToken(ctx, a, r, args[0])
	case len(opts.Only) > 0:
		return undoPaths(ctx, a, r, opts)
	default:
		tokens, err = latestTokens(ctx, a, r)
	}
	if err != nil {
		return err
	}
	// Each step relies on the ones before it, so the first failure ends the rewind.
	for i, token := range tokens {
		undo, err := r.Undo(ctx, token, opts)
		if err != nil {
			a.remarkStopped(i, len(tokens))
			return err
		}
		if err := a.printUndo(undo); err != nil {
			return err
		}
	}
	return nil
}

func (a *app) printUndo(undo governor.Undo) error {
	defer a.out.Flush() // the token is out before the next step starts
	if a.json {
		return a.out.JSON(undo)
	}
	a.out.Undo(undo)
	return nil
}

func (a *app) remarkStopped(done, all int) {
	if a.scope.Run != "" && all > 1 && !a.json {
		a.remark("stopped after %d of %s; the same command goes on from here", done, words.Count(all, "request"))
	}
}

func namedToken(ctx context.Context, a *app, r *governor.Reviewer, name string) ([]governor.Token, error) {
	id, token, err := a.find(ctx, r, name)
	if err != nil || token != "" {
		return []governor.Token{token}, err
	}
	req, err := r.Status(ctx, id)
	if err != nil {
		return nil, err
	} else if req.ReplacedBy != "" {
		return nil, fault.New(governor.CodeConflict, "to take that back: files undo "+string(req.ReplacedBy), "part of request %s was approved as %s", id, req.ReplacedBy)
	}
	hint := hintList
	if req.Status == governor.StatusPending || req.Status == governor.StatusGranted {
		hint = "to withdraw it: files cancel " + string(id)
	}
	return nil, fault.New(governor.CodeConflict, hint, "request %s is %s, so there is nothing to undo", id, req.Status)
}

// latestTokens returns those of all that --run selects, latest first, or without that flag only the latest.
func latestTokens(ctx context.Context, a *app, r *governor.Reviewer) (tokens []governor.Token, err error) {
	opts := governor.InEffectOptions{Run: a.scope.Run}
	nothing := fault.New(governor.CodeNotFound, hintList, "nothing that run %q did is still in effect", opts.Run)
	if opts.Run == "" {
		nothing = fault.New(governor.CodeNotFound, hintList, "there is nothing to undo here")
		if opts.InRootOf, err = workingDir(); err != nil {
			return nil, err
		}
	}
	if !a.narrowed() {
		opts.Limit = 1
	}
	requests, err := r.InEffect(ctx, opts)
	if err != nil {
		return nil, err
	}
	for _, req := range a.selected(requests) {
		if tokens = append(tokens, req.UndoToken); opts.Run == "" {
			break
		}
	}
	if len(tokens) == 0 {
		return nil, nothing
	}
	return tokens, nil
}
