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

	// A file that the plan writes:
	content *Span
	like    string // the file on the disk whose metadata it keeps
}
