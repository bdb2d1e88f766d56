package tree

import (
	"slices"
	"strings"

	"github.com/filegov/filegov/internal/disk/paths"
)

// An Arrival is an entry that was put somewhere below a directory.
type Arrival[T any] struct {
	Rel  string // its path below that directory
	Node *Node[T]
}

// Differences returns how the directory n differs from its origin on the disk:
// the paths below it that have left, and what has arrived, sorted by path.
func (n *Node[T]) Differences() (gone map[string]bool, arrivals []Arrival[T]) {
	if len(n.children) == 0 {
		return nil, nil
	}
	gone = map[string]bool{}
	var visit func(dir *Node[T], rel string)
	visit = func(dir *Node[T], rel string) {
		for _, left := range dir.departed {
			if !left.AtHome() {
				_, name := paths.Split(left.Origin)
				gone[paths.Join(rel, name)] = true
			}
		}
		for _, child := range dir.children {
			switch {
			case child == nil:
			case child.AtHome():
				visit(child, paths.Join(rel, child.Name))
			default:
				arrivals = append(arrivals, Arrival[T]{paths.Join(rel, child.Name), child})
			}
		}
	}
	visit(n, "")
	slices.SortFunc(arrivals, func(a, b Arrival[T]) int { return strings.Compare(a.Rel, b.Rel) })
	return gone, arrivals
}

// Known returns the entries of n that have been looked up or attached, sorted by name.
func (n *Node[T]) Known() []*Node[T] {
	var known []*Node[T]
	for _, child := range n.children {
		if child != nil {
			known = append(known, child)
		}
	}
	slices.SortFunc(known, func(a, b *Node[T]) int { return strings.Compare(a.Name, b.Name) })
	return known
}
