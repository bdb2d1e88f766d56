// Package hostfile names the files in which agent hosts keep their settings.
// Each path has slashes, and starts at a project or at the home directory.
//
// It stands apart from package host so that the gate, which protects these
// files, need not know the hosts' events.
package hostfile

// Claude Code's files.
const (
	ClaudeSettings      = ".claude/settings.json"
	ClaudeLocalSettings = ".claude/settings.local.json"
	ClaudeServers       = ".mcp.json"
	ClaudeState         = ".claude.json"
)

// Codex's files.
const (
	CodexHooks  = ".codex/hooks.json"
	CodexConfig = ".codex/config.toml"
)

// GeminiSettings is Gemini CLI's one file.
const GeminiSettings = ".gemini/settings.json"

// All returns every file through which an agent could switch its own hook off.
func All() []string {
	return []string{
		ClaudeSettings, ClaudeLocalSettings, ClaudeServers, ClaudeState,
		CodexHooks, CodexConfig,
		GeminiSettings,
	}
}
