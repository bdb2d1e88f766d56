package model

import (
	"strings"
)

// A Code says what kind of thing went wrong.
type Code string

// The codes.
const (
	CodeInvalid     Code = "invalid"      // the input makes no sense
	CodeTooLarge    Code = "too_large"    // over a limit
	CodeMissing     Code = "missing"      // a path does not exist
	CodeNotEmpty    Code = "not_empty"    // a directory needs Recursive
	CodeExists      Code = "exists"       // a destination is taken
	CodeOutsideRoot Code = "outside_root" // no root holds a path
	CodeProtected   Code = "protected"    // the denylist covers a path
	CodeDenied      Code = "denied"       // by a rule or an approver
	CodeForbidden   Code = "forbidden"    // the reviewer has no authority there
	CodeStale       Code = "stale"        // files changed since the request
	CodeExpired     Code = "expired"      // too late to approve, or purged
	CodeDecided     Code = "decided"      // a different decision was made first
	CodeConflict    Code = "conflict"     // later work is in the way, or a fingerprint differs
	CodeNotFound    Code = "not_found"    // no such request
	CodeBusy        Code = "busy"         // a lock was not free in time
	CodeDamaged     Code = "damaged"      // the store, key or trash needs repair
	CodeFailed      Code = "failed"       // the disk or the caller stopped it
)

// Each *Error matches the sentinel of its Code with errors.Is.
var (
	ErrInvalid     error = sentinel(CodeInvalid)
	ErrTooLarge    error = sentinel(CodeTooLarge)
	ErrMissing     error = sentinel(CodeMissing)
	ErrNotEmpty    error = sentinel(CodeNotEmpty)
	ErrExists      error = sentinel(CodeExists)
	ErrOutsideRoot error = sentinel(CodeOutsideRoot)
	ErrProtected   error = sentinel(CodeProtected)
	ErrDenied      error = sentinel(CodeDenied)
	ErrForbidden   error = sentinel(CodeForbidden)
	ErrStale       error = sentinel(CodeStale)
	ErrExpired     error = sentinel(CodeExpired)
	ErrDecided     error = sentinel(CodeDecided)
	ErrConflict    error = sentinel(CodeConflict)
	ErrNotFound    error = sentinel(CodeNotFound)
	ErrBusy        error = sentinel(CodeBusy)
	ErrDamaged     error = sentinel(CodeDamaged)
	ErrFailed      error = sentinel(CodeFailed)
)

type sentinel Code

func (s sentinel) Error() string { return string(s) }

// A Reason tells apart errors of one Code that call for different next steps.
// Most errors have none, and later versions may add more.
type Reason string

// The reasons.
const (
	ReasonSetup            Reason = "setup"              // only the operator can mend it
	ReasonLaterWork        Reason = "later_work"         // an undo is blocked, and would go on if forced
	ReasonDependsOnSkipped Reason = "depends_on_skipped" // the rest of a plan needs what was left out
	ReasonPartlyApproved   Reason = "partly_approved"    // someone else approved part of the request
)

// An Error is what every function of package governor fails with.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
	Hint    string `json:"hint"` // what to do next
	// Problems lists every refused operation, changed file or conflict. If there
	// is only one, Message says the same.
	Problems []Problem `json:"problems,omitempty"`

	// Reason is set where Code alone does not say what to offer next.
	Reason Reason `json:"reason,omitempty"`

	// Fingerprint covers the Problems of ReasonLaterWork; see UndoOptions.
	Fingerprint string `json:"fingerprint,omitempty"`

	// Cause is the underlying error, such as context.Canceled, if there is one.
	Cause error `json:"-"`
}

// A Problem is one of the reasons for an Error.
type Problem struct {
	Op      int    `json:"op,omitempty"` // the operation's place in its plan, counting from 1
	Path    string `json:"path,omitempty"`
	Code    Code   `json:"code"`
	Message string `json:"message"`
	Rule    string `json:"rule,omitempty"`
	// LookAlike is an existing path that reads like a missing one.
	LookAlike string `json:"look_alike,omitempty"`
	// PathBase64 repeats a Path that is not UTF-8.
	PathBase64 []byte `json:"path_base64,omitempty"`
	// Request is the later request that is in the way, if the caller may know of it.
	Request ID `json:"request,omitempty"`
}

// Error returns the message, and a line for each problem if there are several.
func (e *Error) Error() string {
	lines := []string{e.Message}
	for i := 0; len(e.Problems) > 1 && i < len(e.Problems); i++ {
		lines = append(lines, e.Problems[i].Message)
	}
	return strings.Join(lines, "\n  ")
}

// Is reports whether target is the sentinel of e's Code.
func (e *Error) Is(target error) bool { return target == sentinel(e.Code) }

// Unwrap returns the Cause.
func (e *Error) Unwrap() error { return e.Cause }
