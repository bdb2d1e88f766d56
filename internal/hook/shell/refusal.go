package shell

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/filegov/filegov/internal/text/secrets"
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
	step  *syntax.Stmt // the simple command at fault, if one is
}

// nameStep adds the command at fault to the reason, which is also logged.
func (r *RefusalError) nameStep() {
	var text strings.Builder
	if r.step != nil && syntax.NewPrinter(syntax.SingleLine(true)).Print(&text, r.step) == nil {
		masked, _ := secrets.Mask(text.String())
		line, _, _ := strings.Cut(display(masked), "\n")
		r.Reason += fmt.Sprintf(", in `%.200s`", line)
	}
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

func unknownTarget(program string) *RefusalError {
	return &RefusalError{
		Reason: "which files " + display(program) + " would change cannot be worked out without running the command",
		Hint: "list the files first, in a call that changes nothing (ls, git ls-files, grep -rl); " +
			"then run the command with those paths written out as its arguments, in place of the pipe, variable or pattern",
		cause: ErrUnknown,
	}
}

func unreadable(cause error) *RefusalError {
	if named, ok := errors.AsType[*fs.PathError](cause); ok {
		cause = named.Err
	}
	return &RefusalError{
		Reason: "a file that the command would change cannot be examined (" + cause.Error() + ")",
		Hint:   "leave that file alone; if it has to change, ask the user to change it",
		cause:  errors.Join(ErrUnknown, cause),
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
