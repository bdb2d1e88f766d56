package confine

import (
	"errors"
	"fmt"
	"strings"
)

// Every refusal matches one of these with errors.Is. Other errors come from the disk.
var (
	ErrInvalid   = errors.New("invalid path")
	ErrOutside   = errors.New("outside every root")
	ErrProtected = errors.New("protected")
	ErrTooLarge  = errors.New("tree too large")
)

// Rules that are not patterns.
const (
	ruleRoot       = "a root itself"
	ruleFilesystem = "the whole filesystem"
	ruleMount      = "a mount point"
	ruleOwn        = "one of filegov's own files"
	ruleLeadsToOwn = "a link on the way to filegov's own files"
	ruleHost       = "an agent host's settings"
)

// A ProtectedError names a path and the rule that protects it.
type ProtectedError struct {
	Path string
	// Rule is the pattern that matched if Liftable, and a description otherwise.
	Rule     string
	Liftable bool // by Policy.Unprotect
}

func (e *ProtectedError) Error() string {
	if e.Liftable {
		return fmt.Sprintf("%q is protected by rule %q", e.Path, e.Rule)
	}
	return fmt.Sprintf("%q is protected: it is %s", e.Path, e.Rule)
}

func (e *ProtectedError) Unwrap() error { return ErrProtected }

// An OutsideError names a path that no root holds.
type OutsideError struct {
	Path  string // with links resolved
	Roots []string
	// Protected is set if a rule would refuse the path inside a root too.
	Protected *ProtectedError
}

func (e *OutsideError) Error() string {
	if len(e.Roots) == 0 {
		return fmt.Sprintf("%q is out of reach: no root has been named", e.Path)
	}
	return fmt.Sprintf("%q is outside the roots (%s)", e.Path, strings.Join(e.Roots, ", "))
}

func (e *OutsideError) Unwrap() error { return ErrOutside }

type invalidError string

func (e invalidError) Error() string { return string(e) }
func (e invalidError) Unwrap() error { return ErrInvalid }

func invalid(format string, args ...any) error { return invalidError(fmt.Sprintf(format, args...)) }
