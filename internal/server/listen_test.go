package server

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/internal/server/client"
)

// selfSigned writes a certificate for files.test and 127.0.0.1, with its key, to one file.
func selfSigned(t *testing.T) string {
	public, private, err := ed25519.GenerateKey(nil)
	filetest.Check(t, err)
	template := &x509.Certificate{DNSNames: []string{"files.test"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	cert, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	filetest.Check(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	filetest.Check(t, err)
	path := filepath.Join(t.TempDir(), "both.pem")
	text := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...)
	filetest.Check(t, os.WriteFile(path, text, 0o600))
	return path
}

func TestTLSAnswersToTheCertificatesNames(t *testing.T) {
	cert := selfSigned(t)
	f := newFixture(t, filetest.Tree{"a": "1"}, func(f *fixture) {
		filetest.Check(t, f.listener.Close())
		var err error
		f.listener, err = Listen("127.0.0.1:0", cert, cert)
		filetest.Check(t, err)
	})
	request := func(trusted string) error {
		t.Setenv("SSL_CERT_FILE", trusted)
		c, err := client.NewAgent(f.url, f.agent, client.Source{})
		filetest.Check(t, err)
		_, err = c.Request(t.Context(), governor.Plan{Ops: []governor.Op{governor.Delete("a")}})
		return err
	}
	if e, ok := errors.AsType[*governor.Error](request(selfSigned(t))); !ok || !strings.Contains(e.Hint, "SSL_CERT_FILE") {
		t.Errorf("trusting another certificate: %+v", e)
	}
	filetest.Check(t, request(cert))

	roots := x509.NewCertPool()
	roots.AddCert(f.listener.leaf)
	f.http.Transport = &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, ForceAttemptHTTP2: true, DisableKeepAlives: true}
	f.want(200, f.agent, "POST /v1/requests", `{"ops": [`+deleteA+`]}`, "Host", "files.test:443")
	f.want(403, "", "GET /healthz", "", "Host", "other.test")
}

func TestUnsafeAddressesAreRefused(t *testing.T) {
	for _, c := range [][3]string{
		{":0"}, {"0.0.0.0:0"}, {"[::]:0"}, {"192.0.2.1:0"}, {"7380"}, {""}, {"unix:"}, {"unix:/" + strings.Repeat("x", 200)},
		{"127.0.0.1:0", "cert.pem", ""}, {"127.0.0.1:0", "missing.pem", "missing.pem"},
	} {
		if _, err := Listen(c[0], c[1], c[2]); !errors.Is(err, governor.ErrInvalid) {
			t.Errorf("%q: %v", c, err)
		}
	}
}

func TestOnlyAnAbandonedSocketIsReplaced(t *testing.T) {
	dir := filetest.TempDir(t, "/tmp")
	filetest.Write(t, dir, filetest.Tree{"file": "kept"})
	refused := func(name, says string) {
		t.Helper()
		_, err := Listen("unix:"+dir+name, "", "")
		if e, ok := errors.AsType[*governor.Error](err); !ok || !strings.Contains(e.Message, says) || strings.Contains(e.Hint, "port") {
			t.Errorf("listening on %s: %#v", name, e)
		}
	}
	refused("/file", "not a socket")
	refused("/file/socket", "no directory")
	refused("/missing/socket", "no directory")
	filetest.Equal(t, "the directory", filetest.Read(t, dir), filetest.Tree{"file": "kept"})
	first, err := Listen("unix:"+dir+"/socket", "", "")
	filetest.Check(t, err)
	refused("/socket", "in use")
	first.listener.(*net.UnixListener).SetUnlinkOnClose(false)
	filetest.Check(t, first.Close())
	second, err := Listen(first.URL(), "", "")
	filetest.Check(t, err)
	filetest.Check(t, second.Close())
}
