package confine

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/filegov/filegov/internal/disk/own"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/disk/pattern"
)

// Larger *.key files are slide decks.
const (
	keyRule    = "*.key"
	keyMaxSize = 64 << 10
)

var defaults = sync.OnceValue(func() (d struct{ protect, except pattern.Set }) {
	// The patterns are constants, and a test matches each one.
	_ = d.protect.Add(strings.Fields(".git .hg .svn .jj .ssh .aws .gnupg .kube .netrc .env .env.* id_rsa* id_ed25519* id_ecdsa* *.pem *.kdbx"), nil)
	_ = d.except.Add([]string{".env*.example", ".env*.sample", ".env*.template"}, nil)
	return d
})

type denylist struct {
	protect, unprotect pattern.Set
	protectIn          map[string]*pattern.Set // by folded directory
	reserved           map[string]string       // folded path to rule
	aboveReserved      map[string]bool
	paths              paths.Resolver
	needsPaths         bool
	home               string // folded
	dirs               map[string]verdict
}

// A verdict is what the rules say of one path, given all the names above it.
type verdict struct {
	path, name string // folded; path is left empty for files where no rule reads it
	// The first rule of each kind that matched here or above.
	reserved, builtin, custom string
	lifted                    bool // by a pattern with a slash
	liftedByName              bool
	vendored                  bool
	holdsReserved             bool
	local                     []*pattern.Set
	inHome                    *homeEntry // nil unless the path is a credential of the home directory or leads to one
}

func newDenylist(policy Policy, roots []string, resolver paths.Resolver) (*denylist, error) {
	d := &denylist{
		paths:     resolver,
		protectIn: map[string]*pattern.Set{},
		reserved:  map[string]string{}, aboveReserved: map[string]bool{},
		dirs: map[string]verdict{"/": {holdsReserved: true}},
	}
	anchors := resolver.OfAll(policy.Anchors)
	// A root inside an anchor lifts by the anchor's paths, not by its own.
	lifting := slices.Clone(anchors)
	for _, root := range roots {
		if !slices.ContainsFunc(anchors, func(anchor string) bool { return paths.Within(anchor, root) }) {
			lifting = append(lifting, root)
		}
	}
	if err := d.protect.Add(policy.Protect, slices.Concat(anchors, roots)); err != nil {
		return nil, err
	}
	if err := d.unprotect.Add(policy.Unprotect, lifting); err != nil {
		return nil, err
	}
	d.needsPaths = d.protect.HasPaths() || d.unprotect.HasPaths()
	for dir, patterns := range policy.ProtectIn {
		dir = resolver.Of(dir)
		set := &pattern.Set{}
		if err := set.Add(patterns, []string{dir}); err != nil {
			return nil, err
		}
		d.protectIn[pattern.Fold(dir)] = set
		d.needsPaths = d.needsPaths || set.HasPaths()
	}
	for _, path := range policy.Reserved {
		d.reserve(path, ruleOwn)
	}
	home, _ := paths.Home() // without one there are no settings or credentials in it
	if home != "" {
		d.home = pattern.Fold(resolver.Of(home))
	}
	for _, dir := range append([]string{home}, roots...) {
		d.reserveLinkedSettings(dir)
	}
	return d, nil
}

// reserve protects path, what it resolves to, and every link on the way there.
func (d *denylist) reserve(path, rule string) {
	path, _ = filepath.Abs(path)
	actual := d.paths.Of(path)
	d.reserved[pattern.Fold(actual)] = rule
	above := slices.Collect(paths.Ancestors(actual))
	if actual != path {
		d.reserved[pattern.Fold(d.paths.OfEntry(path))] = rule
		for dir := range paths.Ancestors(path) {
			above = append(above, d.paths.OfEntry(dir))
		}
	}
	for _, dir := range above {
		d.aboveReserved[pattern.Fold(dir)] = true
	}
}

