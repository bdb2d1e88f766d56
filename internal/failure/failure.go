package failure

import (
	"context"
	"errors"
	"fmt"
	"syscall"

	"github.com/filegov/filegov/confine"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/config"
	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/text/escape"
	"github.com/filegov/filegov/internal/text/words"
	"github.com/filegov/filegov/pending"
	"github.com/filegov/filegov/trash"
)

// WithRawPath fills in PathBase64, if the path needs it.
func WithRawPath(p model.Problem) model.Problem {
	p.PathBase64 = paths.RawIfNotUTF8(p.Path)
	return p
}

// Hints that several packages give.
const (
	HintList   = "`files approvals --all` lists the requests"
	HintRepair = "nothing in the trash is lost; run `files doctor --repair`"
	HintKey    = "put the key back from a backup; `files doctor` says what to do without it"
)

// New returns an error whose message is safe to print.
func New(code model.Code, hint, format string, args ...any) *model.Error {
	return &model.Error{Code: code, Message: escape.Line(fmt.Sprintf(format, args...)), Hint: hint}
}

// foreign gives the errors of other packages their code and next step.
var foreign = []struct {
	target error
	code   model.Code
	hint   string
}{
	{trash.ErrUnfinished, model.CodeDamaged, HintRepair},
	{trash.ErrChanged, model.CodeStale, "nothing was changed; look at the files and try again"},
	{trash.ErrUnreadable, model.CodeDamaged, "nothing was changed; `files doctor` says what is missing, and `files undo --only PATH` brings back what is not"},
	{trash.ErrPurged, model.CodeExpired, "purging cannot be undone; `files show ID` lists what the request did: moves can be reversed by hand, but what it deleted or replaced is only in your backups"},
	{trash.ErrUntouched, model.CodeMissing, "`files show ID` lists what the request changed"},
	{confine.ErrInvalid, model.CodeInvalid, "name a file or directory inside a root"},
	{confine.ErrOutside, model.CodeOutsideRoot, "name a path inside a root; the operator adds one with `files init DIR`"},
	{confine.ErrProtected, model.CodeProtected, "name the files beside it instead"},
	{confine.ErrTooLarge, model.CodeTooLarge, "request its subdirectories one at a time"},
	{pending.ErrNotFound, model.CodeNotFound, HintList},
	{pending.ErrConflict, model.CodeConflict, "`files status ID` shows where the request stands"},
	{pending.ErrFull, model.CodeTooLarge, "wait for decisions, or cancel some requests"},
	{pending.ErrBusy, model.CodeBusy, "another filegov process holds the lock; try again"},
	{pending.ErrKey, model.CodeDamaged, HintKey},
	{pending.ErrVersion, model.CodeDamaged, "a newer filegov wrote it; upgrade this one"},
	{pending.ErrDamaged, model.CodeDamaged, HintRepair},
	{syscall.ENOSPC, model.CodeFailed, "free some space, for one with `files trash purge`, and try again"},
	{syscall.EACCES, model.CodeFailed, "check the owner and mode of that path and of its directory"},
	{syscall.EPERM, model.CodeFailed, "check the owner and mode of that path and of its directory"},
	{context.Canceled, model.CodeFailed, ""},
	{context.DeadlineExceeded, model.CodeFailed, ""},
}

// Explain returns err as an *Error, or nil.
func Explain(err error) error {
	if err == nil {
		return nil
	}
	return From(err)
}

// From gives any error a code and a next step.
func From(err error) *model.Error {
	if e, ok := err.(*model.Error); ok { //nolint:errorlint // one that has been wrapped has more to say
		return e
	}
	e := &model.Error{Code: model.CodeFailed, Message: escape.Line(err.Error()), Hint: "`files doctor` checks the set-up", Cause: err}
	if bad, ok := errors.AsType[*config.Error](err); ok {
		e.Code = model.CodeInvalid
		e.Hint = bad.Hint
		e.Reason = model.ReasonSetup
		return e
	}
	for _, known := range foreign {
		if errors.Is(err, known.target) {
			e.Code = known.code
			e.Hint = known.hint
			break
		}
	}
	if fsys.OnMac() && e.Code == model.CodeFailed && errors.Is(err, syscall.EPERM) {
		e.Hint = "if the file is not locked, macOS may be keeping this app out of the folder: " +
			"allow it in System Settings, under Privacy & Security, Files and Folders"
	}
	return e
}

// OfProblems returns an error whose message is lead and the first of problems.
func OfProblems(code model.Code, hint, lead string, problems []model.Problem) *model.Error {
	e := &model.Error{Code: code, Hint: hint, Problems: problems, Message: lead + ": " + problems[0].Message}
	if len(problems) > 1 {
		e.Message += ", and " + words.Count(len(problems)-1, "more path")
	}
	return e
}

// ByPolicy reports whether the gate or a rule refused, as opposed to a mistake in the plan.
func ByPolicy(c model.Code) bool {
	return c == model.CodeOutsideRoot || c == model.CodeProtected || c == model.CodeDenied
}

// Invalid returns an error for bad usage or input.
func Invalid(hint, format string, args ...any) error {
	return New(model.CodeInvalid, hint, format, args...)
}
