// Package history finds what requests have done, and takes it back.
package history
