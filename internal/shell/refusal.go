package shell

import (
	"errors"
	"fmt"
	"strings"
)

// The causes of a [Refusal], for errors.Is.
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

// A Refusal says why a command cannot be judged or may never run.
type Refusal struct {
	Reason string
	Hint   string // a safe way forward

	cause error
}

func (r *Refusal) Error() string { return r.Reason }
func (r *Refusal) Unwrap() error { return r.cause }

func unparsable(err error) *Refusal {
	return &Refusal{
		Reason: "the command cannot be read as bash: " + err.Error(),
		Hint:   "fix the syntax, or split it into simpler commands",
		cause:  errors.Join(ErrUnparsable, err),
	}
}

func tooLarge(reason string) *Refusal {
	return &Refusal{
		Reason: reason,
		Hint:   "split it into smaller commands that name fewer files",
		cause:  ErrTooLarge,
	}
}

func unknownTarget(program, name string) *Refusal {
	return &Refusal{
		Reason: fmt.Sprintf("the target %.200q of %s cannot be worked out without running the command", display(name), program),
		Hint:   "print the paths first, then run the command again with them written out in full",
		cause:  ErrUnknown,
	}
}

func unknownCode(what string) *Refusal {
	return &Refusal{
		Reason: what + " cannot be worked out without running the command",
		Hint:   "print or save it first, then run it written out in full",
		cause:  ErrUnknown,
	}
}

func forbidden(reason string) *Refusal {
	return &Refusal{
		Reason: reason,
		Hint:   "use a plain `files request`, and leave decisions and settings to the user",
		cause:  ErrForbidden,
	}
}

func display(text string) string { return strings.ReplaceAll(text, unknown, "…") }
