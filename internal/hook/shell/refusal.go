package shell

import (
	"errors"
	"fmt"
	"strings"
)

// The causes of a [RefusalError], for errors.Is.
var (
	ErrUnparsable = errors.New("unparsable command")
	ErrUnknown    = errors.New("effect cannot be worked out")
	ErrForbidden  = errors.New("forbidden command")
	ErrTooLarge   = errors.New("command too large")
)

var (
	errNotPlan = errors.New("not a plan")
	errPanic   = errors.New("unsupported expansion")
)

// A RefusalError says why a command cannot be judged or may never run.
type RefusalError struct {
	Reason string
	Hint   string // a safe way forward

	cause error
}

func (r *RefusalError) Error() string { return r.Reason }
func (r *RefusalError) Unwrap() error { return r.cause }

func unparsable(err error) *RefusalError {
	return &RefusalError{
		Reason: "the command cannot be read as bash: " + err.Error(),
		Hint:   "fix the syntax, or split it into simpler commands",
		cause:  errors.Join(ErrUnparsable, err),
	}
}

func tooLarge(reason string) *RefusalError {
	return &RefusalError{
		Reason: reason,
		Hint:   "split it into smaller commands that name fewer files",
		cause:  ErrTooLarge,
	}
}

func unknownTarget(program, name string) *RefusalError {
	return &RefusalError{
		Reason: fmt.Sprintf("the target %.200q of %s cannot be worked out without running the command", display(name), program),
		Hint: "list the files first, in a call that changes nothing (ls, git ls-files, grep -rl); " +
			"then run the command with those paths written out as its arguments, in place of the pipe, variable or pattern",
		cause: ErrUnknown,
	}
}

func unknownCode(what string) *RefusalError {
	return &RefusalError{
		Reason: what + " cannot be worked out without running the command",
		Hint:   "print or save it first, then run it written out in full",
		cause:  ErrUnknown,
	}
}

func forbidden(reason string) *RefusalError {
	return &RefusalError{
		Reason: reason,
		Hint:   "use a plain `files request`, and leave decisions and settings to the user",
		cause:  ErrForbidden,
	}
}

func display(text string) string { return strings.ReplaceAll(text, unknown, "…") }
