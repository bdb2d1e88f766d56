// Package observe turns what changed between two checkpoints into requests that
// can be undone, and says whose change it was.
//
// A checkpoint cannot see who wrote. What it can see is which calls were open,
// so each root has a notebook of them, and every event brings the root up to
// date before it alters the notebook:
//
//	event               changed since the last   recorded as
//	before call 1       notes.md                 no run's: no call was open
//	after call 1        dist/                    the run's
//	before call 2       nothing                  not at all
//	before call 3       a.go                     the run's, but unsure: call 2 never reported its end
//	an approval runs    old/                     not at all: it has a record already
//	after call 3        b.go                     the run's
//
// The locks are taken in one order: the ledger's on the root, then the
// checkpoint's, and last the store's for one transaction.
package observe
