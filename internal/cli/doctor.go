package cli

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/channels"
	"github.com/filegov/filegov/internal/cli/render"
	"github.com/filegov/filegov/internal/config"
	"github.com/filegov/filegov/internal/feed"
	"github.com/filegov/filegov/internal/inbox"
	"github.com/filegov/filegov/internal/text/escape"
)

func newDoctorCommand(a *app) *cobra.Command {
	var opts governor.DoctorOptions
	cmd := &cobra.Command{
		Use:   "doctor [--repair]",
		Short: "Check the set-up, and say how to mend it",
		Long: `Check the config, roots, key, store, audit log, trash, file permissions and the
agent hosts' settings, and say how to mend each. It exits 1 if a check fails.

--repair keeps a damaged store aside and rebuilds the undo records from the
trash, rolls back damaged requests, writes off what was removed from the trash
by hand, gives back free space in the store, and makes filegov's own files private.`,
		Example: "  files doctor\n  files doctor --repair",
		Args:    arguments(0, 0),
		RunE:    func(cmd *cobra.Command, _ []string) error { return runDoctor(cmd.Context(), a, opts) },
	}
	cmd.Flags().BoolVar(&opts.Repair, "repair", false, "mend what can be mended without losing anything")
	return cmd
}

func runDoctor(ctx context.Context, a *app, opts governor.DoctorOptions) error {
	findings := examineSetup(ctx, a, opts)
	if err := ctx.Err(); err != nil {
		return err
	}
	var outcome error
	purpose := "see what is waiting"
	command := "files approvals"
	if slices.ContainsFunc(findings, func(f governor.Finding) bool { return !f.OK }) {
		outcome = exitFailed
		purpose = "check again"
		command = "files doctor"
	}
	if a.json {
		return cmp.Or(render.JSONList(a.out, findings), outcome)
	}
	a.out.Findings(findings)
	a.out.Next(purpose, command)
	return outcome
}

func examineSetup(ctx context.Context, a *app, opts governor.DoctorOptions) []governor.Finding {
	file, err := configFile()
	if err != nil {
		return []governor.Finding{failedCheck("config", err)}
	}
	findings := []governor.Finding{{Check: "config", OK: true, Message: escape.Line(file)}}
	if _, err := os.Lstat(file); errors.Is(err, fs.ErrNotExist) {
		findings[0].Message += " does not exist yet, so the defaults apply"
	}
	g, err := a.open()
	if err != nil {
		// The store and the trash can be checked without a config. Its roots are unknown, so nothing is said of them.
		findings[0] = failedCheck("config", err)
		if g, err = a.openWith(governor.Options{}); err != nil {
			return findings
		}
		return append(findings, slices.DeleteFunc(g.Doctor(ctx, opts), func(f governor.Finding) bool { return f.Check == "roots" })...)
	}
	return slices.Concat(findings, settingFindings(file, g.Roots()), g.Doctor(ctx, opts), hostFindings(ctx, g.Roots()), channelFindings(ctx, g))
}

// channelFindings are the doctor's checks of chats and webhooks.
func channelFindings(ctx context.Context, g *governor.Governor) []governor.Finding {
	home, homeErr := config.Locate("")
	configured, err := configuredChannels()
	if errors.Join(homeErr, err) != nil {
		return nil // the check of the config says why
	}
	open := inbox.Local(func() (*governor.Governor, error) { return g, nil })
	return channels.Check(ctx, configured, open, feed.Dir(home.ChannelsDir()))
}

func failedCheck(check string, err error) governor.Finding {
	e := explain(err)
	return governor.Finding{Check: check, Message: escape.Line(e.Message), Hint: e.Hint}
}
