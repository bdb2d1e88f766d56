//go:build hosts

package hosttest

import "encoding/json"

const geminiSettings = `{
  "security": {"auth": {"selectedType": "gemini-api-key"}},
  "general": {"enableAutoUpdate": false},
  "privacy": {"usageStatisticsEnabled": false},
  "model": {"disableLoopDetection": true}
}`

type gemini struct{}

func (gemini) launch(s *Session, modelURL string) (argv, env []string) {
	s.writeHome(".gemini/settings.json", geminiSettings)
	argv = []string{Installed(s.t, ".bin/gemini"), "--model", "gemini-2.5-flash", "--approval-mode", "yolo", "-p", "go"}
	return argv, []string{
		"GOOGLE_GEMINI_BASE_URL=" + modelURL,
		"GEMINI_API_KEY=" + dummyKey,
		"GEMINI_CLI_TRUST_WORKSPACE=true",
		"GEMINI_TELEMETRY_ENABLED=false",
		"GEMINI_CLI_NO_RELAUNCH=true", // one process, which a failed test can stop
	}
}

func (gemini) shell(command string) toolCall {
	return toolCall{name: "run_shell_command", args: Args{"command": command}}
}

func (gemini) write(path, content string) []toolCall {
	return []toolCall{{name: "write_file", args: Args{"file_path": path, "content": content}}}
}

func (gemini) edit(path, from, to string) []toolCall {
	return []toolCall{{name: "replace", args: Args{"file_path": path, "instruction": "edit", "old_string": from, "new_string": to}}}
}

func (gemini) mcp(tool string, args Args) toolCall {
	return toolCall{name: "mcp_" + mcpServer + "_" + tool, args: args}
}

func (gemini) read(request []byte) (result string, isTurn bool, err error) {
	var r struct {
		Tools    []json.RawMessage
		Contents []struct {
			Parts []struct {
				FunctionResponse *struct {
					Response struct{ Output, Error string }
				}
			}
		}
	}
	err = json.Unmarshal(request, &r)
	for _, content := range r.Contents {
		for _, part := range content.Parts {
			if f := part.FunctionResponse; f != nil {
				result = f.Response.Output + f.Response.Error
			}
		}
	}
	return result, len(r.Tools) > 0, err
}

func (gemini) events(_ int64, call *toolCall) []event {
	part := event{"text": "done"}
	if call != nil {
		part = event{"functionCall": event{"name": call.name, "args": call.args}}
	}
	return []event{{
		"candidates":    []event{{"content": event{"role": "model", "parts": []event{part}}, "finishReason": "STOP"}},
		"usageMetadata": event{"promptTokenCount": 1, "totalTokenCount": 2},
	}}
}
