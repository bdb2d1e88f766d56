// Package policy compiles the roots, the denylist and the rules for one piece of work.
package policy
