package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/hub/store"
	"github.com/filegov/filegov/internal/server/tokens"
)

type tokenFlags struct {
	*shared
	role, org, name string
}

func newTokenCommand(common *shared) *cobra.Command {
	f := &tokenFlags{shared: common}
	withStore := func(run func(context.Context, *store.Store, []string) error) func(*cobra.Command, []string) error {
		return func(cmd *cobra.Command, args []string) error {
			s, err := f.open(cmd.Context())
			if err != nil {
				return err
			}
			defer s.Close()
			return run(cmd.Context(), s, args)
		}
	}
	create := &cobra.Command{
		Use:   "create --role machine|reviewer --org ORG --name NAME",
		Short: "Create a token, and print it once",
		Long: `Create a token, and print it once. Only its hash is kept.

A machine's token is for "files join". That machine then sends the requests of
ORG; requests that name no org are in "local". A reviewer's token decides and
undoes all requests of its org.`,
		Args: cobra.NoArgs,
		RunE: withStore(f.create),
	}
	create.Flags().StringVar(&f.role, "role", "", "`ROLE` of the token: machine or reviewer")
	create.Flags().StringVar(&f.name, "name", "", "`NAME` of the machine or the person")
	cmd := &cobra.Command{
		Use:   "token",
		Short: "Create, list and revoke the tokens of machines and reviewers",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return failure.Invalid("see `files-hub token --help`", "token needs one of: create, list, revoke")
		},
	}
	cmd.PersistentFlags().StringVar(&f.org, "org", "", "the token's `ORG`")
	cmd.AddCommand(create,
		&cobra.Command{Use: "list", Short: "List the tokens, without their secrets", Args: cobra.NoArgs, RunE: withStore(f.list)},
		&cobra.Command{Use: "revoke TOKEN…", Short: "Revoke tokens, each given by its id, name or secret", Args: cobra.MinimumNArgs(1), RunE: withStore(f.revoke)},
	)
	return cmd
}

func (f *tokenFlags) create(ctx context.Context, s *store.Store, _ []string) error {
	who, secret, err := s.CreateToken(ctx, tokens.Role(f.role), f.org, f.name)
	if err != nil {
		return err
	}
	if f.json {
		return printJSON(struct {
			tokens.Identity
			Token string `json:"token"`
		}{who, secret})
	}
	_, err = fmt.Fprintln(os.Stdout, secret)
	fmt.Fprintf(os.Stderr, "this is the %s token of %s in %s, and it is not shown again; its id is %s\n", who.Role, who.Name, who.Org, who.ID)
	return err
}

func (f *tokenFlags) list(ctx context.Context, s *store.Store, _ []string) error {
	all, err := s.Tokens(ctx)
	if err != nil {
		return err
	}
	all = slices.DeleteFunc(all, func(who tokens.Identity) bool { return f.org != "" && who.Org != f.org })
	if f.json {
		return printJSON(all)
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ID\tROLE\tORG\tNAME\tCREATED")
	for _, who := range all {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", who.ID, who.Role, who.Org, who.Name, who.CreatedAt.Format(time.RFC3339))
	}
	return table.Flush()
}

func (f *tokenFlags) revoke(ctx context.Context, s *store.Store, names []string) error {
	for _, name := range names {
		who, err := s.Revoke(ctx, f.org, name)
		if err != nil {
			return err
		}
		if f.json {
			err = printJSON(who)
		} else {
			_, err = fmt.Fprintf(os.Stdout, "revoked %s, the %s token of %s in %s\n", who.ID, who.Role, who.Name, who.Org)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
