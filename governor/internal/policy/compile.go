package policy

import (
	"path/filepath"
	"slices"
	"sync"

	"github.com/filegov/filegov/confine"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/config"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/failure"
)

// ForTerms compiles t together with the project files that bear on its roots.
func (set *Settings) ForTerms(t Terms) (*Policy, error) {
	rules := slices.Clone(set.Rules)
	var commands []commandRule
	for _, r := range set.Commands {
		commands = append(commands, commandRule{CommandRule: r})
	}
	if !set.ProjectFiles {
		return set.compile(t, rules, commands)
	}
	var broken []BrokenProject
	roots := paths.RealAll(t.Roots)
	for _, dir := range Union(roots, t.Saved) {
		if !slices.ContainsFunc(roots, func(root string) bool { return paths.Overlap(root, dir) }) {
			continue
		}
		project, err := config.LoadProject(dir)
		if err != nil {
			broken = append(broken, BrokenProject{dir, err})
			continue
		}
		if len(project.Protect) > 0 {
			t.ProtectIn = append(slices.Clip(t.ProtectIn), LocalPatterns{dir, project.Protect})
		}
		file := filepath.Join(dir, config.ProjectFile)
		for _, r := range RulesFrom(project.Rules, file) {
			r.Roots = []string{dir}
			rules = append(rules, r)
		}
		for _, r := range CommandRulesFrom(project.Commands, file) {
			commands = append(commands, commandRule{r, dir})
		}
	}
	p, err := set.compile(t, rules, commands)
	if err == nil {
		p.Broken = broken
	}
	return p, err
}

func (set *Settings) compile(t Terms, rules []model.Rule, commands []commandRule) (*Policy, error) {
	protectIn := map[string][]string{}
	for _, local := range t.ProtectIn {
		protectIn[local.Dir] = Union(protectIn[local.Dir], local.Patterns)
	}
	gate, err := confine.New(confine.Policy{
		Roots: t.Roots, Anchors: t.Saved, Protect: t.Protect, Unprotect: t.Unprotect, ProtectIn: protectIn, Reserved: set.reserved(t.Roots),
	})
	if err != nil {
		e := failure.From(err)
		if e.Code == model.CodeProtected {
			e.Message = "cannot be a root: " + e.Message
			e.Hint = "name another directory; `files roots remove DIR` forgets a saved one"
			e.Reason = model.ReasonSetup
		}
		return nil, e
	}
	t.Roots = gate.Roots()
	p := &Policy{Terms: t, Gate: gate, commands: commands}
	p.badScratch = p.scratch.Add(set.Scratch, t.Roots)
	p.ownDirs = sync.OnceValue(func() []string { return paths.RealAll(set.Home.Dirs()) })
	for _, r := range rules {
		compiled, err := compileRule(r, slices.Concat(t.Roots, t.Saved))
		if err != nil {
			return nil, err
		}
		p.Rules = append(p.Rules, compiled)
	}
	return p, nil
}
