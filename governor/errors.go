package governor

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"syscall"

	"github.com/filegov/filegov/confine"
	"github.com/filegov/filegov/internal/config"
	"github.com/filegov/filegov/internal/text/escape"
	"github.com/filegov/filegov/pending"
	"github.com/filegov/filegov/trash"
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

// An Error is what every function of this package fails with.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
	Hint    string `json:"hint"` // what to do next
	// Problems lists every refused operation, changed file or conflict. If there
	// is only one, Message says the same.
	Problems []Problem `json:"problems,omitempty"`

	cause error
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
}

func (p Problem) withRawPath() Problem {
	p.PathBase64 = rawIfNotUTF8(p.Path)
	return p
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

// Unwrap returns the underlying error, such as context.Canceled, if there is one.
func (e *Error) Unwrap() error { return e.cause }

const (
	hintList   = "`files approvals --all` lists the requests"
	hintRepair = "nothing in the trash is lost; run `files doctor --repair`"
	hintKey    = "put the key back from a backup; `files doctor` says what to do without it"
)

func newError(code Code, hint, format string, args ...any) *Error {
	return &Error{Code: code, Message: escape.Line(fmt.Sprintf(format, args...)), Hint: hint}
}

// foreign gives the errors of other packages their code and next step.
var foreign = []struct {
	target error
	code   Code
	hint   string
}{
	{trash.ErrUnfinished, CodeDamaged, hintRepair},
	{trash.ErrChanged, CodeStale, "nothing was changed; look at the files and try again"},
	{trash.ErrUnreadable, CodeDamaged, "nothing was changed; `files doctor` says what is missing, and `files undo --only PATH` brings back what is not"},
	{trash.ErrPurged, CodeExpired, "purging cannot be undone; restore the files from a backup"},
	{trash.ErrUntouched, CodeMissing, "`files show ID` lists what the request changed"},
	{confine.ErrInvalid, CodeInvalid, "name a file or directory inside a root"},
	{confine.ErrOutside, CodeOutsideRoot, "name a path inside a root; the operator adds one with `files init DIR`"},
	{confine.ErrProtected, CodeProtected, "name the files beside it instead"},
	{confine.ErrTooLarge, CodeTooLarge, "request its subdirectories one at a time"},
	{pending.ErrNotFound, CodeNotFound, hintList},
	{pending.ErrConflict, CodeConflict, "`files status ID` shows where the request stands"},
	{pending.ErrFull, CodeTooLarge, "wait for decisions, or cancel some requests"},
	{pending.ErrBusy, CodeBusy, "another filegov process holds the lock; try again"},
	{pending.ErrKey, CodeDamaged, hintKey},
	{pending.ErrVersion, CodeDamaged, "a newer filegov wrote it; upgrade this one"},
	{pending.ErrDamaged, CodeDamaged, hintRepair},
	{syscall.ENOSPC, CodeFailed, "free some space, for one with `files trash purge`, and try again"},
	{syscall.EACCES, CodeFailed, "check the owner and mode of that path and of its directory"},
	{syscall.EPERM, CodeFailed, "check the owner and mode of that path and of its directory"},
	{context.Canceled, CodeFailed, ""},
	{context.DeadlineExceeded, CodeFailed, ""},
}

// explain returns err as an *Error, or nil.
func explain(err error) error {
	if err == nil {
		return nil
	}
	return asError(err)
}

func asError(err error) *Error {
	if e, ok := err.(*Error); ok { //nolint:errorlint // one that has been wrapped has more to say
		return e
	}
	e := &Error{Code: CodeFailed, Message: escape.Line(err.Error()), Hint: "`files doctor` checks the set-up", cause: err}
	if bad, ok := errors.AsType[*config.Error](err); ok {
		e.Code, e.Hint = CodeInvalid, bad.Hint
		return e
	}
	for _, known := range foreign {
		if errors.Is(err, known.target) {
			e.Code, e.Hint = known.code, known.hint
			break
		}
	}
	return e
}
