// Package failure makes the errors that filegov returns: each has a code, a message
// that is safe to print, and a next step.
package failure
