//go:build replay

package replay

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/filegov/filegov/internal/dev/filetest"
)

const session = "a-days-work"

// A project is a git repository with work in progress, and a user's home beside it.
type project struct {
	filetest.Place
	counts
	t   *testing.T
	env []string
}

// newProject unpacks an archive of testdata, and returns its day.
func newProject(t *testing.T, name string) (*project, string) {
	archive, err := txtar.ParseFile(filepath.Join("testdata", name+".txtar"))
	filetest.Check(t, err)
	committed, uncommitted := filetest.Tree{}, filetest.Tree{}
	for _, file := range archive.Files {
		content := string(file.Data)
		if strings.HasPrefix(content, "-> ") {
			content = strings.TrimSpace(content)
		}
		if name, ok := strings.CutPrefix(file.Name, "uncommitted/"); ok {
			uncommitted[name] = content
		} else {
			committed[file.Name] = content
		}
	}
	p := &project{Place: filetest.NewPlace(t, committed), t: t}
	p.env = append(p.Env(), toolEnv(t, p.Place)...)
	filetest.Check(t, p.shell("chmod +x scripts/*.sh && git init -q -b main && git add -A && git commit -qm Start"))
	filetest.Write(t, p.Root, uncommitted)
	filetest.Check(t, os.Chmod(filepath.Join(p.Root, ".env"), 0o600))
	return p, string(archive.Comment)
}

// toolEnv keeps the tools off the network and out of the real home, but for Go's build cache.
func toolEnv(t *testing.T, place filetest.Place) []string {
	goEnv, err := exec.CommandContext(t.Context(), "go", "env", "GOCACHE", "GOFLAGS", "CGO_ENABLED").Output()
	filetest.Check(t, err)
	values := strings.Split(string(goEnv), "\n")
	npmPrograms, err := filepath.Abs("../../../.ci/npm/node_modules/.bin")
	filetest.Check(t, err)
	filetest.Write(t, place.UserHome, filetest.Tree{
		".gitconfig":                "[user]\nname = test\nemail = test@example.com\n[maintenance]\nauto = false\n",
		".config/go/telemetry/mode": "off",
		".npmrc":                    "update-notifier=false\noffline=true\n",
	})
	filetest.Write(t, place.Dir, filetest.Tree{"tmp/": ""})
	return []string{
		"PATH=" + npmPrograms + ":" + os.Getenv("PATH"), "TMPDIR=" + place.Dir + "/tmp", "SHELL=/bin/bash", "LC_ALL=C", "GIT_CONFIG_NOSYSTEM=1",
		"GOCACHE=" + values[0], "GOFLAGS=" + values[1], "CGO_ENABLED=" + values[2], "GOPROXY=off", "GOTOOLCHAIN=local",
		"CLAUDE_PROJECT_DIR=" + place.Root,
	}
}

func (p *project) start(stdin []byte, program string, args ...string) (stdout string, err error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(p.t.Context(), program, args...)
	cmd.Dir = p.Root
	cmd.Env = p.env
	cmd.Stderr = &stderr
	if stdin != nil {
		cmd.Stdin = bytes.NewReader(stdin)
	}
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%q: %w\n%s%s", args, err, out, &stderr)
	}
	return string(out), err
}

// shell runs a command of the day, which names only its own project.
func (p *project) shell(command string) error {
	_, err := p.start(nil, "bash", "-c", command)
	return err
}

func (p *project) files(args ...string) string {
	p.t.Helper()
	out, err := p.start(nil, filetest.Binary(p.t), args...)
	filetest.Check(p.t, err)
	return out
}

type fields = map[string]any

type reply struct {
	SystemMessage      string
	HookSpecificOutput struct{ PermissionDecisionReason string }
}

// event sends one of Claude Code's events to a process of the hook.
func (p *project) event(name string, more fields) (r reply) {
	event := fields{"session_id": session, "cwd": p.Root, "hook_event_name": name}
	maps.Copy(event, more)
	data, err := json.Marshal(event)
	filetest.Check(p.t, err)
	out, err := p.start(data, filetest.Binary(p.t), "hook", "claude")
	filetest.Check(p.t, err)
	if out != "" {
		filetest.Check(p.t, json.Unmarshal([]byte(out), &r))
	}
	return r
}
