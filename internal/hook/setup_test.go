package hook

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
)

func TestMain(m *testing.M) {
	defer filetest.RemoveBinary()
	m.Run()
}

type (
	tree  = filetest.Tree
	input = map[string]string
)

// A project is a saved root with a config of its own. Calls go to Hook.Answer,
// or, if binary is set, to `files hook` in a process each.
type project struct {
	filetest.Place
	t            *testing.T
	binary       string
	dir, session string
}

func newProject(t *testing.T, files tree, config string) *project {
	t.Helper()
	return projectAt(t, filetest.NewPlace(t, files), config).inThisProcess()
}

// newProcessProject leaves this process's environment alone, so its test can be parallel.
func newProcessProject(t *testing.T, files tree, config string) *project {
	t.Helper()
	return projectAt(t, filetest.NewPlace(t, files), config).inProcesses()
}

func projectAt(t *testing.T, place filetest.Place, config string) *project {
	t.Helper()
	filetest.Write(t, place.Home, tree{"config.toml": "roots = ['" + place.Root + "']\n" + config})
	return &project{Place: place, t: t, dir: place.Root, session: "s1"}
}

func (p *project) inThisProcess() *project {
	p.t.Setenv("HOME", p.UserHome)
	p.t.Setenv("FILEGOV_HOME", p.Home)
	return p
}

func (p *project) inProcesses() *project {
	p.binary = filetest.Binary(p.t)
	return p
}

func (p *project) path(name string) string { return filepath.Join(p.Root, name) }

func (p *project) event(tool string, in input) string {
	data, _ := json.Marshal(map[string]any{"session_id": p.session, "cwd": p.dir, "tool_name": tool, "tool_input": in})
	return string(data)
}

func (p *project) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(p.t.Context(), p.binary, args...)
	cmd.Dir = p.Root
	cmd.Env = p.Env()
	return cmd
}

// files runs a command of the user's, which must succeed, and returns what it prints.
func (p *project) files(args ...string) string {
	p.t.Helper()
	out, err := p.command(args...).CombinedOutput()
	if err != nil {
		p.t.Fatalf("files %q: %v\n%s", args, err, out)
	}
	return string(out)
}

// answer runs a hook's process, which must exit 0 and keep stderr empty, and returns its message.
func (p *project) answer(cmd *exec.Cmd, event string) string {
	p.t.Helper()
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	if cmd.Stdin == nil {
		cmd.Stdin = strings.NewReader(event)
	}
	out, err := cmd.Output()
	if err != nil || stderr.Len() > 0 {
		p.t.Errorf("%q: %v\n%s", cmd.Args, err, &stderr)
	}
	return reason(p.t, out)
}

// reason returns the message in a reply to Claude Code, or "" if the call may go ahead.
func reason(t *testing.T, line []byte) string {
	t.Helper()
	var reply struct {
		HookSpecificOutput struct{ PermissionDecision, PermissionDecisionReason string }
	}
	if len(line) > 0 && (json.Unmarshal(line, &reply) != nil || reply.HookSpecificOutput.PermissionDecision != "deny") {
		t.Errorf("not a block: %.300s", line)
	}
	return reply.HookSpecificOutput.PermissionDecisionReason
}

func (p *project) call(tool string, in input) string {
	p.t.Helper()
	if p.binary != "" {
		return p.answer(p.command("hook", "claude"), p.event(tool, in))
	}
	return reason(p.t, Local("", governor.LoadOptions).Answer(p.t.Context(), "claude", strings.NewReader(p.event(tool, in))))
}

func (p *project) shell(command string) string {
	p.t.Helper()
	return p.call("Bash", input{"command": command})
}

func (p *project) passes(message string) {
	p.t.Helper()
	if message != "" {
		p.t.Fatalf("want a pass, got:\n%s", message)
	}
}

// blocked checks the form of a block, and returns its id.
func (p *project) blocked(message string, words ...string) governor.ID {
	p.t.Helper()
	p.says(message, "[T3_BLOCKED] ", append(words, "\nexact_content: ", "\nfingerprint: ", "\nwould_lose:", "\nretry: ")...)
	_, id, _ := strings.Cut(message, "\napproval_id: ")
	if len(id) != 34 || !strings.HasPrefix(id, "P-") {
		p.t.Fatalf("it does not end with its id:\n%s", message)
	}
	return governor.ID(id)
}

func (p *project) refused(message string, words ...string) {
	p.t.Helper()
	p.says(message, "[REFUSED] ", append(words, "\nnext: ")...)
}

func (p *project) says(message, prefix string, words ...string) {
	p.t.Helper()
	for _, word := range words {
		if !strings.HasPrefix(message, prefix) || !strings.Contains(message, word) || len(message) > 16<<10 {
			p.t.Fatalf("want a short %s with %q, got %d bytes:\n%.2000s", prefix, word, len(message), message)
		}
	}
}

// reviewer needs inThisProcess.
func (p *project) reviewer() *governor.Reviewer {
	p.t.Helper()
	opts, err := governor.LoadOptions()
	filetest.Check(p.t, err)
	g, err := governor.Open(opts)
	filetest.Check(p.t, err)
	return g.Reviewer(governor.Principal{Name: "user", AllOrgs: true})
}

func (p *project) approve(id governor.ID) {
	p.t.Helper()
	if p.binary != "" {
		p.files("approve", string(id))
		return
	}
	_, err := p.reviewer().Approve(p.t.Context(), id, governor.ApproveOptions{})
	filetest.Check(p.t, err)
}

// undo takes back the latest request that is in effect.
func (p *project) undo() {
	p.t.Helper()
	for _, err := range p.reviewer().Rewind(p.t.Context(), governor.RewindOptions{}) {
		filetest.Check(p.t, err)
	}
}

func (p *project) holds(want tree) {
	p.t.Helper()
	filetest.Equal(p.t, "the root", filetest.Read(p.t, p.Root), want)
}

// runIn stands for the host. Give it only commands that a test wrote for its own directory.
func runIn(t *testing.T, dir, command string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "bash", "-c", command)
	cmd.Dir = dir
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "LC_ALL=C", "GIT_CONFIG_NOSYSTEM=1"}
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", command, err, out)
	}
}

func needsGNU(t *testing.T) {
	t.Helper()
	if out, _ := exec.Command("bash", "-c", "mv --version && sed --version && find --version").Output(); bytes.Count(out, []byte("(GNU ")) < 3 {
		t.Skip("bash and the GNU tools are not installed")
	}
}
