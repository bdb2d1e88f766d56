// Package fault makes a front end's own errors in the shape of the governor's.
package fault

import (
	"fmt"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/text/escape"
)

// New returns an error with a code, a next step and a message that is safe to print.
func New(code governor.Code, hint, format string, args ...any) *governor.Error {
	return &governor.Error{Code: code, Message: escape.Line(fmt.Sprintf(format, args...)), Hint: hint}
}

// Invalid returns an error for bad usage or input.
func Invalid(hint, format string, args ...any) error {
	return New(governor.CodeInvalid, hint, format, args...)
}
