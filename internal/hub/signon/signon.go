// Package signon signs people in to a hub through OpenID Connect, and maps their groups to orgs.
//
// It keeps nothing. A sign-in that is under way lives in an encrypted cookie,
// so it can start on one copy of the hub and finish on another.
package signon

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/disk/codec"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/hub/store"
	"github.com/filegov/filegov/internal/server/web"
	"github.com/filegov/filegov/internal/text/escape"
)

const (
	cookieName      = "filegov_sign_on"
	attemptLifetime = 10 * time.Minute
	providerTimeout = 15 * time.Second
)

// Config names a provider, and who may sign in.
type Config struct {
	Issuer, ClientID, ClientSecret string
	// URL is the hub's, as browsers reach it.
	URL string
	// Scopes are asked for besides openid.
	Scopes []string
	// Orgs maps a group to the orgs that its members review.
	Orgs map[string][]string
	Key  store.Key
}

// A Provider is a web.SignOn.
type Provider struct{ Config }

// discover asks the provider anew for each sign-in, so that the hub starts, and tokens work, while it is down.
func (p Provider) discover(ctx context.Context) (*oidc.Provider, *oauth2.Config, error) {
	provider, err := oidc.NewProvider(ctx, p.Issuer)
	if err != nil {
		return nil, nil, failure.New(governor.CodeBusy, "Try again, or sign in with a token.", "the sign-in provider cannot be used: %v", err)
	}
	return provider, &oauth2.Config{
		ClientID: p.ClientID, ClientSecret: p.ClientSecret, Endpoint: provider.Endpoint(),
		RedirectURL: strings.TrimRight(p.URL, "/") + web.SignOnCallback, Scopes: append([]string{oidc.ScopeOpenID}, p.Scopes...),
	}, nil
}

// Check fails unless the provider answers as one.
func (p Provider) Check(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, providerTimeout)
	defer cancel()
	_, _, err := p.discover(ctx)
	return err
}

// An attempt is one browser's sign-in.
type attempt struct {
	State, Nonce, Verifier, Next string
	Expires                      time.Time
}

func (p Provider) cookie(value string, maxAge int) *http.Cookie {
	return &http.Cookie{
		Name: cookieName, Value: value, Path: web.SignOnCallback, MaxAge: maxAge,
		HttpOnly: true, Secure: strings.HasPrefix(p.URL, "https:"),
		SameSite: http.SameSiteLaxMode, // since the provider's page leads back here
	}
}

// Begin sends the browser to the provider.
func (p Provider) Begin(w http.ResponseWriter, r *http.Request, next string) error {
	ctx, cancel := context.WithTimeout(r.Context(), providerTimeout)
	defer cancel()
	_, client, err := p.discover(ctx)
	if err != nil {
		return err
	}
	a := attempt{State: rand.Text(), Nonce: rand.Text(), Verifier: oauth2.GenerateVerifier(), Next: next, Expires: time.Now().Add(attemptLifetime)}
	sealed := p.Key.Seal(cookieName, codec.Encode(a))
	http.SetCookie(w, p.cookie(base64.RawURLEncoding.EncodeToString(sealed), int(attemptLifetime.Seconds())))
	http.Redirect(w, r, client.AuthCodeURL(a.State, oidc.Nonce(a.Nonce), oauth2.S256ChallengeOption(a.Verifier)), http.StatusSeeOther)
	return nil
}

// attemptOf returns the sign-in that this browser began, if r is the provider's answer to it.
func (p Provider) attemptOf(r *http.Request) (attempt, bool) {
	var a attempt
	cookie, err := r.Cookie(cookieName)
	if err != nil {
		return a, false
	}
	sealed, _ := base64.RawURLEncoding.DecodeString(cookie.Value) // what is cut short does not open
	plain, err := p.Key.Open(cookieName, sealed)
	if err != nil || codec.Decode(plain, &a) != nil {
		return a, false
	}
	return a, a.State == r.URL.Query().Get("state") && time.Now().Before(a.Expires)
}

// Finish checks the provider's answer, and says who has signed in and where they were going.
func (p Provider) Finish(w http.ResponseWriter, r *http.Request) (who governor.Principal, next string, err error) {
	a, ok := p.attemptOf(r)
	if !ok {
		return who, "", refuse("this sign-in was not begun in this browser, or took too long")
	}
	http.SetCookie(w, p.cookie("", -1))
	if why := r.URL.Query().Get("error"); why != "" {
		return who, "", refuse("the provider did not sign you in: %.100s", why)
	}
	ctx, cancel := context.WithTimeout(r.Context(), providerTimeout)
	defer cancel()
	provider, client, err := p.discover(ctx)
	if err != nil {
		return who, "", err
	}
	granted, err := client.Exchange(ctx, r.URL.Query().Get("code"), oauth2.VerifierOption(a.Verifier))
	if err != nil { // whose text may repeat the client's secret
		return who, "", refuse("the provider did not accept the code, or the hub's client id and secret")
	}
	raw, _ := granted.Extra("id_token").(string)
	token, err := provider.VerifierContext(ctx, &oidc.Config{ClientID: p.ClientID}).Verify(ctx, raw)
	if err != nil {
		return who, "", refuse("the provider's token is not valid here: %v", err)
	}
	if token.Nonce != a.Nonce {
		return who, "", refuse("the provider's token is for another sign-in")
	}
	who, err = p.principal(token)
	return who, a.Next, err
}

func (p Provider) principal(token *oidc.IDToken) (governor.Principal, error) {
	var claims struct {
		Email    string   `json:"email"`
		Verified *bool    `json:"email_verified"`
		Groups   []string `json:"groups"`
	}
	if err := token.Claims(&claims); err != nil {
		return governor.Principal{}, refuse("cannot read the provider's token: %v", err)
	}
	if claims.Verified != nil && !*claims.Verified { // anyone could have typed it, and it goes into the audit log
		claims.Email = ""
	}
	who := governor.Principal{Name: escape.Line(cmp.Or(claims.Email, token.Subject))}
	for _, group := range claims.Groups {
		who.Orgs = append(who.Orgs, p.Orgs[group]...)
	}
	slices.Sort(who.Orgs)
	who.Orgs = slices.Compact(who.Orgs)
	if len(who.Orgs) == 0 {
		return governor.Principal{}, refuse("%s is in no group that reviews on this hub", who.Name)
	}
	return who, nil
}

func refuse(format string, args ...any) error {
	return failure.New(governor.CodeForbidden, "Start again, or ask whoever runs the hub.", format, args...)
}
