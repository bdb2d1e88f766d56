package shell

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"
)

type nodeKind int

const (
	absent nodeKind = iota
	regular
	directory
	symlink
	special // a pipe, socket or character device: writing to it destroys nothing
)

// A node is one name on the disk, whether or not anything has that name.
type node struct {
	parent *node
	name   string
	content
}

type content struct {
	kind nodeKind
	// origin is where this content really lies; empty if the command made it.
	origin string
	// copied marks a copy of origin, and linked a copy that is a hard link.
	copied, linked bool
	// also lists what would be here instead had an earlier move failed.
	also     []string
	target   string
	children map[string]*node
	listed   bool
	assured  bool
	failure  error // why it could not be examined
}

// surelyDir reports whether n is a directory whichever steps have failed.
func (n *node) surelyDir() bool {
	return n.kind == directory && (n.assured || !n.copied && n.origin == n.path())
}

func (n *node) exists() bool { return n.kind != absent }

func (n *node) path() string {
	parts := []string{}
	for ; n.parent != nil; n = n.parent {
		parts = append(parts, n.name)
	}
	slices.Reverse(parts)
	return "/" + strings.Join(parts, "/")
}

func (n *node) within(dir *node) bool {
	for ; n != nil; n = n.parent {
		if n == dir {
			return true
		}
	}
	return false
}

func (n *node) adopt(name string) *node {
	if n.children == nil {
		n.children = map[string]*node{}
	}
	child := &node{parent: n, name: name}
	n.children[name] = child
	return child
}

func (n *node) child(name string) *node {
	if child, ok := n.children[name]; ok {
		return child
	}
	child := n.adopt(name)
	if n.kind == directory && n.origin != "" {
		info, err := os.Lstat(path.Join(n.origin, name))
		switch {
		case err == nil:
			child.load(info.Mode())
		case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR), isImpossibleName(name, err):
		default:
			// It may exist: sudo could reach it, or a shorter path from nearby.
			child.load(0)
			child.failure = err
		}
	}
	return child
}

// isImpossibleName reports whether err blames the length of name, and not that of the whole path.
func isImpossibleName(name string, err error) bool {
	return errors.Is(err, syscall.ENAMETOOLONG) && len(name) > maxName
}

// unexamined returns why the disk would not say what is at n, or nil.
func (n *node) unexamined() error {
	for ; n != nil; n = n.parent {
		if n.failure != nil {
			return n.failure
		}
	}
	return nil
}

func (n *node) load(mode fs.FileMode) {
	n.content = content{kind: regular, origin: path.Join(n.parent.origin, n.name), copied: n.parent.copied}
	switch {
	case mode.IsDir():
		n.kind = directory
	case mode&fs.ModeSymlink != 0:
		n.target, n.failure = os.Readlink(n.origin)
		if n.failure == nil {
			n.kind = symlink
		}
	case mode&(fs.ModeNamedPipe|fs.ModeSocket|fs.ModeCharDevice) != 0:
		n.kind = special
	}
}

// entries returns what a directory holds, by name. One that cannot be read
// holds a file of unknown name.
func (a *analyzer) entries(dir *node) []*node {
	if dir.kind != directory || !a.spend(1) {
		return nil
	}
	if !dir.listed && dir.origin != "" {
		found, err := os.ReadDir(dir.origin)
		if err != nil {
			dir.adopt(unknown).load(0)
		}
		for _, entry := range found {
			if dir.children[entry.Name()] == nil {
				dir.adopt(entry.Name()).load(entry.Type())
			}
		}
		dir.listed = true
	}
	if !a.spend(len(dir.children)) {
		return nil
	}
	var entries []*node
	for _, name := range slices.Sorted(maps.Keys(dir.children)) {
		if child := dir.children[name]; child.exists() {
			entries = append(entries, child)
		}
	}
	return entries
}

// mayHoldMore reports whether an earlier program may have filled a directory
// that was empty or missing when the command began.
func (a *analyzer) mayHoldMore(dir *node) bool {
	return a.opaque && (!dir.exists() || dir.kind == directory && (dir.origin == "" || len(a.entries(dir)) == 0))
}

// become gives n the content of another node, or a copy of it.
func (n *node) become(other *node, copied bool) {
	children := other.children
	n.content = other.content
	n.children = nil
	n.assured = false
	if copied {
		n.copied = true
		n.linked = false
		n.also = nil
	}
	for name, child := range children {
		n.adopt(name).become(child, copied)
	}
}

// create puts something of the command's own making at n.
func (n *node) create(kind nodeKind) {
	n.content = content{kind: kind}
	n.makeParents()
}

func (n *node) makeParents() {
	for p := n.parent; p != nil && !p.exists(); p = p.parent {
		p.kind = directory
	}
}

// size counts the names at and below n that have been looked at.
func (n *node) size() int {
	size := 1
	for _, child := range n.children {
		size += child.size()
	}
	return size
}

// holds returns the real paths of the user's files that lie at or below n.
func (n *node) holds() []string {
	held := slices.Clone(n.also)
	own := n.origin != "" && !n.copied
	if own {
		held = append(held, n.origin)
	}
	for _, child := range n.children {
		for _, p := range child.holds() {
			if !own || !strings.HasPrefix(p, strings.TrimSuffix(n.origin, "/")+"/") {
				held = append(held, p)
			}
		}
	}
	slices.Sort(held)
	return slices.Compact(held)
}

// A node is an [fs.DirEntry], for globs.

func (n *node) Name() string               { return n.name }
func (n *node) IsDir() bool                { return n.kind == directory }
func (n *node) Info() (fs.FileInfo, error) { return os.Lstat(n.origin) }

func (n *node) Type() fs.FileMode {
	return [...]fs.FileMode{directory: fs.ModeDir, symlink: fs.ModeSymlink, special: fs.ModeIrregular}[n.kind]
}
