package simulate

import (
	"github.com/filegov/filegov/confine"
	"github.com/filegov/filegov/internal/disk/tree"
)

// A node is an entry of the simulated disk.
type node = tree.Node[nodeData]

// nodeData is what a simulation knows about an entry.
type nodeData struct {
	// state is that of an entry on the disk, when it was last measured; see stateOf.
	state *confine.State
	// written is set for a file that the plan writes.
	written *newFile
	// placedBy is the index of the operation that wrote the entry or brought it here.
	placedBy int
	// source is the path that a move or a copy brought it from, or "".
	source string
	// requested marks a new directory that is wanted for itself, not only to hold something.
	requested bool
	// copied marks the top of a copy. Its Origin is what it is copied from, which stays.
	copied bool
}

// A newFile is what an overwrite writes.
type newFile struct {
	content *Span
	text    []byte // its bytes, while a later edit may build on them
	like    string // the file on the disk whose metadata it keeps
	by      int    // the index of the overwrite
	// earlier is the version that it replaced, if that was one whose content was not kept.
	earlier *newFile
}

// stateOf returns what n was like when it was last measured, or the zero State.
// It is good during that step, and in a Recheck also afterwards.
func stateOf(n *node) confine.State {
	if n.Data.state == nil {
		return confine.State{}
	}
	return *n.Data.state
}

// forgetStates lets go of the states that the present step measured. Only an approval needs them later.
func (s *Simulation) forgetStates() {
	for _, n := range s.measured {
		n.Data.state = nil
	}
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
