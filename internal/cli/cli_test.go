package cli

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/filegov/filegov/internal/dev/filetest"
)

func TestMain(m *testing.M) {
	testscript.Main(tidyAfter{m}, map[string]func(){"files": func() { os.Exit(Main()) }})
}

type tidyAfter struct{ m *testing.M }

func (t tidyAfter) Run() int {
	defer filetest.RemoveBinary()
	return t.m.Run()
}

// TestScripts runs the transcripts. Each starts in $WORK, with a home and a filegov home beside it.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/script",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			place := filetest.NewPlace(t, nil)
			env.Setenv("HOME", place.UserHome)
			env.Setenv("FILEGOV_HOME", place.Home)
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": scriptExits, "capture": scriptCapture, "unescape": scriptUnescape, "write": scriptWrite, "jsonlines": scriptJSONLines,
		},
	})
}

// exits STATUS PROGRAM ARG… runs a program that must end with that status.
func scriptExits(ts *testscript.TestScript, _ bool, args []string) {
	status := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

// capture NAME REGEXP sets a variable to the last group of the first match in stdout.
func scriptCapture(ts *testscript.TestScript, _ bool, args []string) {
	match := regexp.MustCompile(args[1]).FindStringSubmatch(ts.ReadFile("stdout"))
	if match == nil {
		ts.Fatalf("no match for %s in stdout", args[1])
	}
	ts.Setenv(args[0], match[len(match)-1])
}

func unescaped(ts *testscript.TestScript, s string) string {
	s, err := strconv.Unquote(`"` + strings.ReplaceAll(s, `"`, `\"`) + `"`)
	ts.Check(err)
	return s
}

// unescape NAME TEXT sets a variable to text with Go's escapes in it.
func scriptUnescape(ts *testscript.TestScript, _ bool, args []string) {
	ts.Setenv(args[0], unescaped(ts, args[1]))
}

// write FILE TEXT writes text with Go's escapes in it, and makes the file's directory.
func scriptWrite(ts *testscript.TestScript, _ bool, args []string) {
	path := ts.MkAbs(args[0])
	ts.Check(os.MkdirAll(filepath.Dir(path), 0o755))
	ts.Check(os.WriteFile(path, []byte(unescaped(ts, args[1])), 0o644))
}

// jsonlines FILE COUNT checks that a file, or stdout or stderr, is so many lines of one JSON value each.
func scriptJSONLines(ts *testscript.TestScript, _ bool, args []string) {
	count := 0
	for line := range strings.Lines(ts.ReadFile(args[0])) {
		count++
		if !json.Valid([]byte(line)) {
			ts.Fatalf("not JSON: %s", line)
		}
	}
	if strconv.Itoa(count) != args[1] {
		ts.Fatalf("%d lines, want %s", count, args[1])
	}
}

// A site is a place whose root is saved, to run the command in as a process.
type site struct {
	filetest.Place
	t *testing.T
}

func newSite(t *testing.T, tree filetest.Tree, settings string) site {
	t.Helper()
	s := site{filetest.NewPlace(t, tree), t}
	filetest.Check(t, os.Mkdir(s.Home, 0o700))
	s.configure(settings)
	return s
}

func (s site) configure(settings string) {
	filetest.Check(s.t, os.WriteFile(filepath.Join(s.Home, "config.toml"), []byte("roots = ["+strconv.Quote(s.Root)+"]\n"+settings), 0o600))
}

// command finds files on the PATH that testscript.Main has set up.
func (s site) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(s.t.Context(), "files", args...)
	cmd.Dir, cmd.Env = s.Root, append(s.Env(), "GORACE=atexit_sleep_ms=0")
	return cmd
}

// output runs a command that must succeed, and returns its stdout.
func (s site) output(stdin io.Reader, args ...string) string {
	s.t.Helper()
	var stderr strings.Builder
	cmd := s.command(args...)
	cmd.Stdin, cmd.Stderr = stdin, &stderr
	out, err := cmd.Output()
	if err != nil {
		s.t.Fatalf("files %q: %v\n%s%s", args, err, out, &stderr)
	}
	return string(out)
}

// statuses returns the status of each request, oldest first, with spaces between.
func (s site) statuses() string {
	s.t.Helper()
	var all []string
	for line := range strings.Lines(s.output(nil, "approvals", "--all")) {
		all = append(all, strings.Split(line, "\t")[1])
	}
	return strings.Join(all, " ")
}

func (s site) wantStatuses(want string) {
	s.t.Helper()
	if got := s.statuses(); got != want {
		s.t.Fatalf("the requests are %q, want %q", got, want)
	}
}
