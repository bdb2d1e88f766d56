package simulate

import (
	"github.com/filegov/filegov/confine"
	"github.com/filegov/filegov/internal/disk/tree"
)

// A node is an entry of the simulated disk.
type node = tree.Node[nodeData]

// nodeData is what a simulation knows about an entry.
type nodeData struct {
	state confine.State // of an entry on the disk, when it was last measured
	// placedBy is the step that made the entry or brought it here. It is nil for
	// one that has not moved.
	placedBy *step
	// requested marks a new directory that is wanted for itself, not only to hold something.
	requested bool
	// copied marks the top of a copy. Its Origin is what it is copied from, which stays.
	copied bool

	// A file that the plan writes:
	content *Span
	text    []byte // its bytes, while a later edit may build on them
	like    string // the file on the disk whose metadata it keeps
}

// isCopy reports whether n is a copy that the plan makes, or came with one.
func isCopy(n *node) bool {
	for n.Home() != nil {
		n = n.Home()
	}
	return n.Data.copied
}

// isOnDisk reports whether n exists before the plan runs.
func isOnDisk(n *node) bool { return n.Origin != "" && !isCopy(n) }
