package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/filegov/filegov/internal/cli/render"
	"github.com/filegov/filegov/internal/config"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/server/tokens"
)

const exampleTokenCreate = "files token create --role reviewer --org acme --name ops"

func newTokenCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "token",
		Short:   "Create, list and revoke the tokens of `files serve`",
		Example: "  " + exampleTokenCreate + "\n  files token list\n  files token revoke ops",
	}
	cmd.AddCommand(newTokenCreateCommand(a), &cobra.Command{
		Use:     "list",
		Short:   "List the tokens, without their secrets",
		Example: "  files token list\n  files token list --org acme --json",
		Args:    arguments(0, 0),
		RunE:    func(*cobra.Command, []string) error { return runTokenList(a) },
	}, &cobra.Command{
		Use:     "revoke TOKEN…",
		Short:   "Revoke tokens, each given by its id, name or secret",
		Long:    "Revoke tokens, each given by its id, name or secret. A running server refuses\nthem from then on. Requests that they parked stay pending.",
		Example: "  files token revoke T-5c1e0a7b93d2\n  files token revoke ops",
		Args:    arguments(1, -1),
		PreRunE: rejectEmptyFlags,
		RunE: func(cmd *cobra.Command, names []string) error {
			return tryEach(cmd.Context(), a, names, func(name string) error { return runTokenRevoke(cmd.Context(), a, name) })
		},
	})
	return cmd
}

func newTokenCreateCommand(a *app) *cobra.Command {
	var role, name string
	var readTools bool
	cmd := &cobra.Command{
		Use:   "create --role agent|reviewer --org ORG --name NAME",
		Short: "Create a token, and print it once",
		Long: `Create a token, and print it once. Only its hash is kept.

An agent's token makes requests under that org and name, and sees only those.
A reviewer's token decides and undoes all requests of its org.`,
		Example: "  files token create --role agent --org acme --name claude\n  " + exampleTokenCreate,
		Args:    arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			return runTokenCreate(cmd.Context(), a, tokens.Role(role), name, readTools)
		},
	}
	cmd.Flags().StringVar(&role, "role", "", "`ROLE` of the token: agent or reviewer")
	cmd.Flags().StringVar(&name, "name", "", "`NAME` of the agent or the person, for rules and the audit log")
	cmd.Flags().BoolVar(&readTools, "read-tools", false, "let the agent list, search and read the files that are not protected")
	return cmd
}

func tokenFile() (*tokens.File, error) {
	home, err := config.Locate("")
	return tokens.In(home.StateDir), err
}

func runTokenCreate(ctx context.Context, a *app, role tokens.Role, name string, readTools bool) error {
	if readTools && role == tokens.Reviewer {
		return failure.Invalid("leave out --read-tools", "only an agent's token can have the read tools")
	}
	if a.scope.Agent != "" || a.scope.Run != "" {
		return failure.Invalid("name the agent with --name; a token's id is its run", "a token takes no --agent or --run")
	} else if role == "" || a.scope.Org == "" || name == "" {
		return failure.Invalid("for example: "+exampleTokenCreate+"; what is requested on this machine is in the org local", "a token needs --role, --org and --name")
	}
	file, err := tokenFile()
	if err != nil {
		return err
	}
	var id tokens.Identity
	var secret string
	if readTools && role == tokens.Agent {
		id, secret, err = file.CreateReader(ctx, a.scope.Org, name)
	} else {
		id, secret, err = file.Create(ctx, role, a.scope.Org, name)
	}
	if err != nil {
		return err
	}
	if a.json {
		return a.out.JSON(struct {
			tokens.Identity
			Token string `json:"token"`
		}{id, secret})
	}
	a.out.Linef("%s", secret)
	a.remark("this is the %s token of %s in %s, and it is not shown again", id.Role, id.Name, id.Org)
	a.remark("to revoke it: files token revoke %s", id.ID)
	return nil
}

func runTokenList(a *app) error {
	file, err := tokenFile()
	if err != nil {
		return err
	}
	all, err := file.List()
	if err != nil {
		return err
	}
	var ids []tokens.Identity
	var rows [][]render.Cell
	for _, id := range all {
		if a.scope.Org == "" || a.scope.Org == id.Org {
			ids = append(ids, id)
			rows = append(rows, []render.Cell{{Text: id.ID}, {Text: roleOf(id)}, {Text: id.Org}, {Text: id.Name}, {Text: a.out.Time(id.CreatedAt)}})
		}
	}
	switch {
	case a.json:
		return render.JSONList(a.out, ids)
	case len(ids) == 0:
		a.remark("there are no tokens")
		a.suggest("make one", exampleTokenCreate)
	default:
		a.out.Table([]string{"ID", "ROLE", "ORG", "NAME", "CREATED"}, rows)
	}
	return nil
}

func roleOf(id tokens.Identity) string {
	if id.ReadTools {
		return string(id.Role) + "+read"
	}
	return string(id.Role)
}

func runTokenRevoke(ctx context.Context, a *app, which string) error {
	file, err := tokenFile()
	if err != nil {
		return err
	}
	id, err := file.Revoke(ctx, a.scope.Org, which)
	if err != nil {
		return err
	}
	if a.json {
		return a.out.JSON(id)
	}
	a.out.Linef("revoked %s, the %s token of %s in %s", id.ID, id.Role, id.Name, id.Org)
	return nil
}
