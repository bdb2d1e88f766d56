//go:build hosts

package hosttest

import "path/filepath"

type copilot struct{ chat }

func (copilot) launch(s *Session, modelURL string) (argv, env []string) {
	s.writeHome(".copilot/config.json", marshal(Args{"trustedFolders": []string{filepath.Dir(s.Project)}}))
	argv = []string{Installed(s.t, "@github/copilot-linux-*/copilot"), "-p", "go", "--allow-all-tools", "--allow-all-paths"}
	return argv, []string{"COPILOT_PROVIDER_BASE_URL=" + modelURL + "/v1", "COPILOT_MODEL=gpt-4.1", "COPILOT_OFFLINE=true"}
}

func (copilot) shell(command string) toolCall {
	return toolCall{name: "bash", args: Args{"command": command, "description": "run it"}}
}

// write can only create: Copilot CLI has no tool that replaces a whole file.
func (copilot) write(path, content string) []toolCall {
	return []toolCall{{name: "create", args: Args{"path": path, "file_text": content}}}
}

func (copilot) edit(path, from, to string) []toolCall {
	return []toolCall{{name: "edit", args: Args{"path": path, "old_str": from, "new_str": to}}}
}

func (copilot) mcp(tool string, args Args) toolCall {
	return toolCall{name: mcpServer + "-" + tool, args: args}
}
