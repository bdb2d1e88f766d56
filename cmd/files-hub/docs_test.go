//go:build hub && linux

package main

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/filegov/filegov/internal/dev/filetest"
)

// Only addresses, names and ids differ from what the page has.
func TestTheDocsGetAHubAndTwoMachinesRunning(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../../docs/hub.md")
	filetest.Check(t, err)
	blocks := regexp.MustCompile("(?s)```shell\n(.*?)```").FindAllStringSubmatch(string(page), 3)
	onHub, onMachine, asReviewer := blocks[0][1], blocks[1][1], blocks[2][1]

	db := newDatabase(t)
	dir := t.TempDir()
	writeCertificate(t, dir)
	self, err := os.Executable()
	filetest.Check(t, err)
	filetest.Check(t, os.Symlink(self, filepath.Join(dir, "files-hub")))
	path := strings.Join([]string{dir, filepath.Dir(filetest.Binary(t)), filepath.Dir(db.command("createdb").Path)}, ":")
	shell := func(home, script string, replacements ...string) *exec.Cmd {
		cmd := exec.Command("/bin/bash", "--norc", "-ec", strings.NewReplacer(replacements...).Replace(script))
		cmd.Dir = dir
		cmd.Env = []string{
			"PATH=" + path + ":/usr/bin:/bin", "HOME=" + home, "FILEGOV_HOME=" + filepath.Join(home, "filegov"),
			"BE_FILES_HUB=1", "PGHOST=" + db.dir, "PGUSER=hub", "SSL_CERT_FILE=cert.pem",
		}
		return cmd
	}
	const address = "https://hub.example:7390"
	hub := startDaemon(t, shell(t.TempDir(), onHub, "files-hub serve", "exec files-hub serve", "--listen :7390", "--listen 127.0.0.1:0"))
	has(t, hub.url, "https://127.0.0.1:")
	setUp, serveFlags, _ := strings.Cut(onMachine, "files serve")
	for _, name := range []string{"laptop", "builder"} {
		home := filetest.TempDir(t, "")
		filetest.Write(t, home, filetest.Tree{"shop/old.log": "content"})
		m := &host{t: t, home: home, root: filepath.Join(home, "shop")}
		output(t, 0, shell(home, setUp, address, hub.url, "laptop", name))
		startDaemon(t, shell(home, "exec files serve --listen 127.0.0.1:0"+serveFlags))
		id := string(m.park("old.log").ID)

		list, _, _ := strings.Cut(asReviewer, "files approve ")
		until(t, "the hub lists the request of "+name, func() bool {
			return strings.Contains(output(t, 0, shell(t.TempDir(), list, address, hub.url)), "@"+name)
		})
		output(t, 0, shell(t.TempDir(), asReviewer, address, hub.url, "P-3f9a", id))
		until(t, "the request has been undone", func() bool { return strings.Contains(m.files("status", "--json", id), `"undone"`) })
		m.wantFile("old.log", true)
	}
}

func writeCertificate(t *testing.T, dir string) {
	public, private, err := ed25519.GenerateKey(nil)
	filetest.Check(t, err)
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	cert, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	filetest.Check(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	filetest.Check(t, err)
	filetest.Write(t, dir, filetest.Tree{
		"cert.pem": string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert})),
		"key.pem":  string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})),
	})
}
