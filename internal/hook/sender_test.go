package hook

import (
	"strings"
	"testing"
)

func TestOnlyOneOfTwoHooksAnswersCopilot(t *testing.T) {
	t.Parallel()
	p := newProcessProject(t, tree{"a": "a"}, "")
	rm := strings.Replace(p.event("Bash", input{"command": "rm a"}), "{", `{"hook_event_name":"PreToolUse","timestamp":"2026-01-01T00:00:00Z",`, 1)
	answer := func(hook, event string) string {
		cmd := p.command("hook", hook)
		cmd.Env = append(cmd.Env, "COPILOT_PROJECT_DIR="+p.Root)
		return p.answer(cmd, event)
	}
	p.blocked(answer("claude", rm))
	p.files("connect", "copilot")
	p.passes(answer("claude", rm))
	p.blocked(answer("copilot", rm))
	// Claude Code inherits the variable if Copilot CLI starts it.
	p.blocked(answer("claude", p.event("Bash", input{"command": "rm a"})))
}

func TestAReviewersTokenRefusesEveryCall(t *testing.T) {
	t.Parallel()
	p := newProcessProject(t, tree{"a": "a"}, "")
	for _, tool := range []string{"Bash", "Read", "mcp__filegov__request_delete"} {
		cmd := p.command("hook", "claude")
		cmd.Env = append(cmd.Env, "FILEGOV_REVIEW_TOKEN=dummy")
		p.refused(p.answer(cmd, p.event(tool, input{"command": "ls"})), "FILEGOV_REVIEW_TOKEN", "code: forbidden")
	}
}
