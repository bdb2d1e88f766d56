package hook

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
)

// An answer is any reply to Claude Code, Codex or Gemini CLI.
type answer struct {
	SystemMessage      string
	HookSpecificOutput struct{ HookEventName, AdditionalContext, PermissionDecision, PermissionDecisionReason string }
}

// send gives a hook an event with these fields, for a call if there is a tool.
func (p *project) send(hook, name, tool string, in input, fields ...string) (a answer) {
	p.t.Helper()
	event := map[string]any{"hook_event_name": name, "session_id": p.session, "cwd": p.dir}
	if tool != "" {
		event["tool_name"] = tool
		event["tool_input"] = in
	}
	for i := 0; i < len(fields); i += 2 {
		event[fields[i]] = fields[i+1]
	}
	data, _ := json.Marshal(event)
	cmd := p.command(append([]string{"hook"}, strings.Fields(hook)...)...)
	cmd.Stdin = strings.NewReader(string(data))
	out, err := cmd.Output()
	if err != nil || len(out) > 0 && json.Unmarshal(out, &a) != nil {
		p.t.Fatalf("%s: %v\n%s", data, err, out)
	}
	return a
}

func (p *project) silent(a answer) {
	p.t.Helper()
	if a != (answer{}) {
		p.t.Fatalf("want no answer, got %+v", a)
	}
}

// undoCommand returns the arguments of the command that a notice gives.
func (p *project) undoCommand(notice string) []string {
	p.t.Helper()
	command := regexp.MustCompile(`files (undo U-[0-9a-f]+)`).FindStringSubmatch(notice)
	if command == nil {
		p.t.Fatalf("no undo command in %q", notice)
	}
	return strings.Fields(command[1])
}

func (p *project) has(name, content string) {
	p.t.Helper()
	if got := filetest.Read(p.t, p.Root)[name]; got != content {
		p.t.Fatalf("%s holds %q, want %q", name, got, content)
	}
}

func connected(t *testing.T, files tree, args ...string) *project {
	t.Helper()
	p := newProcessProject(t, files, "")
	p.files(append([]string{"connect"}, args...)...)
	return p
}

func TestAnUnaskedDeleteIsToldAndUndone(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ host, before, after, tool string }{
		{"claude", "PreToolUse", "PostToolUseFailure", "Bash"},
		{"codex", "PreToolUse", "PostToolUse", "mcp__other__tidy"},
		{"gemini", "BeforeTool", "AfterTool", "run_shell_command"},
	} {
		p := connected(t, tree{"notes": "mine", "clean.sh": "rm notes"}, c.host)
		script := input{"command": "sh clean.sh"}
		p.silent(p.send(c.host, c.before, c.tool, script))
		runIn(t, p.Root, "sh clean.sh")
		a := p.send(c.host, c.after, c.tool, script)
		if told := a.HookSpecificOutput; !strings.Contains(a.SystemMessage, `"notes"`) || told.AdditionalContext != a.SystemMessage || told.HookEventName != c.after {
			t.Fatalf("%s is told %+v", c.host, a)
		}
		p.silent(p.send(c.host, c.after, c.tool, script))
		p.files(p.undoCommand(a.SystemMessage)...)
		p.has("notes", "mine")
	}
}

func TestTheEndOfATurnClosesACall(t *testing.T) {
	t.Parallel()
	p := connected(t, tree{"notes": "mine"}, "codex")
	p.silent(p.send("codex", "UserPromptSubmit", "", nil))
	p.silent(p.send("codex", "PreToolUse", "Bash", input{"command": "make"}))
	runIn(t, p.Root, "rm notes")
	a := p.send("codex", "Stop", "", nil)
	if a.HookSpecificOutput.HookEventName != "" {
		t.Errorf("a line for the model would prolong the turn: %+v", a)
	}
	p.files(p.undoCommand(a.SystemMessage)...)
	p.has("notes", "mine")
}

