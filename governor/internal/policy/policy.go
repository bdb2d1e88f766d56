package policy

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"sync"

	"github.com/filegov/filegov/confine"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/config"
	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/disk/own"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/disk/pattern"
	"github.com/filegov/filegov/internal/failure"
)

// ReadHead returns up to limit bytes of the file at a real path, through the gate.
func (p *Policy) ReadHead(actual string, limit int64) ([]byte, error) {
	path, err := p.Gate.Resolve(actual, confine.ResolveOptions{})
	if err != nil {
		return nil, err
	}
	f, err := p.Gate.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, limit))
}

func RulesFrom(rules []config.Rule, file string) (out []model.Rule) {
	for _, r := range rules {
		out = append(out, model.Rule{
			Name: fmt.Sprintf("%s:%d", file, r.Line), Decision: model.Decision(r.Decision),
			Ops: paths.Retype[model.OpKind](r.Ops), Paths: r.Paths, Agents: r.Agents, MaxSize: r.MaxSize,
			MadeByRun: r.MadeByRun, Ignored: r.Ignored,
		})
	}
	return out
}

func CommandRulesFrom(rules []config.CommandRule, file string) (out []model.CommandRule) {
	for _, r := range rules {
		out = append(out, model.CommandRule{Name: fmt.Sprintf("%s:%d", file, r.Line), Decision: model.Decision(r.Decision), Match: r.Match})
	}
	return out
}

// Terms are the roots and denylist that admit a request. They are sealed with it.
type Terms struct {
	Roots     []string        `cbor:"1,keyasint,omitempty"`
	Saved     []string        `cbor:"2,keyasint,omitempty"`
	Protect   []string        `cbor:"3,keyasint,omitempty"`
	Unprotect []string        `cbor:"4,keyasint,omitempty"`
	ProtectIn []LocalPatterns `cbor:"5,keyasint,omitempty"`
	Ask       bool            `cbor:"6,keyasint,omitempty"`
	// IgnoreFinder says that directories are sealed without their .DS_Store files.
	IgnoreFinder bool `cbor:"60,keyasint,omitempty"`
}

// LocalPatterns are those of a project file, which hold only in its directory.
type LocalPatterns struct {
	Dir      string   `cbor:"1,keyasint,omitempty"`
	Patterns []string `cbor:"2,keyasint,omitempty"`
}

func (set *Settings) CurrentTerms() Terms {
	return Terms{
		Roots: set.Roots, Saved: paths.RealAll(set.SavedRoots),
		Protect: set.Protect, Unprotect: set.Unprotect, Ask: set.AskContainsProtected,
		IgnoreFinder: fsys.OnMac(),
	}
}

// And returns the sealed terms t tightened by today's: it protects what either
// protects and lifts only what both lift.
func (t Terms) And(today Terms) Terms {
	t.Saved = Union(t.Saved, today.Saved)
	t.Protect = Union(t.Protect, today.Protect)
	t.Unprotect = slices.DeleteFunc(slices.Clone(t.Unprotect), func(p string) bool { return !slices.Contains(today.Unprotect, p) })
	t.Ask = t.Ask && today.Ask
	return t
}

func Union[S ~string](a, b []S) []S {
	a = slices.Clone(a)
	for _, s := range b {
		if !slices.Contains(a, s) {
			a = append(a, s)
		}
	}
	return a
}

// A Policy is the gate and the rules, ready for one piece of work.
type Policy struct {
	Terms    Terms
	Gate     *confine.Gate
	Rules    []*Rule
	commands []commandRule
	Broken   []brokenProject
	// Origins is nil unless checkpoints are at hand to say where files came from.
	Origins Origins
	ignored map[string][]string // what listIgnored has said of each directory

	scratch    pattern.Set
	badScratch error           // a mistake in its patterns, which stops only a Hook
	ownDirs    func() []string // the real paths of filegov's directories
}

// A brokenProject is a directory whose project file cannot be read. Nothing is
// decided there until it is mended, and other roots go on as before.
type brokenProject struct {
	dir string
	Err error
}

func (p *Policy) Close() { p.Gate.Close() }

// CheckKnown fails if the rules for one of the real paths could not be read.
func (p *Policy) CheckKnown(named ...string) error {
	for _, b := range p.Broken {
		if slices.ContainsFunc(named, func(path string) bool { return paths.Overlap(b.dir, path) }) {
			return failure.Explain(b.Err)
		}
	}
	return nil
}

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
	var broken []brokenProject
	roots := paths.RealAll(t.Roots)
	for _, dir := range Union(roots, t.Saved) {
		if !slices.ContainsFunc(roots, func(root string) bool { return paths.Overlap(root, dir) }) {
			continue
		}
		project, err := config.LoadProject(dir)
		if err != nil {
			broken = append(broken, brokenProject{dir, err})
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
		if slices.ContainsFunc(roots, func(root string) bool { rel, _ := paths.Rel(actual, resolver.Of(root)); return rel != "" }) {
			for _, name := range own.InHome() {
				files = append(files, filepath.Join(dir, name))
			}
		} else {
			files = append(files, dir)
		}
	}
	return files
}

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
