package connect

import (
	"slices"

	"github.com/filegov/filegov/internal/config"
	"github.com/filegov/filegov/internal/disk/pattern"
	"github.com/filegov/filegov/internal/hook/host"
)

// The entries that let a host's edits flow name the project in full. That keeps
// them out of other roots, and tells them from the user's own.

func editRule(h host.Host, project string) config.Rule {
	return config.Rule{Decision: config.Allow, Ops: []string{"overwrite"}, Paths: []string{pattern.Quote(project) + "/**"}, Agents: []string{h.Name}}
}

func scratchPatterns(project string) []string {
	below := pattern.Quote(project) + "/**/"
	return []string{below + "node_modules", below + "__pycache__"}
}

// A ConfigChange is what [AllowEdits] added to the user's config, or [AskForEdits] took out.
type ConfigChange struct {
	Rule    bool     `json:"rule"`
	Scratch []string `json:"scratch"`
}

// AllowEdits lets h overwrite the project's files once they are saved, and makes its caches scratch.
func AllowEdits(configFile string, h host.Host, project string) (change ConfigChange, err error) {
	change.Rule, err = config.AddRule(configFile, editRule(h, project), "from `files connect "+h.Name+"`: edits go ahead, and can be undone")
	if err == nil {
		change.Scratch, err = config.AddScratch(configFile, scratchPatterns(project)...)
	}
	return change, err
}

// AskForEdits reverses [AllowEdits]. The scratch patterns stay while another host's rule for the project does.
func AskForEdits(configFile string, h host.Host, project string) (change ConfigChange, err error) {
	if change.Rule, err = config.RemoveRule(configFile, editRule(h, project)); err != nil {
		return change, err
	}
	file, err := config.Load(configFile)
	shared := slices.ContainsFunc(file.Rules, func(r config.Rule) bool {
		return r.Decision == config.Allow && slices.Equal(r.Paths, editRule(h, project).Paths)
	})
	if err == nil && !shared {
		change.Scratch, err = config.RemoveScratch(configFile, scratchPatterns(project)...)
	}
	return change, err
}
