// Package tree models the disk as it would be after some changes, without
// making them. Requests play their operations on it, and undo plays their
// inverses; both then hand the difference to the journal.
//
// A tree reads the disk lazily and holds only the entries that were looked at.
// Each node remembers where it is on the disk, so moving a directory costs the
// same whatever it holds: after "a" moves to "b", finding "b/f" reads "a/f".
package tree

import (
	"cmp"
	"errors"
	"io/fs"
	"strings"

	"github.com/filegov/filegov/confine"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/disk/pattern"
)

// A Disk answers questions about real directories. A *confine.Gate is one.
type Disk interface {
	confine.View
	// Folds reports whether dir ignores the case of names.
	Folds(dir string) (bool, error)
	// LookAlike returns an entry of dir that a reader would take for name, or "".
	LookAlike(dir, name string) string
}

// A Tree is the disk as it would be after the changes made to it so far. Each
// node carries a T for the tree's user.
type Tree[T any] struct {
	disk    Disk
	top     *Node[T]
	touched []*Node[T]

	// The entry that Lookup found last. The gate looks up one name after the
	// other, and would otherwise walk down from the top for each.
	last    *Node[T]
	lastDir string // the directory that it was found in
}

// A Node is one file, link or directory. To add a new one, fill in Entry and Attach it.
type Node[T any] struct {
	confine.Entry
	// Origin is where the entry is on the disk, or "" if it is new.
	Origin string
	Data   T

	parent   *Node[T]            // nil while it is detached
	home     *Node[T]            // its parent on the disk
	children map[string]*Node[T] // by key; nil for a name known to be free
	departed []*Node[T]          // its entries on the disk that were detached at some point
	folds    bool                // keys are case-folded
	touched  bool
}

// New returns a tree that does not yet differ from the disk.
func New[T any](disk Disk) *Tree[T] {
	return &Tree[T]{disk: disk, top: &Node[T]{Entry: confine.Entry{Mode: fs.ModeDir}, Origin: "/"}}
}

// Lookup makes the tree a confine.View.
func (t *Tree[T]) Lookup(dir, name string) (confine.Entry, error) {
	n, err := t.findFromLast(dir)
	if n != nil {
		n, err = t.Child(n, name)
	}
	if n == nil {
		return confine.Entry{}, cmp.Or(err, fs.ErrNotExist)
	}
	t.last = n
	t.lastDir = dir
	return n.Entry, nil
}

func (t *Tree[T]) findFromLast(path string) (*Node[T], error) {
	dir, name := paths.Split(path)
	if t.last != nil && dir == t.lastDir && name == t.last.Name {
		return t.last, nil
	}
	return t.Find(path)
}

// Find returns the node at a real path, or nil.
func (t *Tree[T]) Find(path string) (*Node[T], error) {
	n := t.top
	for name := range strings.SplitSeq(path[1:], "/") {
		if name == "" {
			break
		}
		child, err := t.Child(n, name)
		if child == nil {
			return nil, err
		}
		n = child
	}
	if n.Origin == path {
		n.Origin = path // callers keep their paths, so one copy of the text will do
	}
	return n, nil
}

// Child returns the entry of dir with that name, or nil.
func (t *Tree[T]) Child(dir *Node[T], name string) (*Node[T], error) {
	if !dir.Mode.IsDir() {
		return nil, nil
	}
	if err := t.open(dir); err != nil {
		return nil, err
	}
	n, known := dir.children[dir.key(name)]
	if known || dir.Origin == "" {
		return n, nil
	}
	entry, err := t.disk.Lookup(dir.Origin, name)
	if errors.Is(err, fs.ErrNotExist) {
		dir.children[dir.key(name)] = nil
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	// Some disks find a name in another Unicode form, which has another key.
	n, known = dir.children[dir.key(entry.Name)]
	if !known {
		n = &Node[T]{Entry: entry, Origin: paths.Join(dir.Origin, entry.Name), parent: dir, home: dir}
		dir.children[dir.key(entry.Name)] = n
	}
	return n, nil
}

// open prepares a directory to hold nodes. A new one treats case as its parent does.
func (t *Tree[T]) open(dir *Node[T]) (err error) {
	switch {
	case dir.children != nil:
		return nil
	case dir.Origin != "":
		if dir.folds, err = t.disk.Folds(dir.Origin); err != nil {
			return err
		}
	case dir.parent != nil:
		dir.folds = dir.parent.folds
	}
	dir.children = map[string]*Node[T]{}
	return nil
}

func (n *Node[T]) key(name string) string {
	if n.folds {
		return pattern.FoldCase(name)
	}
	return name
}

// Parent returns the directory that holds n now, or nil if n is detached.
func (n *Node[T]) Parent() *Node[T] { return n.parent }

// Home returns the directory that holds n on the disk, or nil if n is new.
func (n *Node[T]) Home() *Node[T] { return n.home }

// AtHome reports whether n is in the directory, and under the name, that it has on the disk.
func (n *Node[T]) AtHome() bool {
	if n.home == nil || n.parent != n.home {
		return false
	}
	_, name := paths.Split(n.Origin)
	return n.Name == name
}

// Path returns where n is now, or "" if it or a directory above it is detached.
func (t *Tree[T]) Path(n *Node[T]) string {
	size := 0
	for up := n; up != t.top; up = up.parent {
		if up.parent == nil {
			return ""
		}
		size += 1 + len(up.Name)
	}
	path := make([]byte, size)
	for up := n; up != t.top; up = up.parent {
		size -= 1 + len(up.Name)
		path[size] = '/'
		copy(path[size+1:], up.Name)
	}
	return cmp.Or(string(path), "/")
}

// Touched returns every node that was detached or attached, in the order of its first change.
func (t *Tree[T]) Touched() []*Node[T] { return t.touched }

func (t *Tree[T]) touch(n *Node[T]) {
	if n.touched {
		return
	}
	n.touched = true
	t.touched = append(t.touched, n)
	if n.home != nil {
		n.home.departed = append(n.home.departed, n)
	}
}

// Detach takes n out of its directory. It keeps what it holds, and can be attached again.
func (t *Tree[T]) Detach(n *Node[T]) {
	t.last = nil
	n.parent.children[n.parent.key(n.Name)] = nil
	n.parent = nil
	t.touch(n)
}

// Attach puts a new or detached node at a free real path, and makes the directories on the way.
func (t *Tree[T]) Attach(n *Node[T], path string) error {
	dir, name := paths.Split(path)
	parent, err := t.Find(dir)
	if err != nil {
		return err
	}
	if parent == nil {
		parent = &Node[T]{Entry: confine.Entry{Mode: fs.ModeDir}}
		if err := t.Attach(parent, dir); err != nil {
			return err
		}
	}
	return t.AttachTo(parent, name, n)
}

// AttachTo puts a new or detached node in dir, under a name that is free.
func (t *Tree[T]) AttachTo(dir *Node[T], name string, n *Node[T]) error {
	if err := t.open(dir); err != nil {
		return err
	}
	n.parent = dir
	n.Name = name
	dir.children[dir.key(name)] = n
	t.touch(n)
	return nil
}

// LookAlike returns an existing path that reads like the missing one, or "".
func (t *Tree[T]) LookAlike(path string) string {
	n := t.top
	for name := range strings.SplitSeq(path[1:], "/") {
		next, _ := t.Child(n, name) // an error only means no suggestion
		if next == nil && n.Origin != "" {
			if similar := t.disk.LookAlike(n.Origin, name); similar != "" {
				next, _ = t.Child(n, similar)
			}
		}
		if next == nil {
			return ""
		}
		n = next
	}
	return t.Path(n)
}
