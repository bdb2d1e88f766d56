package pending

import (
	"errors"
	"fmt"
)

// Errors of this package match these with [errors.Is].
var (
	// ErrNotFound means that there is no such request, or that the part asked
	// for was dropped when the request ended.
	ErrNotFound = errors.New("no such request")
	// ErrConflict means that the stored request does not allow the change.
	ErrConflict = errors.New("the request does not allow this change")
	// ErrFull means that a scope has 10,000 pending requests.
	ErrFull = errors.New("too many pending requests")
	// ErrBusy means that a lock was not free in time.
	ErrBusy = errors.New("the store is busy")
	// ErrDamaged means that stored bytes are missing or not what was written.
	ErrDamaged = errors.New("the store is damaged")
	// ErrKey means that the store's key is missing or wrong.
	ErrKey = errors.New("the key is missing or wrong")
	// ErrVersion means that the store has a newer format than this package reads.
	ErrVersion = errors.New("the store has a newer format")
)

// A storeError matches a sentinel without repeating its text.
type storeError struct{ sentinel, detail error }

func (e *storeError) Error() string   { return e.detail.Error() }
func (e *storeError) Unwrap() []error { return []error{e.sentinel, e.detail} }

func errorf(sentinel error, format string, args ...any) error {
	return &storeError{sentinel, fmt.Errorf(format, args...)}
}

func damaged(path, format string, args ...any) error {
	return errorf(ErrDamaged, "%q is damaged: %w", path, fmt.Errorf(format, args...))
}
