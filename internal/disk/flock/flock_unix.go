//go:build unix

package flock

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// TryFile locks an open file until Release, or fails with ErrHeld.
func TryFile(f *os.File, mode Mode) error { return flock(f, mode.operation()|unix.LOCK_NB) }

func waitFile(f *os.File, mode Mode) error { return flock(f, mode.operation()) }

func unlockFile(f *os.File) error { return flock(f, unix.LOCK_UN) }

func (m Mode) operation() int {
	if m == Exclusive {
		return unix.LOCK_EX
	}
	return unix.LOCK_SH
}

func flock(f *os.File, operation int) error {
	for {
		switch err := unix.Flock(int(f.Fd()), operation); {
		case err == nil:
			return nil
		case errors.Is(err, unix.EWOULDBLOCK):
			return ErrHeld
		case !errors.Is(err, unix.EINTR):
			return &os.PathError{Op: "lock", Path: f.Name(), Err: err}
		}
	}
}
