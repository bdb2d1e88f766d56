package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/inbox"
	"github.com/filegov/filegov/internal/text/escape"
	"github.com/filegov/filegov/internal/text/view"
)

func newUndoCommand(a *app) *cobra.Command {
	var opts governor.UndoOptions
	cmd := &cobra.Command{
		Use:   "undo [TOKEN | ID | --run RUN]",
		Short: "Take a request back, with every byte and all metadata",
		Long: `Take a request back, with every byte and all metadata.

With no argument it takes the latest request still in effect in this root;
repeat it to step further back. With --run it rewinds all that one run did,
as one change. Four or more characters of its name will do.

If later work is in the way, it lists that and changes nothing. Each undo prints
a token of its own, which redoes.`,
		Example: `  files undo
  files undo U-81c2
  files undo --only build/notes.txt
  files undo --run nightly-42 --dry-run`,
		SuggestFor:        []string{"restore", "redo", "revert"},
		Args:              arguments(0, 1),
		PreRunE:           rejectEmptyFlags,
		ValidArgsFunction: a.completeTokens(governor.StatusExecuted),
		RunE:              func(cmd *cobra.Command, args []string) error { return runUndo(cmd.Context(), a, args, opts) },
	}
	cmd.Flags().StringArrayVar(&opts.Only, "only", nil, "bring back just `PATH`, even from inside a tree (repeatable)")
	cmd.Flags().BoolVar(&opts.Force, "force", false, "send later work that is in the way to the trash")
	cmd.Flags().BoolVar(&opts.DryRun, "dry-run", false, "show what would be undone, and change nothing")
	a.addEventsFlag(cmd)
	return cmd
}

func runUndo(ctx context.Context, a *app, args []string, opts governor.UndoOptions) (err error) {
	if len(args) > 0 && a.scope.Run != "" {
		return failure.Invalid("give one or the other", "--run and a token conflict")
	}
	if opts.Only, err = eachPath(opts.Only, typedPath); err != nil {
		return err
	}
	r, err := a.reviewer()
	if err != nil {
		return err
	}
	if len(args) == 0 {
		return rewind(ctx, a, r, opts)
	}
	token, err := namedToken(ctx, a, r, args[0])
	if err != nil {
		return err
	}
	undo, err := r.Undo(ctx, token, opts)
	if err != nil {
		return err
	}
	return a.printUndos(undo)
}

func rewind(ctx context.Context, a *app, r inbox.Reviewer, flags governor.UndoOptions) (err error) {
	opts := governor.RewindOptions{Run: a.scope.Run, RunPrefix: true, Agent: a.scope.Agent, Only: flags.Only, Force: flags.Force, DryRun: flags.DryRun}
	if opts.Run == "" && len(opts.Only) == 0 {
		if opts.InRootOf, err = workingDir(); err != nil {
			return err
		}
	}
	var undos []governor.Undo
	for undo, err := range r.Rewind(ctx, opts) {
		if err != nil {
			return err
		}
		undos = append(undos, undo)
	}
	return a.printUndos(undos...)
}

func (a *app) printUndos(undos ...governor.Undo) error {
	if !a.json {
		a.out.Undo(view.Combine(undos))
		return nil
	}
	for _, undo := range undos {
		if err := a.out.JSON(undo); err != nil {
			return err
		}
	}
	return nil
}

func namedToken(ctx context.Context, a *app, r inbox.Reviewer, name string) (governor.Token, error) {
	id, token, err := a.find(ctx, r, name)
	if errors.Is(err, governor.ErrInvalid) && looksLikePath(name) {
		return "", failure.Invalid("to bring that path back: files undo --only "+escape.Shell(name), "%q is not an id or a token", name)
	}
	if err != nil || token != "" {
		return token, err
	}
	req, err := r.Status(ctx, id)
	if err != nil {
		return "", err
	}
	if req.ReplacedBy != "" {
		return "", failure.New(governor.CodeConflict, "to take that back: files undo "+string(req.ReplacedBy), "part of request %s was approved as %s", id, req.ReplacedBy)
	}
	hint := failure.HintList
	if req.Status == governor.StatusPending || req.Status == governor.StatusGranted {
		hint = "to withdraw it: files cancel " + string(id)
	}
	return "", failure.New(governor.CodeConflict, hint, "request %s is %s, so there is nothing to undo", id, req.Status)
}
