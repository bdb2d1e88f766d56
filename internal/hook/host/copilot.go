package host

import (
	"slices"
	"strings"
	"time"

	"github.com/filegov/filegov/internal/hook/hostfile"
)

func copilot() Host {
	files := []string{hostfile.CopilotLocalSettings, hostfile.CopilotSettings, "~/" + hostfile.CopilotUserSettings, "~/" + hostfile.CopilotState}
	return Host{
		Name:       "copilot",
		Title:      "Copilot CLI",
		Program:    "copilot",
		MinVersion: "1.0.102",
		// Under Claude Code's names it sends events of much the same shape.
		Triggers: claudeTriggers(),
		Settings: Settings{
			HookFile:    hostfile.CopilotHooks,
			Layout:      LayoutCopilot,
			TimeoutUnit: time.Second,
			Search:      SearchTop,
			Reminder:    "Copilot CLI runs a project's hooks only in a folder that you trust: when it asks, have it remember this one",
			Switches: []Switch{
				{Files: []string{hostfile.CopilotHooks}, Key: "disableAllHooks", Off: true},
				{Files: files, Key: "disableAllHooks", Off: true},
			},
			MCPFile:   hostfile.CopilotServers,
			MCPType:   "stdio",
			SkillsDir: agentSkills,
		},
		tools:    map[string]decoder{"Bash": shell, "Write": copilotFileTool, "Edit": copilotFileTool},
		harmless: []string{"Read", "Glob", "Grep", "WebFetch", "WebSearch", "AskUserQuestion", "TodoWrite", "Agent", "Task", "skill", "sql", "report_intent", "list_bash"},
		ownTools: "filegov-",
		sent:     sentByCopilot,
		leftRunning: func(_ *input, result string) bool {
			return !strings.Contains(result, "completed with exit code")
		},
		deny:       denyPermission,
		tell:       tellCopilot,
		projectVar: "COPILOT_PROJECT_DIR",
		stateDir:   ".copilot",
		stateVar:   "COPILOT_HOME",
		scratch:    []string{"session-state/*/plan.md", "session-state/*/files"},
	}
}

// sentByCopilot goes by the event, since a host that Copilot CLI starts inherits its variables.
func sentByCopilot(event *object, in *input) bool {
	if !in.has("file_path") && (in.has("file_text") || in.has("old_str")) {
		return true
	}
	name := optional[string](event, "hook_event_name")
	named := slices.ContainsFunc(claudeTriggers(), func(t Trigger) bool { return t.Name == name })
	return named && event.has("timestamp") && !event.has("tool_use_id") && !event.has("permission_mode")
}

// copilotFileTool tells apart the several tools that Copilot CLI reports as Write or Edit.
func copilotFileTool(in *input) Action {
	switch {
	case in.members == nil:
		return Patch{Text: in.text}
	case string(in.members["command"]) == `"view"`:
		return nil
	case in.has("file_text"):
		return write(plainPath, "path", "file_text")(in)
	case in.has("old_str") && in.has("new_str"):
		return edit(plainPath, editKeys{path: "path", old: "old_str", new: "new_str"})(in)
	}
	return opaque("path", "file_path")(in)
}

// tellCopilot sends two lines: the person sees a progress message, and the model the context.
func tellCopilot(e Event, line string) []byte {
	progress := encode(map[string]string{"type": "progress", "message": line})
	if e.Moment == TurnEnd {
		return progress
	}
	return append(progress, encode(map[string]string{"additionalContext": line})...)
}
