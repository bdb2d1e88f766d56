// Package simulate runs a plan against the gate, the rules and a model of the disk.
package simulate
