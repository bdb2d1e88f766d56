package governor

import (
	"path/filepath"
	"slices"

	"github.com/filegov/filegov/confine"
	"github.com/filegov/filegov/internal/config"
	"github.com/filegov/filegov/internal/disk/paths"
)

// terms are the roots and denylist that admit a request. They are sealed with it.
type terms struct {
	Roots     []string
	Saved     []string
	Protect   []string
	Unprotect []string
	ProtectIn []localPatterns
	Ask       bool
}

// localPatterns are those of a project file, which hold only in its directory.
type localPatterns struct {
	dir      string
	patterns []string
}

func (g *Governor) todays() terms {
	return terms{
		Roots: g.opts.Roots, Saved: paths.RealAll(g.opts.SavedRoots),
		Protect: g.opts.Protect, Unprotect: g.opts.Unprotect, Ask: g.opts.AskContainsProtected,
	}
}

// and returns the sealed terms t tightened by today's: it protects what either
// protects and lifts only what both lift.
func (t terms) and(today terms) terms {
	t.Saved = union(t.Saved, today.Saved)
	t.Protect = union(t.Protect, today.Protect)
	t.Unprotect = slices.DeleteFunc(slices.Clone(t.Unprotect), func(p string) bool { return !slices.Contains(today.Unprotect, p) })
	t.Ask = t.Ask && today.Ask
	return t
}

func union[S ~string](a, b []S) []S {
	a = slices.Clone(a)
	for _, s := range b {
		if !slices.Contains(a, s) {
			a = append(a, s)
		}
	}
	return a
}

// A policy is the gate and the rules, ready for one piece of work.
type policy struct {
	terms    terms
	gate     *confine.Gate
	rules    []*rule
	commands []CommandRule
	broken   []brokenProject
}

// A brokenProject is a directory whose project file cannot be read. Nothing is
// decided there until it is mended, and other roots go on as before.
type brokenProject struct {
	dir string
	err error
}

func (p *policy) close() { p.gate.Close() }

// checkKnown fails if the rules for one of the real paths could not be read.
func (p *policy) checkKnown(named ...string) error {
	for _, b := range p.broken {
		if slices.ContainsFunc(named, func(path string) bool { return paths.Overlap(b.dir, path) }) {
			return explain(b.err)
		}
	}
	return nil
}

// policy compiles t together with the project files that bear on its roots.
func (g *Governor) policy(t terms) (*policy, error) {
	rules, commands := slices.Clone(g.opts.Rules), slices.Clone(g.opts.Commands)
	if !g.opts.ProjectFiles {
		return g.compile(t, rules, commands)
	}
	var broken []brokenProject
	roots := paths.RealAll(t.Roots)
	for _, dir := range union(roots, t.Saved) {
		if !slices.ContainsFunc(roots, func(root string) bool { return paths.Overlap(root, dir) }) {
			continue
		}
		project, err := config.LoadProject(dir)
		if err != nil {
			broken = append(broken, brokenProject{dir, err})
			continue
		}
		if len(project.Protect) > 0 {
			t.ProtectIn = append(slices.Clip(t.ProtectIn), localPatterns{dir, project.Protect})
		}
		file := filepath.Join(dir, config.ProjectFile)
		for _, r := range rulesFrom(project.Rules, file) {
			r.Roots = []string{dir}
			rules = append(rules, r)
		}
		for _, r := range commandRulesFrom(project.Commands, file) {
			r.root = dir
			commands = append(commands, r)
		}
	}
	p, err := g.compile(t, rules, commands)
	if err == nil {
		p.broken = broken
	}
	return p, err
}

func (g *Governor) compile(t terms, rules []Rule, commands []CommandRule) (*policy, error) {
	protectIn := map[string][]string{}
	for _, local := range t.ProtectIn {
		protectIn[local.dir] = union(protectIn[local.dir], local.patterns)
	}
	gate, err := confine.New(confine.Policy{
		Roots: t.Roots, Anchors: t.Saved, Protect: t.Protect, Unprotect: t.Unprotect, ProtectIn: protectIn, Reserved: g.reserved(t.Roots),
	})
	if err != nil {
		e := asError(err)
		if e.Code == CodeProtected {
			e.Message, e.Hint = "cannot be a root: "+e.Message, "name another directory; `files roots remove DIR` forgets a saved one"
		}
		return nil, e
	}
	t.Roots = gate.Roots()
	p := &policy{terms: t, gate: gate, commands: commands}
	for _, r := range rules {
		compiled, err := compileRule(r, slices.Concat(t.Roots, t.Saved))
		if err != nil {
			return nil, err
		}
		p.rules = append(p.rules, compiled)
	}
	return p, nil
}

// reserved lists filegov's own files. A home directory is reserved whole,
// unless a root lies inside it.
func (g *Governor) reserved(roots []string) []string {
	// These may be links to somewhere else.
	own := []string{g.home.ConfigFile(), g.home.KeyFile(), g.home.TrashDir(), g.home.StoreFile()}
	resolver := paths.Resolver{}
	for _, dir := range union([]string{g.home.ConfigDir}, []string{g.home.StateDir}) {
		actual := resolver.Of(dir)
		if slices.ContainsFunc(roots, func(root string) bool { rel, _ := paths.Rel(actual, resolver.Of(root)); return rel != "" }) {
			for _, name := range []string{"content", "state.lock", "work.lock", "tokens.json", "tokens.lock"} {
				own = append(own, filepath.Join(dir, name))
			}
		} else {
			own = append(own, dir)
		}
	}
	return own
}
