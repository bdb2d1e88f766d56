package simulate

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/filegov/filegov/confine"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/disk/pattern"
)

// A tree is the disk as it would be after the operations simulated so far. It
// holds only the entries that they have looked at.
type tree struct {
	gate    *confine.Gate
	top     *node
	touched []*node // all that was detached or created, in order
}

type node struct {
	confine.Entry
	parent   *node            // nil once it is deleted
	children map[string]*node // by key; nil for a name known to be free
	folds    bool             // keys are case-folded
	touched  bool

	// An entry that is on the disk:
	origin   string
	home     *node         // its parent there
	departed []*node       // its entries there that were detached at some point
	state    confine.State // when it was last measured

	// A file that the plan writes:
	content *Span
	like    string // the file on the disk whose metadata it keeps
}

func NewTree(gate *confine.Gate) *tree {
	return &tree{gate: gate, top: &node{Entry: confine.Entry{Mode: fs.ModeDir}, origin: "/"}}
}

// Lookup makes the tree a confine.View.
func (t *tree) Lookup(dir, name string) (confine.Entry, error) {
	n, err := t.Find(dir)
	if n != nil {
		n, err = t.child(n, name)
	}
	if n == nil {
		return confine.Entry{}, cmp.Or(err, fs.ErrNotExist)
	}
	return n.Entry, nil
}

// Find returns the node at a real path, or nil.
func (t *tree) Find(path string) (n *node, err error) {
	n = t.top
	for name := range strings.SplitSeq(path[1:], "/") {
		if name == "" {
			break
		}
		if n, err = t.child(n, name); n == nil {
			break
		}
	}
	return n, err
}

func (t *tree) child(dir *node, name string) (n *node, err error) {
	if !dir.Mode.IsDir() {
		return nil, nil
	}
	if dir.children == nil {
		if dir.folds, err = t.gate.Folds(dir.origin); err != nil {
			return nil, err
		}
		dir.children = map[string]*node{}
	}
	n, known := dir.children[dir.key(name)]
	if known || dir.origin == "" {
		return n, nil
	}
	entry, err := t.gate.Lookup(dir.origin, name)
	if errors.Is(err, fs.ErrNotExist) {
		dir.children[dir.key(name)] = nil
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	// Some disks find a name in another Unicode form, which has another key.
	if n, known = dir.children[dir.key(entry.Name)]; !known {
		n = &node{Entry: entry, parent: dir, home: dir, origin: paths.Join(dir.origin, entry.Name)}
		dir.children[dir.key(entry.Name)] = n
	}
	return n, nil
}

func (n *node) key(name string) string {
	if n.folds {
		return pattern.FoldCase(name)
	}
	return name
}

// atHome reports whether the node is in the directory, and under the name, that it has on the disk.
func (n *node) atHome() bool {
	_, name := paths.Split(n.origin)
	return n.home != nil && n.parent == n.home && n.Name == name
}

// path returns where the node is now, or "" if it or a directory above it is deleted.
func (t *tree) path(n *node) string {
	switch {
	case n == t.top:
		return "/"
	case n.parent == nil:
		return ""
	}
	if dir := t.path(n.parent); dir != "" {
		return paths.Join(dir, n.Name)
	}
	return ""
}

func (t *tree) touch(n *node) {
	if !n.touched {
		n.touched, t.touched = true, append(t.touched, n)
		if n.home != nil {
			n.home.departed = append(n.home.departed, n)
		}
	}
}

func (t *tree) detach(n *node) {
	n.parent.children[n.parent.key(n.Name)], n.parent = nil, nil
	t.touch(n)
}

// attach puts n at a free path that has been resolved, making the directories on the way.
func (t *tree) attach(n *node, path string) error {
	dir, name := paths.Split(path)
	parent, err := t.Find(dir)
	if err != nil {
		return err
	}
	if parent == nil {
		parent = &node{Entry: confine.Entry{Mode: fs.ModeDir}, children: map[string]*node{}}
		if err := t.attach(parent, dir); err != nil {
			return err
		}
		parent.folds = parent.parent.folds
	}
	n.parent, n.Name = parent, name
	parent.children[parent.key(name)] = n
	t.touch(n)
	return nil
}

// An arrival is an entry that the plan has put somewhere below a directory.
type arrival struct {
	rel  string
	node *node
}

// differences returns how the directory differs from its origin on the disk.
func (n *node) differences() (gone map[string]bool, arrivals []arrival) {
	if len(n.children) == 0 {
		return nil, nil
	}
	gone = map[string]bool{}
	var visit func(dir *node, rel string)
	visit = func(dir *node, rel string) {
		for _, left := range dir.departed {
			if _, name := paths.Split(left.origin); !left.atHome() {
				gone[paths.Join(rel, name)] = true
			}
		}
		for _, child := range dir.children {
			switch {
			case child == nil:
			case child.atHome():
				visit(child, paths.Join(rel, child.Name))
			default:
				arrivals = append(arrivals, arrival{paths.Join(rel, child.Name), child})
			}
		}
	}
	visit(n, "")
	slices.SortFunc(arrivals, func(a, b arrival) int { return strings.Compare(a.rel, b.rel) })
	return gone, arrivals
}

// LookAlike returns an existing path that reads like the missing one, or "".
func (t *tree) LookAlike(path string) string {
	n := t.top
	for name := range strings.SplitSeq(path[1:], "/") {
		next, _ := t.child(n, name) // an error only means no suggestion
		if next == nil && n.origin != "" {
			if twin := t.gate.LookAlike(n.origin, name); twin != "" {
				next, _ = t.child(n, twin)
			}
		}
		if n = next; n == nil {
			return ""
		}
	}
	return t.path(n)
}
