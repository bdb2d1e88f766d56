package cli

import (
	"context"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/filegov/filegov/internal/cli/render"
	"github.com/filegov/filegov/internal/config"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/hub/machine"
	"github.com/filegov/filegov/internal/text/escape"
)

func newJoinCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "join URL < TOKEN-FILE",
		Short: "Send this machine's requests to a hub, and take its decisions",
		Long: `Send this machine's requests to a hub, and take its decisions.

It reads a machine's token, which "files-hub token create" made, from stdin.
While "files serve" runs, the hub gets the requests and the audit records of
that token's org, and can approve, deny and undo them. The files, the rules and
the trash stay here, and everything still works while the hub is down.`,
		Example: "  files join https://hub.example:7390 < laptop.token",
		Args:    arguments(1, 1),
		RunE:    func(cmd *cobra.Command, args []string) error { return runJoin(cmd.Context(), a, args[0]) },
	}
}

func runJoin(ctx context.Context, a *app, url string) error {
	const maxToken = 4 << 10
	const hint = "save the machine's token alone in a file, and run: files join URL < FILE"
	if a.scope.Org != "" {
		return failure.Invalid("leave out --org", "the token says which org's requests are sent")
	}
	if render.Terminal(a.stdin) != nil {
		return failure.Invalid(hint, "the token is read from stdin, which is a terminal")
	}
	text, err := io.ReadAll(io.LimitReader(a.stdin, maxToken))
	token, ok := config.CleanSecret(string(text))
	if err != nil || !ok {
		return failure.Invalid(hint, "stdin does not hold one token")
	}
	home, err := config.Locate("")
	if err != nil {
		return err
	}
	url = strings.TrimRight(url, "/")
	before, err := machine.Load(home)
	if err != nil {
		return err
	}
	if before.URL != "" && before.URL != url {
		return failure.Invalid("run `files leave` first", "this machine has already joined %s", before.URL)
	}
	joined, err := machine.Join(ctx, home, url, token)
	if err != nil {
		return err
	}
	if before.URL != "" && (before.Name != joined.Name || before.Org != joined.Org) {
		a.remark("this machine was %s in %s, and the hub may go on listing its requests under that name; if this is another machine's token, join again with this one's own", escape.Line(before.Name), escape.Line(before.Org))
	}
	joined.Token = ""
	if a.json {
		return a.out.JSON(joined)
	}
	a.out.Linef("joined %s as %s; the hub gets the requests of the org %s", escape.Line(url), escape.Line(joined.Name), escape.Line(joined.Org))
	if joined.Org != "local" {
		a.out.Linef("requests that name no org are in local, and stay here")
	}
	a.out.Next("keep in touch with it", "files serve")
	return nil
}
