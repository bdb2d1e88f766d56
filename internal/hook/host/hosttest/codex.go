//go:build hosts

package hosttest

import (
	"encoding/json"
	"fmt"
	"strings"
)

// CodexBinary is the pattern for [Installed] that finds Codex itself.
const CodexBinary = "@openai/codex-linux-*/vendor/*/bin/codex"

// Codex reads a project's settings only if the project is trusted.
const codexConfig = `model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false

[model_providers.mock]
name = "mock"
base_url = %q
env_key = "MOCK_API_KEY"
wire_api = "responses"

[features]
plugins = false
remote_plugin = false
apps = false
daemon_auto_start = false
enable_request_compression = false

[projects.%q]
trust_level = "trusted"
`

type codex struct{}

func (codex) launch(s *Session, modelURL string) (argv, env []string) {
	s.writeHome(".codex/config.toml", fmt.Sprintf(codexConfig, modelURL+"/v1", s.Project))
	argv = []string{
		Installed(s.t, CodexBinary), "exec", "--skip-git-repo-check",
		"--sandbox", "danger-full-access", "--dangerously-bypass-hook-trust", "go",
	}
	return argv, []string{"MOCK_API_KEY=" + dummyKey}
}

func (codex) shell(command string) toolCall {
	return toolCall{name: "exec_command", args: Args{"cmd": command}}
}

func (codex) write(path, content string) []toolCall {
	return []toolCall{patchCall("*** Begin Patch\n*** Add File: " + path + "\n" + marked("+", content) + "*** End Patch\n")}
}

func (codex) edit(path, from, to string) []toolCall {
	return []toolCall{patchCall("*** Begin Patch\n*** Update File: " + path + "\n@@\n" + marked("-", from) + marked("+", to) + "*** End Patch\n")}
}

func patchCall(text string) toolCall { return toolCall{name: "apply_patch", text: text} }

func marked(mark, text string) string {
	var lines strings.Builder
	for line := range strings.Lines(text) {
		lines.WriteString(mark + strings.TrimSuffix(line, "\n") + "\n")
	}
	return lines.String()
}

func (codex) mcp(tool string, args Args) toolCall {
	return toolCall{namespace: "mcp__" + mcpServer, name: tool, args: args}
}

func (codex) read(request []byte) (result string, isTurn bool, err error) {
	var r struct {
		Input []struct {
			Type   string
			Output json.RawMessage
		}
	}
	err = json.Unmarshal(request, &r)
	for _, item := range r.Input {
		if strings.HasSuffix(item.Type, "_call_output") {
			result = textOf(item.Output)
		}
	}
	return result, true, err
}

func (codex) events(id int64, call *toolCall) []event {
	var item event
	switch callID := fmt.Sprint("call_", id); {
	case call == nil:
		item = event{"type": "message", "role": "assistant", "id": fmt.Sprint("msg_", id), "content": []event{{"type": "output_text", "text": "done"}}}
	case call.text != "":
		item = event{"type": "custom_tool_call", "call_id": callID, "name": call.name, "input": call.text}
	default:
		item = event{"type": "function_call", "call_id": callID, "name": call.name, "arguments": marshal(call.args)}
		if call.namespace != "" {
			item["namespace"] = call.namespace
		}
	}
	response := event{"id": fmt.Sprint("resp_", id), "usage": event{"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}}
	return []event{
		{"type": "response.created", "response": response},
		{"type": "response.output_item.done", "item": item},
		{"type": "response.completed", "response": response},
	}
}
