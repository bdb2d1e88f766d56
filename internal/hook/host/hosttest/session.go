//go:build hosts

// Package hosttest drives the real agent hosts, offline, against a mock model
// that makes the tool calls a test scripts.
//
//	hosttest.Isolate(t, func(t *testing.T) {
//		s := hosttest.New(t, "claude")
//		// Fill s.Project, and connect it.
//		results := s.Run(
//			hosttest.Shell("git reset --hard"),
//			hosttest.Do(func(results []string) { /* approve the id in results[0] */ }),
//			hosttest.Shell("git reset --hard"),
//		)
//	})
//
// It needs Linux, unshare, ip, node, and `npm ci` to have been run in .ci/npm.
package hosttest

import (
	"cmp"
	"context"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

const runTimeout = 3 * time.Minute

// A Session is one host with a project and a home directory of its own.
type Session struct {
	Project string   // empty at first
	Dir     string   // where the host starts, if not in Project
	Args    []string // added to its command line
	// Terminal starts Claude Code as a person would, in a pseudo-terminal.
	Terminal bool
	Home     string   // the host writes its state here
	Env      []string // NAME=value, added to the few variables that the host needs
	Prefix   []string // a command to start the host under, such as files run --

	t       *testing.T
	driver  driver
	screen  *screen
	request []byte
}

// Names returns the hosts that can be driven.
func Names() []string { return []string{"claude", "codex", "gemini", "copilot", "opencode"} }

// New prepares the host with the given name. Call it inside [Isolate].
func New(t *testing.T, name string) *Session {
	t.Helper()
	requireOffline(t)
	d, ok := map[string]driver{"claude": claude{}, "codex": codex{}, "gemini": gemini{}, "copilot": copilot{}, "opencode": opencode{}}[name]
	if !ok {
		t.Fatalf("no driver for host %q", name)
	}
	// Not t.TempDir: Codex objects to a home under /tmp.
	dir, err := os.MkdirTemp("/var/tmp", "hosttest")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	s := &Session{Project: filepath.Join(dir, "project"), Home: filepath.Join(dir, "home"), t: t, driver: d}
	for _, dir := range []string{s.Project, s.Home} {
		if err := os.Mkdir(dir, 0o755); err != nil {
			t.Fatal(err)
		}
	}
	return s
}

// Run starts the host, has the model take the steps in order, and waits for the
// host to exit. It returns the text that the model got back for each step other
// than a [Do]. Each Run is a new session of the host.
func (s *Session) Run(steps ...Step) []string {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), runTimeout)
	model := newModel(s.driver, ctx.Done())
	server := httptest.NewServer(model)
	defer server.Close()
	defer cancel()

	output := &screen{}
	s.screen = output
	cmd := s.command(ctx, server.URL)
	if err := output.start(cmd, s.Terminal); err != nil {
		s.t.Fatal(err)
	}
	var exit error
	exited := make(chan struct{})
	go func() { exit = cmd.Wait(); close(exited) }()
	defer func() { cancel(); <-exited }()

	var results []string
	await := func() turn {
		select {
		case turn := <-model.turns:
			s.request = turn.request
			return turn
		case <-exited:
			s.t.Fatalf("the host exited early (%v) after results %q:\n%s", exit, results, output)
			return turn{}
		}
	}
	current := await()
	for _, step := range steps {
		calls := step(s, results)
		for _, call := range calls {
			current.answer <- &call
			current = await()
		}
		if len(calls) > 0 {
			results = append(results, current.result)
		}
	}
	current.answer <- nil
	if s.Terminal { // it would wait for the next prompt
		return results
	}
	for {
		select {
		case extra := <-model.turns:
			extra.answer <- nil
		case <-exited:
			if exit != nil {
				s.t.Fatalf("the host failed (%v) after results %q:\n%s", exit, results, output)
			}
			return results
		}
	}
}

// LastRequest returns all that the model was last sent, as JSON.
func (s *Session) LastRequest() string { return string(s.request) }

func (s *Session) command(ctx context.Context, modelURL string) *exec.Cmd {
	node, err := exec.LookPath("node")
	if err != nil {
		s.t.Fatal(err)
	}
	argv, env := s.driver.launch(s, modelURL)
	argv = slices.Concat(s.Prefix, argv, s.Args)
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir = cmp.Or(s.Dir, s.Project)
	cmd.Env = slices.Concat([]string{"HOME=" + s.Home, "PATH=" + filepath.Dir(node) + ":/usr/bin:/bin"}, env, s.Env)
	// An interrupt lets a launcher script stop the host that it started.
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.WaitDelay = 5 * time.Second
	return cmd
}

// writeHome writes a file of the host's own settings.
func (s *Session) writeHome(name, content string) {
	path := filepath.Join(s.Home, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		s.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		s.t.Fatal(err)
	}
}

// Installed returns the file under .ci/npm/node_modules that matches a glob.
func Installed(t *testing.T, pattern string) string {
	t.Helper()
	dir, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		matches, _ := filepath.Glob(filepath.Join(dir, ".ci/npm/node_modules", pattern))
		if len(matches) > 0 {
			return matches[0]
		}
	}
	t.Fatalf("%s is not installed; run npm ci in .ci/npm", strings.TrimPrefix(pattern, ".bin/"))
	return ""
}
