package connect

import (
	"os"
	"slices"
	"strings"

	"github.com/filegov/filegov/internal/config"
	"github.com/filegov/filegov/internal/disk/pattern"
	"github.com/filegov/filegov/internal/hook/host"
)

// A Leeway is how much a host may do in a project without asking.
type Leeway int

// Each leeway allows what those before it do.
const (
	Strict  Leeway = iota // nothing
	Edits                 // overwrites
	Relaxed               // moves, and deletes that lose nothing of the user's
)

// buildFolders may be deleted under [Relaxed], if git ignores them.
const buildFolders = "{dist,build,out,target,coverage,.next,.nuxt,.svelte-kit,.turbo,.parcel-cache,.pytest_cache,.mypy_cache,.ruff_cache}"

// A standingRule is one that connecting puts in the user's config.
type standingRule struct {
	config.Rule
	from   Leeway // the narrowest that has the rule
	allows string // in words, for messages
}

// standingRules name the project in full. That keeps them out of other roots, and tells them from the user's own.
func standingRules(h host.Host, project string) []standingRule {
	allow := func(op, below string) config.Rule {
		return config.Rule{Decision: config.Allow, Ops: []string{op}, Paths: []string{pattern.Quote(project) + below}, Agents: []string{h.Name}}
	}
	made := allow("delete", "/**")
	built := allow("delete", "/**/"+buildFolders+"/**")
	made.MadeByRun = true
	built.Ignored = true
	return []standingRule{
		{allow("overwrite", "/**"), Edits, "edits"},
		{allow("move", "/**"), Relaxed, "moves within the project"},
		{made, Relaxed, "deletes of what the same run made"},
		{built, Relaxed, "deletes of build folders that git ignores"},
	}
}

func scratchPatterns(project string) []string {
	below := pattern.Quote(project) + "/**/"
	return []string{below + "node_modules", below + "__pycache__"}
}

// A ConfigChange is what connecting added to the user's config, or took out.
type ConfigChange struct {
	Rule       bool     `json:"rule"` // the one that lets edits go ahead
	Scratch    []string `json:"scratch"`
	Relaxed    []string `json:"relaxed,omitempty"` // what each of the other rules allows
	Checkpoint bool     `json:"checkpoint,omitempty"`
}

func (c *ConfigChange) addRule(configFile string, h host.Host, r standingRule) error {
	added, err := config.AddRule(configFile, r.Rule, origin(h)+": "+r.allows+" go ahead, and can be undone")
	if added {
		c.note(r)
	}
	return err
}

func (c *ConfigChange) removeRule(configFile string, r standingRule) error {
	removed, err := config.RemoveRule(configFile, r.Rule)
	if removed {
		c.note(r)
	}
	return err
}

func (c *ConfigChange) note(r standingRule) {
	if r.from == Edits {
		c.Rule = true
	} else {
		c.Relaxed = append(c.Relaxed, r.allows)
	}
}

// SetLeeway gives h the rules of that leeway in project, and takes out those of
// a wider one. The project's caches are scratch while any host has a rule.
func SetLeeway(configFile string, h host.Host, project string, leeway Leeway) (added, removed ConfigChange, err error) {
	rules := standingRules(h, project)
	for _, r := range rules {
		if leeway >= r.from {
			err = added.addRule(configFile, h, r)
		} else {
			err = removed.removeRule(configFile, r)
		}
		if err != nil {
			return added, removed, err
		}
	}
	if leeway > Strict {
		added.Scratch, err = config.AddScratch(configFile, scratchPatterns(project)...)
		return added, removed, err
	}
	file, err := config.Load(configFile)
	shared := slices.ContainsFunc(file.Rules, func(r config.Rule) bool {
		return r.Decision == config.Allow && slices.Equal(r.Paths, rules[0].Paths)
	})
	if err == nil && !shared {
		removed.Scratch, err = config.RemoveScratch(configFile, scratchPatterns(project)...)
	}
	return added, removed, err
}

func origin(h host.Host) string { return "from `files connect " + h.Name + "`" }

// HasStandingRule reports whether the config has a rule that connecting h in
// project wrote. Earlier versions left no other trace of a connection.
func HasStandingRule(configFile string, h host.Host, project string) bool {
	text, _ := os.ReadFile(configFile) // what cannot be read has no rules
	file, _ := config.Load(configFile)
	lines := strings.Split(string(text), "\n")
	want := standingRules(h, project)[0].Paths
	return slices.ContainsFunc(file.Rules, func(r config.Rule) bool {
		return slices.Equal(r.Paths, want) && r.Line <= len(lines) && strings.Contains(lines[r.Line-1], origin(h))
	})
}
