//go:build hosts

package hosttest

type opencode struct{ chat }

func (opencode) launch(s *Session, modelURL string) (argv, env []string) {
	s.writeHome(".config/opencode/opencode.json", marshal(Args{
		"model": "mock/mock", "autoupdate": false, "share": "disabled", "snapshot": false, "permission": "allow",
		"provider": Args{"mock": Args{
			"npm":     "@ai-sdk/openai-compatible",
			"options": Args{"baseURL": modelURL + "/v1", "apiKey": dummyKey},
			"models":  Args{"mock": Args{}},
		}},
	}))
	// It tries to install its own library beside each plugin, and would wait long for the network.
	return []string{Installed(s.t, "opencode-linux-*/bin/opencode"), "run", "go"}, []string{"OPENCODE_DISABLE_MODELS_FETCH=true", "npm_config_offline=true"}
}

func (opencode) shell(command string) toolCall {
	return toolCall{name: "bash", args: Args{"command": command}}
}

func (opencode) write(path, content string) []toolCall {
	return []toolCall{{name: "write", args: Args{"filePath": path, "content": content}}}
}

func (opencode) edit(path, from, to string) []toolCall {
	return []toolCall{{name: "edit", args: Args{"filePath": path, "oldString": from, "newString": to}}}
}

func (opencode) mcp(tool string, args Args) toolCall {
	return toolCall{name: mcpServer + "_" + tool, args: args}
}