func TestASessionsToolRequestsAreUndoneWithItsRun(t *testing.T) {
	t.Parallel()
	p := connected(t, tree{"a": "a", "b": "b"}, "claude")
	parked, _ := p.command("request", "delete", "a", "--run", "of-the-server", "--approval", "park", "--json").Output()
	var req governor.Request
	filetest.Check(t, json.Unmarshal(parked, &req))
	p.silent(p.send("claude", "PostToolUse", "mcp__filegov__request_delete", input{"path": "a"}, "tool_response", string(parked)))
	p.approve(req.ID)

	write := input{"file_path": p.path("b"), "content": "new"}
	p.silent(p.send("claude", "PreToolUse", "Write", write))
	filetest.Write(t, p.Root, tree{"b": "new"})
	p.silent(p.send("claude", "PostToolUse", "Write", write))

	p.files("undo", "--run", p.session)
	p.has("a", "a")
	p.has("b", "b")
}

func TestAFaultAfterACallIsToldAndBlocksNothing(t *testing.T) {
	t.Parallel()
	p := newProcessProject(t, tree{}, "a broken config")
	p.silent(p.send("claude", "PostToolUse", "Bash", input{"command": "ls"})) // not even the config is read
	p.silent(p.send("claude", "Notification", "", nil))
	for _, a := range []answer{p.send("claude", "PostToolUse", "Bash", input{"command": "make"}), p.send("claude", "UserPromptSubmit", "", nil)} {
		if !strings.Contains(a.SystemMessage, "config.toml") || a.HookSpecificOutput.PermissionDecision != "" {
			t.Errorf("got %+v", a)
		}
	}
}

func TestAskingInTheHost(t *testing.T) {
	t.Parallel()
	const hook = "claude --ask-in-host"
	p := connected(t, tree{"a": "a", "b": "b", ".env": "x"}, "claude", "--ask-in-host")
	decision := func(command string, fields ...string) (string, string) {
		a := p.send(hook, "PreToolUse", "Bash", input{"command": command}, fields...).HookSpecificOutput
		return a.PermissionDecision, a.PermissionDecisionReason
	}
	asks := func(command, id string) {
		t.Helper()
		if got, question := decision(command, "tool_use_id", id); got != "ask" || !strings.Contains(question, "delete "+p.Root) {
			t.Fatalf("%s: %s, %q", command, got, question)
		}
	}

	// After a no there is no event. Nothing is approved, or left to approve.
	asks("rm a", "no")
	p.silent(p.send(hook, "Stop", "", nil))
	if log := p.files("log", "--json"); strings.Contains(log, "host dialog") || strings.Contains(p.files("approvals", "--json"), "P-") {
		t.Errorf("a no has left a trace:\n%s", log)
	}

	// So if the same file then goes, nobody was asked.
	asks("rm a", "no again")
	p.silent(p.send(hook, "PreToolUse", "Bash", input{"command": "make"}, "tool_use_id", "make"))
	runIn(t, p.Root, "rm a")
	p.files(p.undoCommand(p.send(hook, "PostToolUse", "Bash", input{"command": "make"}, "tool_use_id", "make").SystemMessage)...)

	asks("rm b", "yes")
	runIn(t, p.Root, "rm b")
	p.silent(p.send(hook, "PostToolUse", "Bash", input{"command": "rm b"}, "tool_use_id", "yes"))
	if log := p.files("log", "--json"); !strings.Contains(log, "(host dialog)") {
		t.Errorf("the yes is not audited:\n%s", log)
	}
	p.files("undo")
	p.has("a", "a")
	p.has("b", "b")

	for command, fields := range map[string][]string{
		"rm .env": nil,
		"rm a":    {"permission_mode", "bypassPermissions"},
		"rm b":    {"timestamp", "2026-01-01T00:00:00Z"}, // from Copilot CLI
	} {
		if got, reason := decision(command, fields...); got != "deny" {
			t.Errorf("%s with %q: %s, %q", command, fields, got, reason)
		}
	}
}
