package cli

import (
	"context"
	"errors"
	"strconv"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/cli/render"
	"github.com/filegov/filegov/internal/config"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/text/escape"
)

// An exitStatus, returned as an error, ends a command that has said all there is to say.
type exitStatus int //nolint:errname // it is a status first, and an error only to travel through cobra

//nolint:errname // likewise
const (
	exitFailed exitStatus = iota + 1
	exitInvalid
	exitRefused
	exitConflict
	exitNotFound
	exitPending
)

func (s exitStatus) Error() string { return "exit status " + strconv.Itoa(int(s)) }

func exitStatusOf(code governor.Code) exitStatus {
	switch code {
	case governor.CodeInvalid, governor.CodeTooLarge, governor.CodeMissing, governor.CodeNotEmpty, governor.CodeExists:
		return exitInvalid
	case governor.CodeOutsideRoot, governor.CodeProtected, governor.CodeDenied, governor.CodeForbidden:
		return exitRefused
	case governor.CodeStale, governor.CodeExpired, governor.CodeDecided, governor.CodeConflict:
		return exitConflict
	case governor.CodeNotFound:
		return exitNotFound
	}
	return exitFailed
}

func usageError(cmd *cobra.Command, err error) error {
	if _, ok := errors.AsType[*governor.Error](err); ok {
		return err
	}
	return failure.Invalid("see `"+cmd.CommandPath()+" --help`", "%v", err)
}

// explain gives any error a code and a next step.
func explain(err error) *governor.Error {
	e, ok := errors.AsType[*governor.Error](err)
	if errors.Is(err, context.Canceled) && (!ok || e.Code == governor.CodeFailed) {
		return &governor.Error{Code: governor.CodeFailed, Message: "interrupted", Hint: "no request is left half done; `files approvals --all` shows where each stands"}
	} else if ok {
		return e
	}
	if bad, ok := errors.AsType[*config.Error](err); ok {
		return &governor.Error{Code: governor.CodeInvalid, Message: bad.Error(), Hint: bad.Hint}
	}
	return &governor.Error{Code: governor.CodeFailed, Message: err.Error(), Hint: "`files doctor` checks the set-up"}
}

// report prints err, and returns the exit status that goes with it.
func (a *app) report(err error) exitStatus {
	if status, ok := errors.AsType[exitStatus](err); ok {
		return status
	}
	e := explain(err)
	if a.json {
		_ = a.out.JSON(map[string]*governor.Error{"error": e}) // an error always encodes
		return exitStatusOf(e.Code)
	}
	a.out.Flush()
	p := a.remarks
	p.Linef("%s %s", p.Paint(render.Red, "files:"), escape.Line(e.Message))
	if len(e.Problems) > 1 {
		for _, problem := range e.Problems {
			p.Linef("  %s", escape.Line(problem.Message))
		}
	}
	if e.Hint != "" {
		p.Linef("%s %s", p.Paint(render.Faint, "hint:"), escape.Line(e.Hint))
	}
	p.Flush()
	return exitStatusOf(e.Code)
}

// finish reports how a command ended, and returns the process's exit status.
func (a *app) finish(err error) int {
	var status exitStatus
	if err != nil {
		status = a.report(err)
	}
	if err := a.out.Flush(); err != nil && !errors.Is(err, syscall.EPIPE) && status == 0 {
		a.json = false
		status = a.report(failure.New(governor.CodeFailed, "the command itself succeeded; `files log` shows what it did", "cannot write the result: %v", err))
	}
	a.remarks.Flush()
	return int(status)
}

// tryEach goes on after a failure, and ends with the status of the first one.
func tryEach[Item any](ctx context.Context, a *app, items []Item, try func(Item) error) error {
	var first error
	for _, item := range items {
		err := ctx.Err()
		if err == nil {
			err = try(item)
		}
		if err == nil {
			continue
		}
		if status := a.report(err); first == nil {
			first = status
		}
		if ctx.Err() != nil {
			break
		}
	}
	return first
}
