//go:build hosts

package hosttest

import (
	"encoding/json"
	"fmt"
)

type claude struct{}

func (claude) launch(s *Session, modelURL string) (argv, env []string) {
	s.writeHome(".claude/settings.json", marshal(Args{
		"enableAllProjectMcpServers": true,
		"permissions":                Args{"allow": []string{"Bash", "Edit", "Write", "NotebookEdit", "EnterWorktree", "ExitWorktree", "mcp__" + mcpServer}},
	}))
	argv = []string{Installed(s.t, "@anthropic-ai/claude-code-linux-*/claude"), "go", "--permission-mode", "default"}
	if s.Terminal {
		s.writeHome(".claude.json", marshal(Args{
			"hasCompletedOnboarding": true,
			"customApiKeyResponses":  Args{"approved": []string{dummyKey}},
			"projects":               Args{s.Project: Args{"hasTrustDialogAccepted": true}},
		}))
	} else {
		argv = append(argv, "-p", "--output-format", "stream-json", "--verbose") // no other format shows a hook's message
	}
	return argv, []string{
		"ANTHROPIC_BASE_URL=" + modelURL,
		"ANTHROPIC_API_KEY=" + dummyKey,
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		"CLAUDE_CODE_TMPDIR=" + s.Home, // by default it is shared by every run of one user
		"TERM=xterm-256color",
		"DISABLE_AUTOUPDATER=1",
		"DISABLE_TELEMETRY=1",
		"DISABLE_ERROR_REPORTING=1",
	}
}

func (claude) shell(command string) toolCall {
	return toolCall{name: "Bash", args: Args{"command": command}}
}

func (claude) write(path, content string) []toolCall {
	return afterReading(path, toolCall{name: "Write", args: Args{"file_path": path, "content": content}})
}

func (claude) edit(path, from, to string) []toolCall {
	return afterReading(path, toolCall{name: "Edit", args: Args{"file_path": path, "old_string": from, "new_string": to}})
}

// afterReading satisfies Claude Code, which changes only files that it has read.
func afterReading(path string, call toolCall) []toolCall {
	return []toolCall{{name: "Read", args: Args{"file_path": path}}, call}
}

func (claude) mcp(tool string, args Args) toolCall {
	return toolCall{name: "mcp__" + mcpServer + "__" + tool, args: args}
}

func (claude) read(request []byte) (result string, isTurn bool, err error) {
	var r struct {
		Tools    []json.RawMessage
		Messages []struct{ Content json.RawMessage }
	}
	err = json.Unmarshal(request, &r)
	for _, message := range r.Messages {
		var blocks []struct {
			Type    string
			Content json.RawMessage
		}
		if json.Unmarshal(message.Content, &blocks) != nil {
			continue // plain text
		}
		for _, block := range blocks {
			if block.Type == "tool_result" {
				result = textOf(block.Content)
			}
		}
	}
	return result, len(r.Tools) > 0, err
}

func (claude) events(id int64, call *toolCall) []event {
	block := event{"type": "text", "text": ""}
	delta := event{"type": "text_delta", "text": "done"}
	stop := "end_turn"
	if call != nil {
		block = event{"type": "tool_use", "id": fmt.Sprint("toolu_", id), "name": call.name, "input": Args{}}
		delta = event{"type": "input_json_delta", "partial_json": marshal(call.args)}
		stop = "tool_use"
	}
	usage := event{"input_tokens": 1, "output_tokens": 1}
	return []event{
		{"type": "message_start", "message": event{
			"id": fmt.Sprint("msg_", id), "type": "message", "role": "assistant", "model": "mock", "content": []event{}, "usage": usage,
		}},
		{"type": "content_block_start", "index": 0, "content_block": block},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": event{"stop_reason": stop}, "usage": usage},
		{"type": "message_stop"},
	}
}
