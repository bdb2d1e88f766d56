//go:build hub && linux

package main

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"flag"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/internal/server/client"
)

var restrictLine = regexp.MustCompile(`(?m)^\\(un)?restrict .*$`)

// TestMain lets the test binary stand in for files-hub, which saves linking it twice.
func TestMain(m *testing.M) {
	if os.Getenv("BE_FILES_HUB") != "" {
		main()
	}
	defer filetest.RemoveBinary()
	// Several tests wait four seconds for a machine that is away, so more can run at once than there are cores.
	_ = flag.Set("test.parallel", "16") // a default, which the command line overrides
	m.Run()
	if common.instance != nil {
		common.instance.remove()
	}
}

func until(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(90 * time.Second); !holds(); time.Sleep(30 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("timed out waiting until " + what)
		}
	}
}

func has(t testing.TB, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Fatalf("want %q in:\n%s", want, text)
		}
	}
}

func parse[Value any](t testing.TB, text string) (v Value) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &v); err != nil {
		t.Fatalf("%v in: %s", err, text)
	}
	return v
}

// output returns all that a command printed, and fails the test unless it exits with status.
func output(t testing.TB, status int, cmd *exec.Cmd) string {
	t.Helper()
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != status {
		t.Fatalf("%q: %v, want exit status %d\n%s", cmd.Args[1:], err, status, out)
	}
	return string(out)
}

// A daemon is a running `files serve` or `files-hub serve`.
type daemon struct {
	cmd          *exec.Cmd
	url, logFile string
}

func startDaemon(t testing.TB, cmd *exec.Cmd) *daemon {
	t.Helper()
	log, err := os.CreateTemp(t.TempDir(), "log")
	filetest.Check(t, err)
	defer log.Close()
	d := &daemon{cmd: cmd, logFile: log.Name()}
	cmd.Stderr = log
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	stdout, err := cmd.StdoutPipe()
	filetest.Check(t, err)
	filetest.Check(t, cmd.Start())
	t.Cleanup(func() {
		d.kill()
		if text := d.log(); t.Failed() {
			t.Logf("%s at %s:\n%s", filepath.Base(cmd.Path), d.url, text[max(0, len(text)-1200):])
		}
	})
	line, err := bufio.NewReader(stdout).ReadString('\n')
	filetest.Check(t, err)
	d.url = strings.TrimSpace(strings.TrimPrefix(line, "listening on "))
	return d
}

func (d *daemon) kill() {
	_ = d.cmd.Process.Kill()
	_ = d.cmd.Wait()
}

func (d *daemon) log() string {
	text, _ := os.ReadFile(d.logFile)
	return string(text)
}

// A fleet is a database, and the hubs and machines that a test starts on it.
type fleet struct {
	t   testing.TB
	db  *postgres
	key string
	ops string // a reviewer's token
}

func newFleet(t testing.TB) *fleet { return fleetOn(newDatabase(t)) }

func fleetOn(db *postgres) *fleet {
	f := &fleet{t: db.t, db: db, key: filepath.Join(db.t.TempDir(), "hub.key")}
	f.ops = f.token("reviewer", "local", "ops")
	return f
}

func (f *fleet) command(args ...string) *exec.Cmd {
	self, err := os.Executable()
	filetest.Check(f.t, err)
	cmd := exec.Command(self, append([]string{"--database", f.db.url, "--key", f.key}, args...)...)
	cmd.Env = []string{"BE_FILES_HUB=1"}
	return cmd
}

func (f *fleet) token(role, org, name string) string {
	return parse[struct{ Token string }](f.t, output(f.t, 0, f.command("token", "create", "--json", "--role", role, "--org", org, "--name", name))).Token
}

func (f *fleet) hub(args ...string) *daemon {
	return startDaemon(f.t, f.command(append([]string{"serve", "--listen", "127.0.0.1:0"}, args...)...))
}

func (f *fleet) reviewer(hub *daemon, token string) *client.Reviewer {
	r, err := client.NewReviewer(hub.url, token, client.Source{})
	filetest.Check(f.t, err)
	return r
}

// await returns a request once the hub shows it with status, and with no queued decision.
func (f *fleet) await(hub *daemon, id governor.ID, status governor.Status) (req governor.Request) {
	f.t.Helper()
	r := f.reviewer(hub, f.ops)
	until(f.t, "the hub shows "+string(id)+" as "+string(status), func() bool {
		req, _ = r.Status(context.Background(), id)
		return req.Status == status && req.Queued == ""
	})
	return req
}

// call makes one HTTP request, given as "METHOD PATH", and fails the test unless it is answered with status.
func (f *fleet) call(hub *daemon, status int, token, route, body string) string {
	f.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	r, err := http.NewRequest(method, hub.url+path, strings.NewReader(body))
	filetest.Check(f.t, err)
	r.Header.Set("Authorization", "Bearer "+token)
	resp, err := http.DefaultClient.Do(r)
	filetest.Check(f.t, err)
	defer resp.Body.Close()
	text, err := io.ReadAll(resp.Body)
	if err != nil || resp.StatusCode != status {
		f.t.Fatalf("%s: %v, %s, want %d\n%s", route, err, resp.Status, status, text)
	}
	return string(text)
}

// remote runs the files command as a reviewer on hub.
func (f *fleet) remote(hub *daemon, status int, args ...string) string {
	f.t.Helper()
	cmd := exec.Command(filetest.Binary(f.t), args...)
	cmd.Env = []string{"HOME=" + f.t.TempDir(), "FILEGOV_URL=" + hub.url, "FILEGOV_REVIEW_TOKEN=" + f.ops}
	return output(f.t, status, cmd)
}

// A host is a real machine: a home, a root, and the files command.
type host struct {
	t                testing.TB
	home, root, auth string
	server           *daemon
}

func (f *fleet) machine(hub *daemon, name string) *host {
	h := &host{t: f.t, home: filetest.TempDir(f.t, ""), root: filetest.TempDir(f.t, ""), auth: f.token("machine", "local", name)}
	h.files("init", h.root)
	has(f.t, h.pipe("\ufeff"+h.auth+"\r\n", "join", hub.url), "as "+name)
	h.serve()
	return h
}

func (h *host) command(args ...string) *exec.Cmd {
	cmd := exec.Command(filetest.Binary(h.t), args...)
	cmd.Dir = h.root
	cmd.Env = []string{"HOME=" + h.home, "FILEGOV_HOME=" + filepath.Join(h.home, "filegov")}
	return cmd
}

func (h *host) serve() { h.server = startDaemon(h.t, h.command("serve", "--listen", "127.0.0.1:0")) }

func (h *host) files(args ...string) string {
	h.t.Helper()
	return output(h.t, 0, h.command(args...))
}

func (h *host) pipe(stdin string, args ...string) string {
	h.t.Helper()
	cmd := h.command(args...)
	cmd.Stdin = strings.NewReader(stdin)
	return output(h.t, 0, cmd)
}

// park makes a file, and asks to delete it.
func (h *host) park(name string, flags ...string) governor.Request {
	h.t.Helper()
	filetest.Write(h.t, h.root, filetest.Tree{name: "content"})
	return parse[governor.Request](h.t, h.files(append([]string{"request", "delete", "--json", name}, flags...)...))
}

func (h *host) wantFile(name string, there bool) {
	h.t.Helper()
	if _, err := os.Lstat(filepath.Join(h.root, name)); (err == nil) != there {
		h.t.Fatalf("%q: %v", name, cmp.Or(err, os.ErrExist))
	}
}
