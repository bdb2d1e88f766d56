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

// Gemini CLI's files.
const (
	GeminiSettings = ".gemini/settings.json"
	GeminiTrust    = ".gemini/trustedFolders.json"
)

// Copilot CLI's files.
const (
	CopilotHooks         = ".github/hooks/filegov.json"
	CopilotServers       = ".github/mcp.json"
	CopilotSettings      = ".github/copilot/settings.json"
	CopilotLocalSettings = ".github/copilot/settings.local.json"
	CopilotUserSettings  = ".copilot/settings.json"
	CopilotState         = ".copilot/config.json"
)

// OpencodePlugin is both the hook and the MCP server's entry for opencode.
const OpencodePlugin = ".opencode/plugins/filegov.js"

// Cursor's files.
const (
	CursorHooks   = ".cursor/hooks.json"
	CursorServers = ".cursor/mcp.json"
)

// All returns every file through which an agent could switch its own hook off.
func All() []string {
	return []string{
		ClaudeSettings, ClaudeLocalSettings, ClaudeServers, ClaudeState,
		CodexHooks, CodexConfig,
		GeminiSettings, GeminiTrust,
		CopilotHooks, CopilotServers, CopilotSettings, CopilotLocalSettings, CopilotUserSettings, CopilotState,
		OpencodePlugin,
		CursorHooks, CursorServers,
	}
}
