//go:build hub && linux

package main

import (
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/golang-jwt/jwt/v5"
	"github.com/oauth2-proxy/mockoidc"

	"github.com/filegov/filegov/internal/dev/filetest"
)

var setvalLine = regexp.MustCompile(`(?m)^SELECT pg_catalog.setval.*$`)

func TestABadSetUpIsExplainedAndLosesNothing(t *testing.T) {
	t.Parallel()
	f := fleetOn(newInstance(t, false))
	serve := func(flags ...string) string {
		return output(t, 1, f.command(append([]string{"serve", "--listen", "127.0.0.1:0"}, flags...)...))
	}
	dir := t.TempDir()
	filetest.Write(t, dir, filetest.Tree{"wrong": strings.Repeat("ab", 32), "short": "abcd"})
	f.db.sql("INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, true)")
	newer := f.db.dump()
	has(t, serve(), "schema 999, which is newer")
	if f.db.dump() != newer {
		t.Error("the newer database has changed")
	}
	f.db.sql("DELETE FROM goose_db_version WHERE version_id = 999")
	before := f.db.dump()
	has(t, serve("--key", filepath.Join(dir, "wrong")), "wrong key")
	has(t, serve("--key", filepath.Join(dir, "short")), "not a hub's key")
	has(t, serve("--key", filepath.Join(dir, "new")), "does not exist")
	f.db.crash()
	has(t, serve("--key", filepath.Join(dir, "new")), "cannot reach the database")
	if _, err := os.Stat(filepath.Join(dir, "new")); err == nil {
		t.Error("a key was made")
	}
	f.db.start()
	withoutCounters := func(dump string) string { return setvalLine.ReplaceAllString(dump, "") } // a crash moves them on
	if withoutCounters(f.db.dump()) != withoutCounters(before) {
		t.Error("the database has changed")
	}
	f.call(f.hub(), 200, f.ops, "GET /v1/requests", "")
}

// A misdirected user gets tokens that are meant for another client.
type misdirected struct{ *mockoidc.MockUser }

func (u misdirected) Claims(scopes []string, claims *mockoidc.IDTokenClaims) (jwt.Claims, error) {
	claims.Audience = jwt.ClaimStrings{"another-client"}
	return u.MockUser.Claims(scopes, claims)
}

func TestPeopleSignInThroughAProvider(t *testing.T) {
	t.Parallel()
	provider, err := mockoidc.Run()
	filetest.Check(t, err)
	t.Cleanup(func() { filetest.Check(t, provider.Shutdown()) })
	free, err := net.Listen("tcp", "127.0.0.1:0")
	filetest.Check(t, err)
	address := free.Addr().String()
	filetest.Check(t, free.Close())
	dir := t.TempDir()
	filetest.Write(t, dir, filetest.Tree{"secret": provider.ClientSecret + "\n"})
	flags := []string{
		"--oidc-issuer", provider.Issuer(), "--oidc-client-id", provider.ClientID, "--oidc-secret-file", filepath.Join(dir, "secret"),
		"--oidc-group", "cn=platform=local", "--oidc-group", "sales=other", "--url", "http://" + address,
	}
	f := newFleet(t)
	f.token("machine", "local", "laptop")
	finishes := f.hub(append(flags, "--listen", address)...)
	begins := f.hub(flags...)
	member := func(groups ...string) *mockoidc.MockUser {
		return &mockoidc.MockUser{Subject: "7", Email: "ops@example.com", EmailVerified: true, Groups: groups}
	}
	signIn := func(status int, user mockoidc.User) string {
		provider.QueueUser(user)
		return newBrowser(t).open(status, begins.url+"/sign-in/provider?next=/machines", nil)
	}
	has(t, newBrowser(t).open(401, begins.url, nil), "/sign-in/provider")
	has(t, signIn(200, member("cn=platform", "chess")), "ops@example.com", "laptop")
	has(t, signIn(200, member("sales")), "0 machines")
	has(t, signIn(403, member("chess")), "is in no group")
	has(t, signIn(403, misdirected{member("cn=platform")}), "audience")

	b := newBrowser(t)
	b.http.CheckRedirect = func(r *http.Request, _ []*http.Request) error {
		if strings.HasPrefix(r.URL.String(), finishes.url) {
			r.URL.RawQuery = url.Values{"code": r.URL.Query()["code"], "state": {"another"}}.Encode()
		}
		return nil
	}
	provider.QueueUser(member("cn=platform"))
	has(t, b.open(403, begins.url+"/sign-in/provider", nil), "not begun in this browser")
	has(t, f.db.sql("SELECT count(*) FROM sessions"), "2")
}
