package host

import "github.com/filegov/filegov/internal/hook/hostfile"

// opencode has no hooks that run a command. Our plugin makes the events, in Claude Code's shape, and obeys the replies.
func opencode() Host {
	return Host{
		Name:       "opencode",
		Title:      "opencode",
		Program:    "opencode",
		MinVersion: "1.19.5",
		Triggers:   claudeTriggers(),
		Settings: Settings{
			HookFile:  hostfile.OpencodePlugin,
			Layout:    LayoutPlugin,
			Search:    SearchUpToTop,
			OffVars:   []string{"OPENCODE_PURE", "OPENCODE_DISABLE_PROJECT_CONFIG"},
			SkillsDir: agentSkills,
		},
		tools: map[string]decoder{
			"bash":        shellIn("workdir"),
			"write":       write(plainPath, "filePath", "content"),
			"edit":        edit(plainPath, editKeys{"filePath", "oldString", "newString", "replaceAll"}),
			"apply_patch": applyPatch("patchText"),
		},
		harmless: []string{"read", "glob", "grep", "list", "webfetch", "websearch", "todowrite", "question", "skill", "task"},
		ownTools: "filegov_",
		deny:     denyPermission,
		tell:     tellBoth,
	}
}
