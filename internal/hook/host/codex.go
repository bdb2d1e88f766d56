package host

import (
	"time"

	"github.com/filegov/filegov/internal/hook/hostfile"
)

func codex() Host {
	configs := []string{hostfile.CodexConfig, "~/" + hostfile.CodexConfig, "/etc/codex/config.toml"}
	return Host{
		Name:    "codex",
		Title:   "Codex",
		Program: "codex",
		// Older ones name the wrong directory for a command, or send no event for some patches.
		MinVersion: "0.177.0",
		Triggers:   []Trigger{{"PreToolUse", Before}, {"PostToolUse", After}, {"UserPromptSubmit", TurnStart}, {"Stop", TurnEnd}},
		Settings: Settings{
			HookFile:      hostfile.CodexHooks,
			FormerMatcher: "Bash|apply_patch",
			TimeoutUnit:   time.Second,
			OnFailure:     true,
			Search:        SearchUpToTop,
			Reminder:      "Codex silently skips a hook that is new or changed until you trust it: open /hooks in Codex",
			Switches: []Switch{
				{Files: configs, Key: "features.hooks", Off: false},
				{Files: configs, Key: "features.codex_hooks", Off: false},
				{Files: []string{"/etc/codex/requirements.toml"}, Key: "allow_managed_hooks_only", Off: true},
			},
			MCPFile:   hostfile.CodexConfig,
			MCPEnv:    InheritListed,
			SkillsDir: agentSkills,
		},
		tools:    map[string]decoder{"Bash": shell, "apply_patch": applyPatch("command")},
		harmless: []string{"update_plan", "view_image", "request_user_input", "spawn_agent", "wait_agent", "send_input", "close_agent"},
		ownTools: "mcp__filegov__",
		deny:     denyPermission,
		tell:     tellBoth,
		stateDir: ".codex",
		stateVar: "CODEX_HOME",
		scratch:  []string{"memories"},
	}
}
