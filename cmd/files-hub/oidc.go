package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/filegov/filegov/internal/config"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/hub/signon"
)

type oidcFlags struct {
	issuer, clientID, secretFile, url string
	groups, scopes                    []string
}

func (f *oidcFlags) declare(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.issuer, "oidc-issuer", "", "let people sign in through the OpenID Connect provider at `URL`")
	flags.StringVar(&f.clientID, "oidc-client-id", "", "the hub's `ID` at the provider")
	flags.StringVar(&f.secretFile, "oidc-secret-file", "", "the hub's client secret is in `FILE`")
	flags.StringArrayVar(&f.groups, "oidc-group", nil, "let a group's members review an org: `GROUP=ORG` (repeatable)")
	flags.StringSliceVar(&f.scopes, "oidc-scopes", []string{"email", "groups"}, "ask the provider for `SCOPES` besides openid")
	flags.StringVar(&f.url, "url", "", "the hub's `URL` as browsers reach it; the provider sends them back to URL/sign-in/callback")
}

// provider returns nil if none is asked for.
func (f *oidcFlags) provider() (*signon.Provider, error) {
	if f.issuer+f.clientID+f.secretFile == "" && len(f.groups) == 0 {
		return nil, nil
	}
	if f.issuer == "" || f.clientID == "" || f.secretFile == "" || f.url == "" || len(f.groups) == 0 {
		return nil, failure.Invalid("give --oidc-issuer, --oidc-client-id, --oidc-secret-file, --oidc-group and --url", "signing in through a provider needs more flags")
	}
	for _, address := range []string{f.issuer, f.url} {
		if _, err := config.ParseEndpoint(address); err != nil {
			return nil, failure.Invalid("give https://HOST to --oidc-issuer and --url", "%q: %v", address, err)
		}
	}
	secret, err := config.ReadSecret(f.secretFile)
	if err != nil {
		return nil, err
	}
	orgs := map[string][]string{}
	for _, pair := range f.groups {
		at := strings.LastIndex(pair, "=") // a directory's group names have equals signs of their own
		if at <= 0 || at == len(pair)-1 {
			return nil, failure.Invalid("give GROUP=ORG, such as --oidc-group platform=acme", "%q does not name a group and an org", pair)
		}
		orgs[pair[:at]] = append(orgs[pair[:at]], pair[at+1:])
	}
	return &signon.Provider{Config: signon.Config{Issuer: f.issuer, ClientID: f.clientID, ClientSecret: secret, URL: f.url, Scopes: f.scopes, Orgs: orgs}}, nil
}
