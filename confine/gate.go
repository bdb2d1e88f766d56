// Package confine decides which paths an agent may name.
//
// A [Gate] turns an untrusted path into a [Path]: a real location inside a
// root that no rule protects. It resolves one component at a time on open
// directories, and whatever later acts on a Path follows no link, so swapping
// a directory for a link cannot redirect it.
//
// A Gate does not keep two hard links apart: a file inside a root is admitted
// even if it has another name outside.
package confine

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/disk/pattern"
)

// Policy says what a Gate admits.
//
// Patterns are doublestar globs, matched without regard to case or Unicode
// form. One without a slash matches a name at any depth, one that starts with
// "/" or "~/" is absolute, and any other is relative to a root. A match on a
// directory covers all below it.
type Policy struct {
	// Roots are the directories whose contents can be reached.
	Roots []string
	// Anchors are further directories that relative patterns apply in. They
	// open nothing: they keep a root's restrictions in force when one of its
	// subdirectories is named as a root.
	Anchors []string
	// Protect adds to the default denylist, and Unprotect lifts from both.
	Protect, Unprotect []string
	// ProtectIn holds patterns that apply only inside one root or anchor.
	ProtectIn map[string][]string
	// Reserved are files and directories that nothing lifts.
	Reserved []string
}

// A Gate applies one Policy. It holds directories open and remembers what it
// saw, so make one for each piece of work, use it from one goroutine, and
// Close it.
type Gate struct {
	roots      []string
	denylist   *denylist
	dirs       fsys.Dirs
	lookAlikes map[string]map[string]string // directory, then skeleton, to name
}

// A Path is a real location that a Gate has admitted. It need not exist.
type Path struct{ actual, root, via string }

// String returns the absolute path, which has no link before its last name.
func (p Path) String() string { return p.actual }

// Root returns the outermost root that holds the path.
func (p Path) Root() string { return p.root }

// Via returns the final link that was followed to reach the path, or "".
func (p Path) Via() string { return p.via }

// New returns a Gate for policy. A root that does not exist right now, such as
// an unplugged disk, is no error and admits nothing.
func New(policy Policy) (*Gate, error) {
	g := &Gate{}
	resolver := paths.Resolver{}
	for _, root := range policy.Roots {
		if actual := resolver.Of(root); !slices.Contains(g.roots, actual) {
			g.roots = append(g.roots, actual)
		}
	}
	var err error
	if g.denylist, err = newDenylist(policy, g.roots, resolver); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	for _, root := range g.roots {
		if root == "/" {
			return nil, &ProtectedError{Path: root, Rule: ruleFilesystem}
		}
		verdict := g.denylist.at(root)
		if err := verdict.protects(root); err != nil {
			return nil, err
		}
	}
	return g, nil
}

// Close releases the directories that the Gate holds open.
func (g *Gate) Close() { g.dirs.Close() }

// Roots returns the real paths of the roots, in the order given.
func (g *Gate) Roots() []string { return slices.Clone(g.roots) }

// Admit gates a real path as the place of entry, which may be yet to come.
// Some rules depend on its Mode and Size.
func (g *Gate) Admit(path string, entry Entry) (Path, error) {
	if !filepath.IsAbs(path) || filepath.Clean(path) != path {
		return Path{}, invalid("%q is not a clean absolute path", path)
	}
	verdict := g.denylist.judge(path, entry)
	refusal := verdict.protects(path)
	root := g.rootOf(path)
	if root == "" {
		return Path{}, &OutsideError{Path: path, Roots: g.Roots(), Protected: refusal}
	}
	for _, r := range g.roots {
		if paths.Within(path, r) {
			return Path{}, &ProtectedError{Path: r, Rule: ruleRoot}
		}
	}
	if refusal != nil {
		return Path{}, refusal
	}
	if verdict.holdsReserved && fsys.IsLink(entry.Mode) {
		return Path{}, &ProtectedError{Path: path, Rule: ruleLeadsToOwn}
	}
	if _, err := g.dirs.Open(root); err != nil {
		return Path{}, fmt.Errorf("root %q is out of reach: %w", root, err)
	}
	return Path{actual: path, root: root}, nil
}

func (g *Gate) rootOf(path string) (outermost string) {
	for _, root := range g.roots {
		if paths.Within(root, path) && (outermost == "" || len(root) < len(outermost)) {
			outermost = root
		}
	}
	return outermost
}

// An Entry is one name in a directory.
type Entry struct {
	Name string // as the directory spells it
	Mode fs.FileMode
	Size int64
	Link string // the text of a symbolic link
}

// A View is a tree to resolve paths in. A Gate is the View of the disk; a
// caller that simulates changes lays its own over that.
type View interface {
	// Lookup finds name in the real directory dir. Its error matches
	// fs.ErrNotExist if there is no such entry.
	Lookup(dir, name string) (Entry, error)
}

// Lookup finds name in the real directory dir on the disk.
func (g *Gate) Lookup(dir, name string) (Entry, error) {
	g.dirs.Trim()
	d, err := g.dirs.Open(dir)
	if err != nil {
		return Entry{}, err
	}
	st, err := d.Stat(name)
	if err != nil {
		return Entry{}, err
	}
	entry := Entry{Name: name, Mode: st.Mode, Size: st.Size}
	if fsys.IsLink(st.Mode) {
		if entry.Link, err = d.Readlink(name); err != nil {
			return Entry{}, err
		}
	}
	if g.rootOf(dir) != "" {
		entry.Name, err = g.dirs.Spelling(dir, name)
	} else {
		entry.Name = g.towardsRoot(dir, name)
	}
	return entry, err
}

// towardsRoot returns an entry's name as a root spells it, if the entry is on the
// way to one. On a disk that ignores case, "Code/Shop" then leads to the root "code/shop".
func (g *Gate) towardsRoot(dir, name string) string {
	spelt := name
	for _, root := range g.roots {
		below, ok := paths.Rel(dir, root)
		next, _, _ := strings.Cut(below, "/")
		switch {
		case !ok:
		case next == name:
			return name
		case pattern.Fold(next) == pattern.Fold(name) && g.sameEntry(dir, next, name):
			spelt = next
		}
	}
	return spelt
}

func (g *Gate) sameEntry(dir, a, b string) bool {
	a, errA := g.dirs.Spelling(dir, a)
	b, errB := g.dirs.Spelling(dir, b)
	return errA == nil && errB == nil && a == b
}

// Folds reports whether the real directory dir, inside a root, takes names
// that differ only in case for the same name.
func (g *Gate) Folds(dir string) (bool, error) {
	if g.rootOf(dir) == "" {
		return false, nil
	}
	return g.dirs.Folds(dir)
}
