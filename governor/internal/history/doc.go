// Package history finds what requests have done, and takes it back.
//
// An undo selects requests from the store, in the order of the audit chain and
// never by the clock, and locks their roots. Package trash plans it from their
// manifests. It then runs as one job, in which each request has a share.
package history
