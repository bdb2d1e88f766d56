// Package simulate runs a plan against the gate, the rules and a model of the
// disk, and changes nothing.
//
// A request and its approval run the same code, so that what was shown and what
// is done cannot disagree. Take the plan "move a to b; delete b/x":
//
//  1. [Simulation.Draft] plays both operations on a virtual tree. The delete finds
//     b/x because the tree knows that b is a on the disk. Each operation leaves an
//     Effect for the reviewer, and a [Precondition] that says what it found.
//  2. At approval, [Simulation.Recheck] plays the effects again on the disk as it
//     is then. If a precondition differs, the request is stale.
//  3. [Simulation.Changes] gives the journal the net difference between the disk
//     and the tree: a goes to b, and a/x to the trash.
package simulate
