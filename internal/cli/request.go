package cli

import (
	"cmp"
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/failure"
)

// A submission is what the request commands have in common.
type submission struct {
	*app
	reason    string
	strategy  strategyFlags
	usedStdin bool // for the plan or the content, so a prompt must read elsewhere
}

func newRequestCommand(a *app) *cobra.Command {
	s := &submission{app: a}
	cmd := &cobra.Command{
		Use:   "request",
		Short: "Ask to change files; nothing changes until approval",
		Example: `  files request delete -r build --reason "stale output"
  files request move notes.txt archive/
  sort list.txt | files request overwrite list.txt
  files request plan tidy.json`,
	}
	cmd.PersistentFlags().StringVar(&s.reason, "reason", "", "tell the reviewer why, in `TEXT`")
	s.strategy.declare(cmd)
	a.addEventsFlag(cmd)
	cmd.AddCommand(newDeleteCommand(s), newMoveCommand(s), newCopyCommand(s), newMkdirCommand(s), newOverwriteCommand(s), newPlanCommand(s))
	return cmd
}

func newDeleteCommand(s *submission) *cobra.Command {
	op := governor.Op{Kind: governor.OpDelete}
	cmd := &cobra.Command{
		Use:     "delete [-r] [--same-as FILE] PATH…",
		Short:   "Ask to send files, links or directories to the trash",
		Example: "  files request delete a.log b.log\n  files request delete -r build\n  files request delete -- -f",
		Args:    arguments(1, -1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			if cmd.Flags().Changed("same-as") && op.SameAs == "" { // as from an unset variable, and nothing would be compared
				return failure.Invalid("name the copy that stays", "--same-as is empty")
			}
			return s.submit(cmd.Context(), planFor(op, paths))
		},
	}
	cmd.Flags().BoolVarP(&op.Recursive, "recursive", "r", false, "take directories that are not empty")
	cmd.Flags().StringVar(&op.SameAs, "same-as", "", "delete only if `FILE` is identical, and stays")
	return cmd
}

func newMoveCommand(s *submission) *cobra.Command {
	return s.transfer(governor.OpMove, &cobra.Command{
		Short:   "Ask to move or rename a file, link or directory",
		Long:    "Ask to move or rename a file, link or directory.",
		Example: "  files request move draft.md final.md\n  files request move scan.pdf taxes/2025/",
	})
}

func newCopyCommand(s *submission) *cobra.Command {
	return s.transfer(governor.OpCopy, &cobra.Command{
		Short: "Ask to copy a file, link or directory",
		Long: `Ask to copy a file, link or directory, with its modes, times and extended
attributes. Protected files are never copied.`,
		Example: "  files request copy thesis backups/thesis-may\n  files request copy --keep-both scan.pdf taxes/",
	})
}

// transfer completes the command of an operation that has a destination.
func (s *submission) transfer(kind governor.OpKind, cmd *cobra.Command) *cobra.Command {
	op := governor.Op{Kind: kind}
	cmd.Use = string(kind) + " [--replace | --keep-both] PATH TO"
	cmd.Long += `

TO is the full new path. End it with a slash to put PATH in that directory.
Missing parents are created.`
	cmd.Args = arguments(2, 2)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		op.Path = args[0]
		op.To = args[1]
		return s.submit(cmd.Context(), governor.Plan{Ops: []governor.Op{op}})
	}
	cmd.Flags().BoolVar(&op.Replace, "replace", false, "send a file that is at TO to the trash")
	cmd.Flags().BoolVar(&op.KeepBoth, "keep-both", false, `if TO is taken, number the name, as in "a (2).jpg"`)
	return cmd
}

func newMkdirCommand(s *submission) *cobra.Command {
	return &cobra.Command{
		Use:     "mkdir PATH…",
		Short:   "Ask to make directories, and any parents that are missing",
		Example: "  files request mkdir taxes/2026",
		Args:    arguments(1, -1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			return s.submit(cmd.Context(), planFor(governor.Op{Kind: governor.OpMkdir}, paths))
		},
	}
}

// planFor does op to each of paths.
func planFor(op governor.Op, paths []string) (plan governor.Plan) {
	for _, op.Path = range paths {
		plan.Ops = append(plan.Ops, op)
	}
	return plan
}