// at returns the verdict on a directory.
func (d *denylist) at(dir string) verdict {
	v, ok := d.dirs[dir]
	if !ok {
		v = d.judge(dir, Entry{Mode: fs.ModeDir})
		d.dirs[dir] = v
	}
	return v
}

func (d *denylist) judge(path string, entry Entry) verdict {
	if path == "/" {
		return d.dirs[path]
	}
	dir, name := paths.Split(path)
	parent := d.at(dir)
	return d.step(&parent, name, entry.Mode, entry.Size)
}

// step extends a directory's verdict to one of its entries. It runs for every
// entry of a tree, on several goroutines.
func (d *denylist) step(parent *verdict, name string, mode fs.FileMode, size int64) verdict {
	v := *parent
	v.name = pattern.Fold(name)
	v.path = ""
	if mode.IsDir() || d.needsPaths || parent.holdsReserved {
		v.path = parent.path + "/" + v.name
	}
	v.holdsReserved = d.aboveReserved[v.path]
	v.vendored = parent.vendored || parent.name == "node_modules" || parent.name == "site-packages"
	v.lifted = v.lifted || d.unprotect.MatchPath(v.path) != ""
	v.liftedByName = v.liftedByName || d.unprotect.MatchName(v.name) != ""

	if v.reserved == "" {
		v.reserved = d.reservedRule(parent, &v, mode)
	}
	// A lifted name does not open a default rule above it: lifting "*.pem"
	// leaves ".ssh/key.pem" protected.
	if v.builtin == "" && !v.vendored && !v.liftedByName {
		v.builtin = builtinRule(v.name, mode, size)
	}
	v.inHome = d.homeEntry(parent, &v)
	if v.builtin == "" && v.inHome != nil && !v.liftedByName {
		v.builtin = v.inHome.rule
	}
	if v.custom == "" {
		v.custom = matchIn(&d.protect, &v)
	}
	for i := 0; i < len(v.local) && v.custom == ""; i++ {
		v.custom = matchIn(v.local[i], &v)
	}
	if set := d.protectIn[v.path]; set != nil {
		v.local = append(slices.Clip(v.local), set)
	}
	return v
}

func (d *denylist) homeEntry(parent, v *verdict) *homeEntry {
	if parent.inHome != nil {
		return parent.inHome.below[v.name]
	}
	// A project in the home directory is the usual root, and must not pay for the tree.
	if d.home != "" && parent.path == d.home && startsCredential(v.name) {
		return credentialTree().below[v.name]
	}
	return nil
}

func matchIn(set *pattern.Set, v *verdict) string {
	if rule := set.MatchName(v.name); rule != "" {
		return rule
	}
	return set.MatchPath(v.path)
}

func (d *denylist) reservedRule(parent, v *verdict, mode fs.FileMode) string {
	if rule := d.reserved[v.path]; rule != "" {
		return rule
	}
	switch {
	case v.name == own.LocalTrash, v.name == own.ProjectFile:
		return ruleOwn
	case v.vendored: // packages ship their authors' settings by accident
		return ""
	case isHostSetting(parent.path, v.name, mode):
		return ruleHost
	}
	return ""
}

func builtinRule(name string, mode fs.FileMode, size int64) string {
	sets := defaults()
	if rule := sets.protect.MatchName(name); rule != "" && sets.except.MatchName(name) == "" {
		return rule
	}
	if !mode.IsDir() && size <= keyMaxSize && strings.HasSuffix(name, keyRule[1:]) {
		return keyRule
	}
	return ""
}

// protects returns the rule that protects the path itself, or nil.
func (v *verdict) protects(path string) *ProtectedError {
	switch {
	case v.reserved != "":
		return &ProtectedError{Path: path, Rule: v.reserved}
	case v.lifted:
		return nil
	case v.builtin != "":
		return &ProtectedError{Path: path, Rule: v.builtin, Liftable: true}
	case v.custom != "" && !v.liftedByName:
		return &ProtectedError{Path: path, Rule: v.custom, Liftable: true}
	}
	return nil
}
