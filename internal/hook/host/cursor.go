package host

import (
	"time"

	"github.com/filegov/filegov/internal/hook/hostfile"
)

// cursor follows Cursor's documentation. That does not say whether Write gives
// all of the new file, so the change itself is always left to Cursor.
func cursor() Host {
	return Host{
		Name:     "cursor",
		Title:    "Cursor",
		Untested: true,
		Triggers: []Trigger{{"preToolUse", Before}, {"postToolUse", After}, {"postToolUseFailure", After}, {"beforeSubmitPrompt", TurnStart}, {"stop", TurnEnd}},
		Settings: Settings{
			HookFile:    hostfile.CursorHooks,
			Layout:      LayoutCursor,
			TimeoutUnit: time.Second,
			Reminder:    "Cursor runs a project's hooks only in a workspace that you trust",
			MCPFile:     hostfile.CursorServers,
			MCPType:     "stdio",
			SkillsDir:   agentSkills,
		},
		tools: map[string]decoder{
			"Shell":      shellIn("cwd", "working_directory"),
			"Write":      opaque("file_path", "path"),
			"Edit":       opaque("file_path", "path"),
			"StrReplace": opaque("file_path", "path"),
			"Delete":     func(in *input) Action { return Delete{Path: plainPath(in, in.firstOf("file_path", "path"))} },
		},
		harmless: []string{"Read", "Glob", "Grep", "WebFetch", "WebSearch", "Task"},
		ownTools: "MCP:",
		sent:     func(event *object, _ *input) bool { return event.has("workspace_roots") || event.has("cursor_version") },
		deny: func(r *reply, reason string) {
			r.Permission = "deny"
			r.UserMessage = reason
			r.AgentMessage = reason
		},
		tell:       tellCursor,
		projectVar: "CURSOR_PROJECT_DIR",
		stateDir:   ".cursor",
		scratch:    []string{"plans"},
	}
}

// tellCursor reaches only the model, and only after a call: Cursor documents no other way.
func tellCursor(e Event, line string) []byte {
	if e.Moment != After {
		return nil
	}
	return encode(map[string]string{"additional_context": line})
}
