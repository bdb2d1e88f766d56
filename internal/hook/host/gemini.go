package host

import (
	"net/url"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/filegov/filegov/internal/hook/hostfile"
)

func gemini() Host {
	files := []string{
		"/etc/gemini-cli/settings.json", "/Library/Application Support/GeminiCli/settings.json",
		hostfile.GeminiSettings, "~/" + hostfile.GeminiSettings,
		"/etc/gemini-cli/system-defaults.json", "/Library/Application Support/GeminiCli/system-defaults.json",
	}
	return Host{
		Name:       "gemini",
		Title:      "Gemini CLI",
		Program:    "gemini",
		MinVersion: "0.72.0",
		Triggers:   []Trigger{{"BeforeTool", Before}, {"AfterTool", After}, {"BeforeAgent", TurnStart}, {"AfterAgent", TurnEnd}},
		Settings: Settings{
			HookFile:      hostfile.GeminiSettings,
			FormerMatcher: "run_shell_command|write_file|replace",
			TimeoutUnit:   time.Millisecond,
			Reminder:      "Gemini CLI runs a project's hooks only in a folder that you trust: say so when it asks",
			Switches: []Switch{
				{Files: files, Key: "hooksConfig.enabled", Off: false},
				{Files: files, Key: "hooksConfig.disabled", Item: " hook gemini"},
			},
			MCPFile:   hostfile.GeminiSettings,
			MCPEnv:    InheritNoSecrets,
			SkillsDir: agentSkills,
		},
		tools: map[string]decoder{
			"run_shell_command": shellIn("dir_path"),
			"write_file":        write(guessedPath, "file_path", "content"),
			"replace":           edit(guessedPath, editKeys{"file_path", "old_string", "new_string", "allow_multiple"}),
		},
		harmless: []string{
			"read_file", "read_many_files", "list_directory", "glob", "grep_search", "search_file_content", "web_fetch", "google_web_search",
			"write_todos", "ask_user", "activate_skill", "enter_plan_mode", "exit_plan_mode", "invoke_agent", "update_topic",
		},
		ownTools: "mcp_filegov_",
		leftRunning: func(in *input, result string) bool {
			return string(in.members["is_background"]) == "true" || strings.Contains(result, "Background PIDs:")
		},
		deny: func(r *reply, reason string) {
			r.Decision = "deny"
			r.Reason = reason
		},
		tell:       tellBoth,
		projectVar: "GEMINI_PROJECT_DIR",
		stateDir:   ".gemini",
		homeVar:    "GEMINI_CLI_HOME",
		scratch:    []string{"tmp/*/memory", "tmp/*/plans", "tmp/*/*/plans"},
	}
}

// guessedPath is for Gemini CLI's file tools, which undo percent escapes and may
// drop a leading @. Taken literally, such a path would look like a new file
// while the host wrote over an old one.
func guessedPath(in *input, key string) string {
	if strings.HasPrefix(optional[string](&in.object, key), "@") {
		in.fail(key, "starts with @, which the host may drop; give an absolute path")
	}
	path := plainPath(in, key)
	if decoded, err := url.PathUnescape(path); err == nil && decoded != path && utf8.ValidString(decoded) {
		in.fail(key, "holds a percent escape, which the host may decode; write the plain name, or use the request_overwrite tool")
	}
	return path
}
