package hook

import (
	"errors"
	"fmt"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/hook/host"
	"github.com/filegov/filegov/internal/hook/patch"
	"github.com/filegov/filegov/internal/hook/shell"
)

func refusal(code governor.Code, hint, format string, args ...any) *governor.Error {
	return &governor.Error{Code: code, Message: shorten(fmt.Sprintf(format, args...), maxLine), Hint: hint}
}

func errNoEvent() error {
	return refusal(governor.CodeFailed, "try the call again", "the event was not read within %v: the host did not finish sending it, or the machine is too busy", eventTimeout)
}

func errLate() error {
	return refusal(governor.CodeTooLarge, "name fewer or smaller files, or use the request_delete and request_move tools, which copy nothing",
		"the files at risk could not be checked and saved before the host stops waiting")
}

func errRecordLate() error {
	return refusal(governor.CodeBusy, "", "the checkpoint took longer than the host waits")
}

// asRefusal gives any error a code and a way forward.
func asRefusal(err error) *governor.Error {
	if e, ok := errors.AsType[*governor.Error](err); ok {
		return e
	}
	code := governor.CodeInvalid
	hint := "correct the call if the fault is in it; otherwise ask the user to run `files doctor`"
	switch {
	case errors.Is(err, shell.ErrForbidden):
		code = governor.CodeForbidden
	case errors.Is(err, shell.ErrTooLarge), errors.Is(err, host.ErrTooLarge):
		code = governor.CodeTooLarge
	case errors.Is(err, host.ErrInexact), errors.Is(err, patch.ErrDoesNotApply):
		hint = "read the files again, and make the change fit them as they are"
	case errors.Is(err, patch.ErrSyntax):
		hint = "correct the patch and send it again"
	}
	if e, ok := errors.AsType[*shell.RefusalError](err); ok {
		hint = e.Hint
	}
	return refusal(code, hint, "%v", err)
}
