// Package ledger takes requests through their states, and keeps the store and
// the trash in step.
//
// A plan becomes a [Draft], which is stored as a pending request. Whatever then
// changes the disk for that request is a job: its execution, an undo, or the
// saving of a command's files. Every job takes the same four steps:
//
//  1. [Ledger.LockRoots] keeps other jobs out of its roots.
//  2. A claim, the Working token of its records, is committed to the store.
//  3. [Ledger.RunJob] has the trash do the work under that token.
//  4. A second commit records how it ended, and clears the claim.
//
// The kernel releases a dead process's locks. So a claim whose roots can be
// locked is a dead process's, and whoever finds one has the trash finish that
// job or roll it back. No daemon is needed.
package ledger