func newOverwriteCommand(s *submission) *cobra.Command {
	var from string
	cmd := &cobra.Command{
		Use:   "overwrite PATH [--from FILE]",
		Short: "Ask to give a file new content",
		Long: `Ask to give a file new content, or to create it.

The content is read now, from stdin or --from. The file keeps its mode, owner
and extended attributes.`,
		Example: "  files request overwrite config.yaml --from config.new\n  sort list.txt | files request overwrite list.txt",
		Args:    arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			content, err := s.openInput(cmd.Context(), from, "content", "name a file with --from")
			if err != nil {
				return err
			}
			defer content.Close()
			return s.submit(cmd.Context(), governor.Plan{Ops: []governor.Op{governor.Overwrite(args[0], content)}})
		},
	}
	cmd.Flags().StringVar(&from, "from", stdinName, "read the content from `FILE`; - is stdin")
	return cmd
}

func newPlanCommand(s *submission) *cobra.Command {
	return &cobra.Command{
		Use:   "plan [FILE]",
		Short: "Ask for many operations that run whole or not at all",
		Long: `Ask for many operations that get one decision and run whole or not at all.

The plan is JSON, from FILE or stdin. Each operation sees the result of those
before it, and relative paths start at the working directory.

  {"reason": "tidy up", "ops": [
    {"op": "move", "path": "a.pdf", "to": "docs/"},
    {"op": "delete", "path": "build", "recursive": true},
    {"op": "overwrite", "path": "index.md", "content": "# Index\n"},
    {"op": "copy", "match": {"under": "Camera", "kind": "image"},
     "to": "Photos/{year}/{month}/", "keep_both": true}]}

An operation may have "match" in place of "path", with the keys that files find
has as flags. Its "to" may then hold {year}, {month}, {day}, {name}, {stem},
{ext} and {dir}, the folder below "under".`,
		Example: "  files request plan tidy.json\n  ./make-plan | files request plan",
		Args:    arguments(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			input, err := s.openInput(cmd.Context(), append(args, stdinName)[0], "plan", "name its file")
			if err != nil {
				return err
			}
			defer input.Close()
			plan, err := governor.ParsePlan(input)
			if err != nil {
				return cmp.Or(cmd.Context().Err(), err)
			}
			return s.submit(cmd.Context(), plan)
		},
	}
}

func (a *app) requestScope() governor.Scope {
	return governor.Scope{Org: cmp.Or(a.scope.Org, "local"), Agent: cmp.Or(a.scope.Agent, "cli"), Run: a.scope.Run}
}

func (s *submission) submit(ctx context.Context, plan governor.Plan) (err error) {
	plan.Reason = cmp.Or(s.reason, plan.Reason)
	if plan.Dir, err = workingDir(); err != nil {
		return err
	}
	prompt := s.newPrompter(s.usedStdin)
	agent, err := s.requester(prompt)
	if err != nil {
		return err
	}
	req, err := agent.Request(ctx, plan)
	shown := prompt.Close()
	if err != nil {
		return err
	}
	if shown && !s.json && s.out.IsTerminal() {
		s.out.Headline(req)
		s.out.Outlook(req)
		return nil
	}
	return s.printRequest(req)
}

func (s *submission) requester(prompt *prompter) (requester, error) {
	flagged, err := s.strategy.chosen()
	if err != nil {
		return nil, err
	}
	if remote, err := remoteAgent(); err != nil || remote != nil {
		if err == nil && (flagged != "" || len(s.roots) > 0 || s.scope != governor.Scope{}) {
			s.remark("the server at FILEGOV_URL sets the roots and the scope, and parks what its rules do not allow, so those flags are ignored")
		}
		return remote, err
	}
	opts, err := s.options()
	if err != nil {
		return nil, err
	}
	if s.scope.Agent != "" { // anyone can type any name
		opts.Rules = slices.DeleteFunc(opts.Rules, func(r governor.Rule) bool { return r.Decision == governor.Allow && len(r.Agents) > 0 })
	}
	if err := applyStrategy(&opts, flagged, prompt); err != nil {
		return nil, err
	}
	g, err := s.openWith(opts)
	if err != nil {
		return nil, err
	}
	return g.Agent(s.requestScope()), nil
}
