// Package find lists and reads files behind the gate.
package find
