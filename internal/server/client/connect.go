package client

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/filegov/filegov/internal/failure"
)

const (
	connectTimeout = 10 * time.Second
	certVar        = "SSL_CERT_FILE"
)

// A Source says where an address and a token came from, for the errors about them.
type Source struct {
	Address, Token string // what to call each
	Advice         string // how to get a good token
}

func variables(tokenVar, role string) Source {
	return Source{
		Address: URLVar, Token: tokenVar,
		Advice: "set " + tokenVar + " to a token that the server's operator made with `files token create --role " + role + "`",
	}
}

// A connection calls one server with one token.
type connection struct {
	address string // as it was given
	base    string
	token   string
	source  Source
	http    *http.Client
}

func connect(address, token string, source Source) (*connection, error) {
	hintAddress := "set " + source.Address + " to https://HOST:PORT, http://127.0.0.1:PORT or unix:PATH"
	dialer := &net.Dialer{Timeout: connectTimeout}
	transport := &http.Transport{DialContext: dialer.DialContext, TLSHandshakeTimeout: connectTimeout, IdleConnTimeout: 30 * time.Second}
	c := &connection{address: address, source: source, base: strings.TrimRight(address, "/"), token: strings.TrimSpace(token), http: &http.Client{
		Transport: transport,
		// The token goes to the address that was checked, and nowhere else.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	socket, isUnix := strings.CutPrefix(address, "unix:")
	switch u, err := url.Parse(address); {
	case isUnix && socket != "":
		c.base = "http://localhost"
		transport.DialContext = func(ctx context.Context, _, _ string) (net.Conn, error) {
			return dialer.DialContext(ctx, "unix", socket)
		}
	case err != nil || u.Host == "" || u.User != nil || u.RawQuery+u.Fragment != "" || u.Scheme != "http" && u.Scheme != "https":
		return nil, failure.Invalid(hintAddress, "%s is not the address of a server", source.Address)
	case u.Scheme == "https":
		transport.Proxy = http.ProxyFromEnvironment
		if transport.TLSClientConfig, err = trust(os.Getenv(certVar)); err != nil {
			return nil, err
		}
	case u.Hostname() != "localhost" && !net.ParseIP(u.Hostname()).IsLoopback():
		return nil, failure.Invalid(hintAddress, "plain http to %s would send the token in the clear", u.Host)
	}
	if c.token == "" || strings.ContainsFunc(c.token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, failure.Invalid(source.Advice, "%s is set, but %s holds no token", source.Address, source.Token)
	}
	return c, nil
}

// trust reads the file itself: crypto/x509 passes over a missing one, and ignores it on macOS.
func trust(certFile string) (*tls.Config, error) {
	if certFile == "" {
		return &tls.Config{}, nil
	}
	const hint = "name a PEM file with the server's certificate, or its issuer's"
	pem, err := os.ReadFile(certFile)
	if err != nil {
		return nil, failure.Invalid(hint, "%s: %v", certVar, err)
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(pem) {
		return nil, failure.Invalid(hint, "%s: %q holds no certificate", certVar, certFile)
	}
	return &tls.Config{RootCAs: roots}, nil
}

func hintFor(err error) string {
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "use a name that the certificate has, and point " + certVar + " at it if it is self-signed"
	}
	return "check that `files serve` is running there; asking again for the same thing is safe"
}
