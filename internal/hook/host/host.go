// Package host knows the agent hosts: the events that they send to a hook, the
// replies that they obey, and where they keep their settings.
//
// Everything particular to one host is its entry in [All].
package host

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/filegov/filegov/internal/disk/pattern"
	"github.com/filegov/filegov/internal/hook/hostfile"
)

// A Host is a program that runs an agent and calls a hook before each tool.
type Host struct {
	Name     string // on the command line, and as the agent's name
	Title    string // in messages
	Event    string // what it calls the moment before a tool runs
	Settings Settings

	tools []tool
	deny  func(event, reason string) reply

	projectVar string // the variable in which it gives a hook the project's directory, if any

	stateDir string   // under the home directory
	stateVar string   // the variable that moves stateDir, if any
	scratch  []string // patterns under stateDir
}

// Settings says how a project is connected to a host. Paths are relative to the
// project and use slashes.
type Settings struct {
	HookFile    string
	TimeoutUnit time.Duration
	OnFailure   bool   // it understands "onFailure": "block"
	Reminder    string // what the user must still do before the hook runs
	OffSwitch   Switch // the setting that turns all hooks off, if it has one in JSON

	MCPFile string // JSON or TOML, by its extension
	MCPType string // the entry's "type", if it wants one
	MCPEnv  Inherit

	SkillsDir string
}

// A Switch is one value of a setting. The first of Files that has the setting decides.
type Switch struct {
	Files   []string // "~/" is the home directory
	Pointer string   // a JSON pointer
	Value   string   // as JSON
}

// Inherit is how an MCP server comes by the host's environment variables.
type Inherit int

// The ways to inherit.
const (
	InheritAll       Inherit = iota // it gets them all
	InheritListed                   // only those listed in "env_vars"
	InheritNoSecrets                // one that looks like a secret must be spelled out in "env"
)

// All returns every host.
func All() []Host {
	return []Host{{
		Name:  "claude",
		Title: "Claude Code",
		Event: "PreToolUse",
		Settings: Settings{
			HookFile:    hostfile.ClaudeSettings,
			TimeoutUnit: time.Second,
			OnFailure:   true,
			OffSwitch:   Switch{[]string{hostfile.ClaudeLocalSettings, hostfile.ClaudeSettings, "~/" + hostfile.ClaudeSettings}, "/disableAllHooks", "true"},
			MCPFile:     hostfile.ClaudeServers,
			MCPType:     "stdio",
			SkillsDir:   ".claude/skills",
		},
		tools: []tool{
			{"Bash", shell},
			{"Monitor", monitor},
			{"Write", write(plainPath)},
			{"Edit", edit(plainPath, "replace_all")},
			{"MultiEdit", opaque("file_path")},
			{"NotebookEdit", opaque("notebook_path")},
		},
		deny:       denyPermission,
		projectVar: "CLAUDE_PROJECT_DIR",
		stateDir:   ".claude",
		stateVar:   "CLAUDE_CONFIG_DIR",
		scratch:    []string{"plans", "projects/*/memory", "agent-memory"},
	}, {
		Name:  "codex",
		Title: "Codex",
		Event: "PreToolUse",
		Settings: Settings{
			HookFile:    hostfile.CodexHooks,
			TimeoutUnit: time.Second,
			OnFailure:   true,
			Reminder:    "Codex silently skips a hook that is new or changed until you trust it: open /hooks in Codex",
			MCPFile:     hostfile.CodexConfig,
			MCPEnv:      InheritListed,
			SkillsDir:   ".agents/skills",
		},
		tools: []tool{
			{"Bash", shell},
			{"apply_patch", applyPatch},
		},
		deny:     denyPermission,
		stateDir: ".codex",
		stateVar: "CODEX_HOME",
		scratch:  []string{"memories"},
	}, {
		Name:  "gemini",
		Title: "Gemini CLI",
		Event: "BeforeTool",
		Settings: Settings{
			HookFile:    hostfile.GeminiSettings,
			TimeoutUnit: time.Millisecond,
			OffSwitch:   Switch{[]string{hostfile.GeminiSettings, "~/" + hostfile.GeminiSettings}, "/hooksConfig/enabled", "false"},
			MCPFile:     hostfile.GeminiSettings,
			MCPEnv:      InheritNoSecrets,
			SkillsDir:   ".agents/skills",
		},
		tools: []tool{
			{"run_shell_command", shellIn("dir_path")},
			{"write_file", write(guessedPath)},
			{"replace", edit(guessedPath, "allow_multiple")},
		},
		deny:       denyDecision,
		projectVar: "GEMINI_PROJECT_DIR",
		stateDir:   ".gemini",
		scratch:    []string{"tmp/*/memory", "tmp/*/plans", "tmp/*/*/plans"},
	}}
}

// Names returns the name of every host.
func Names() []string {
	var names []string
	for _, h := range All() {
		names = append(names, h.Name)
	}
	return names
}

// Lookup returns the host with the given name.
func Lookup(name string) (Host, error) {
	i := slices.Index(Names(), name)
	if i < 0 {
		return Host{}, fmt.Errorf("unknown host %q: use one of %s", name, strings.Join(Names(), ", "))
	}
	return All()[i], nil
}

// Matcher returns the pattern that makes the host call a hook for the tools
// that can change a file.
func (h Host) Matcher() string {
	var names []string
	for _, t := range h.tools {
		names = append(names, t.name)
	}
	return strings.Join(names, "|")
}

// Scratch returns absolute doublestar patterns for the folders in which the
// hosts keep plans and memory. A match stands for everything below it too.
func Scratch(home string, getenv func(string) string) []string {
	var patterns []string
	for _, h := range All() {
		dir := getenv(h.stateVar)
		if dir == "" {
			dir = filepath.Join(home, h.stateDir)
		}
		if !filepath.IsAbs(dir) {
			continue
		}
		for _, below := range h.scratch {
			patterns = append(patterns, pattern.Quote(filepath.ToSlash(filepath.Clean(dir)))+"/"+below)
		}
	}
	return patterns
}

// ProjectVars returns the variables in which a host has named the project's directory.
func ProjectVars(getenv func(string) string) map[string]string {
	vars := map[string]string{}
	for _, h := range All() {
		if dir := getenv(h.projectVar); filepath.IsAbs(dir) {
			vars[h.projectVar] = filepath.Clean(dir)
		}
	}
	return vars
}
