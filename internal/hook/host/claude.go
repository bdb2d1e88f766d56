package host

import (
	"slices"
	"strings"
	"time"

	"github.com/filegov/filegov/internal/hook/hostfile"
)

// claudeTriggers are Claude Code's events. Several other hosts use the same names.
func claudeTriggers() []Trigger {
	return []Trigger{{"PreToolUse", Before}, {"PostToolUse", After}, {"PostToolUseFailure", After}, {"UserPromptSubmit", TurnStart}, {"Stop", TurnEnd}}
}

func claude() Host {
	managed := []string{
		"/etc/claude-code/managed-settings.d/*.json", "/etc/claude-code/managed-settings.json",
		"/Library/Application Support/ClaudeCode/managed-settings.d/*.json", "/Library/Application Support/ClaudeCode/managed-settings.json",
	}
	own := []string{hostfile.ClaudeLocalSettings, hostfile.ClaudeSettings, "~/" + hostfile.ClaudeSettings}
	return Host{
		Name:       "claude",
		Title:      "Claude Code",
		Program:    "claude",
		MinVersion: "2.1.358",
		CanAsk:     true,
		Triggers:   claudeTriggers(),
		Settings: Settings{
			HookFile:       hostfile.ClaudeLocalSettings,
			FormerHookFile: hostfile.ClaudeSettings,
			FormerMatcher:  "Bash|Monitor|Write|Edit|MultiEdit|NotebookEdit",
			TimeoutUnit:    time.Second,
			OnFailure:      true,
			Search:         SearchStartAndTop,
			FromWorktrees:  true,
			Switches: []Switch{
				{Files: slices.Concat(managed, own), Key: "disableAllHooks", Off: true},
				{Files: managed, Key: "allowManagedHooksOnly", Off: true},
				{Files: managed, Key: "strictPluginOnlyCustomization", Off: true},
				{Files: managed, Key: "strictPluginOnlyCustomization", Item: "hooks"},
			},
			OffVars:   []string{"CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"},
			MCPFile:   hostfile.ClaudeServers,
			MCPType:   "stdio",
			SkillsDir: ".claude/skills",
		},
		tools: map[string]decoder{
			"Bash":         shell,
			"Monitor":      monitor,
			"Write":        write(plainPath, "file_path", "content"),
			"Edit":         edit(plainPath, editKeys{"file_path", "old_string", "new_string", "replace_all"}),
			"MultiEdit":    opaque("file_path"),
			"NotebookEdit": opaque("notebook_path"),
			"ExitWorktree": exitWorktree,
		},
		harmless: []string{
			"Read", "Glob", "Grep", "WebFetch", "WebSearch", "ToolSearch", "AskUserQuestion", "EnterPlanMode", "ExitPlanMode", "Agent", "Task", "Workflow",
			"TodoWrite", "TaskCreate", "TaskGet", "TaskUpdate", "TaskList", "TaskOutput", "TaskStop",
		},
		ownTools: "mcp__filegov__",
		leftRunning: func(_ *input, result string) bool {
			return strings.Contains(result, `"backgroundTaskId"`) || strings.Contains(result, `"taskId"`) // the second is Monitor's
		},
		deny:       denyPermission,
		tell:       tellBoth,
		projectVar: "CLAUDE_PROJECT_DIR",
		stateDir:   ".claude",
		stateVar:   "CLAUDE_CONFIG_DIR",
		scratch:    []string{"plans", "projects/*/memory", "agent-memory"},
	}
}

// monitor watches either a command or a WebSocket.
func monitor(in *input) Action {
	if in.has("ws") && !in.has("command") {
		return nil
	}
	return shell(in)
}

func exitWorktree(in *input) Action {
	if required[string](&in.object, "action") == "keep" {
		return nil
	}
	return RemoveWorktree{Force: optional[bool](&in.object, "discard_changes")}
}
