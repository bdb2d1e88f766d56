package host

import "time"

// Settings says how a project is connected to a host. Paths are relative to the
// project and use slashes.
type Settings struct {
	HookFile string
	// FormerHookFile is where earlier versions of filegov put the hook. The host
	// reads it only in the directory that it starts in.
	FormerHookFile string
	// FormerMatcher names the tools for which those versions registered it.
	FormerMatcher string
	Layout        Layout
	TimeoutUnit   time.Duration
	OnFailure     bool // it understands "onFailure": "block"

	Search Search
	// FromWorktrees says that in a linked git worktree, the host reads the HookFile of the main one.
	FromWorktrees bool

	Reminder string   // what the user must still do before the hook runs
	Switches []Switch // the settings that keep our hook from running
	OffVars  []string // the variables that do so when they are true

	MCPFile string // JSON or TOML, by its extension; empty if the hook's file registers the server too
	MCPType string // the entry's "type", if it wants one
	MCPEnv  Inherit

	SkillsDir string
}

// A Layout is the form of a file of hooks.
type Layout int

// The layouts.
const (
	LayoutGroups  Layout = iota // for each event, groups of hooks that share a matcher
	LayoutCopilot               // for each event, a list of {"bash", "timeoutSec"}
	LayoutCursor                // for each event, a list of {"command", "timeout"}
	LayoutPlugin                // a JavaScript module
)

// Search says where a host that starts in some directory looks for the HookFile.
type Search int

// The places to look. The top is that of the git repository; outside one, a host looks only where it starts.
const (
	SearchStart       Search = iota // only where it starts
	SearchTop                       // only at the top
	SearchStartAndTop               // in both
	SearchUpToTop                   // in both, and everywhere between them
)

// A Switch is a setting that keeps hooks from running.
type Switch struct {
	// Files are JSON or TOML, and the first that has the setting decides. An absolute
	// path is a glob, and a relative one starts at the project. A path such as
	// "~/.claude/settings.json" means that file in [Host.StateDir], wherever that is.
	Files []string
	Key   string // with dots between its parts
	Off   bool   // the value that switches hooks off
	// Item, if set, says that the setting is a list. Any of the files then switches
	// our hook off if an item of its list contains this text.
	Item string
}

// Inherit is how an MCP server comes by the host's environment variables.
type Inherit int

// The ways to inherit.
const (
	InheritAll       Inherit = iota // it gets them all
	InheritListed                   // only those listed in "env_vars"
	InheritNoSecrets                // one that looks like a secret must be spelled out in "env"
)

// agentSkills is the folder of skills that most hosts share.
const agentSkills = ".agents/skills"
