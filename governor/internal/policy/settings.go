package policy

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/config"
	"github.com/filegov/filegov/internal/disk/own"
	"github.com/filegov/filegov/internal/disk/paths"
)

// Settings are the operator's options that decide what a request may do. The
// fields are those of governor.Options.
type Settings struct {
	Home                 config.Home
	Roots, SavedRoots    []string
	Protect, Unprotect   []string
	Secrets              []string
	AskContainsProtected bool
	ProjectFiles         bool
	Rules                []model.Rule
	Commands             []model.CommandRule
	Scratch              []string
}

// RulesFrom converts the rules of a config file, naming each by its line.
func RulesFrom(rules []config.Rule, file string) (out []model.Rule) {
	for _, r := range rules {
		var ops []model.OpKind
		for _, name := range r.Ops {
			ops = append(ops, model.OpKind(name))
		}
		out = append(out, model.Rule{
			Name: fmt.Sprintf("%s:%d", file, r.Line), Decision: model.Decision(r.Decision),
			Ops: ops, Paths: r.Paths, Agents: r.Agents, MaxSize: r.MaxSize,
			MadeByRun: r.MadeByRun, Ignored: r.Ignored,
		})
	}
	return out
}

// CommandRulesFrom is RulesFrom for command rules.
func CommandRulesFrom(rules []config.CommandRule, file string) (out []model.CommandRule) {
	for _, r := range rules {
		out = append(out, model.CommandRule{Name: fmt.Sprintf("%s:%d", file, r.Line), Decision: model.Decision(r.Decision), Match: r.Match})
	}
	return out
}

// Check finds mistakes in the settings. It reads no project file: a broken one
// refuses requests, but must not stand in the way of an undo.
func (set *Settings) Check() error {
	pol, err := set.compile(set.CurrentTerms(), set.Rules, nil)
	if err != nil {
		return err
	}
	pol.Close()
	return nil
}

// Current returns the policy for a new request. The caller closes it.
func (set *Settings) Current() (*Policy, error) { return set.ForTerms(set.CurrentTerms()) }

// RootOf returns the innermost root, named or saved, that holds dir, or "".
func (set *Settings) RootOf(dir string) (innermost string) {
	if dir == "" {
		return ""
	}
	dir = paths.Real(dir)
	for _, root := range paths.RealAll(Union(set.Roots, set.SavedRoots)) {
		if paths.Within(root, dir) && len(root) > len(innermost) {
			innermost = root
		}
	}
	return innermost
}

// reserved lists filegov's own files. A home directory is reserved whole,
// unless a root lies inside it.
func (set *Settings) reserved(roots []string) []string {
	if set.Home == (config.Home{}) {
		return nil
	}
	// These may be links to somewhere else.
	files := []string{set.Home.ConfigFile(), set.Home.KeyFile(), set.Home.TrashDir(), set.Home.StoreFile(), set.Home.ChannelsDir()}
	files = append(files, set.Secrets...)
	resolver := paths.Resolver{}
	for _, dir := range Union([]string{set.Home.ConfigDir}, []string{set.Home.StateDir}) {
		actual := resolver.Of(dir)
		liesInside := func(root string) bool {
			rel, _ := paths.Rel(actual, resolver.Of(root))
			return rel != ""
		}
		if slices.ContainsFunc(roots, liesInside) {
			for _, name := range own.InHome() {
				files = append(files, filepath.Join(dir, name))
			}
		} else {
			files = append(files, dir)
		}
	}
	return files
}
