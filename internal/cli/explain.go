package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/cli/render"
	"github.com/filegov/filegov/internal/text/escape"
)

func newExplainCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "explain COMMAND",
		Short: "Show what the hook would make of a shell command, and why",
		Long: `Show what the hook would make of a shell command, and why.

COMMAND is one quoted argument, judged as if run in the current directory. It is
not run, and nothing is parked. Rules that name an agent count only with --agent.
The verdict is pass, snapshot, park, grant or refuse; the exit status is 0 for all.`,
		Example:           "  files explain 'rm -r build && make'\n  files explain --agent claude --json 'git reset --hard'",
		Args:              arguments(1, 1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, args []string) error { return runExplain(cmd.Context(), a, args[0]) },
	}
}

func runExplain(ctx context.Context, a *app, command string) error {
	dir, err := workingDir()
	if err != nil {
		return err
	}
	j, err := a.hook().Explain(ctx, cmp.Or(a.scope.Agent, "cli"), dir, command)
	if err != nil {
		return err
	}
	if a.json {
		return a.out.JSON(j)
	}
	style := render.Yellow
	switch j.Verdict {
	case governor.VerdictPass, governor.VerdictSnapshot:
		style = render.Green
	case governor.VerdictRefuse:
		style = render.Red
	}
	a.out.Linef("%s: %s", a.out.Paint(style, string(j.Verdict)), escape.Text(j.Reason))
	for _, path := range j.AtRisk {
		a.out.Linef("  at risk: %s", escape.Line(path))
	}
	if j.Refusal != nil && j.Refusal.Hint != "" {
		a.out.Linef("%s %s", a.out.Paint(render.Faint, "hint:"), escape.Line(j.Refusal.Hint))
	}
	return nil
}
