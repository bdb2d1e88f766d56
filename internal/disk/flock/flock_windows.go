package flock

import (
	"errors"
	"os"
)

// TryFile fails: Windows is not supported.
func TryFile(f *os.File, _ Mode) error { return unsupported(f) }

func waitFile(f *os.File, _ Mode) error { return unsupported(f) }

func unlockFile(f *os.File) error { return unsupported(f) }

func unsupported(f *os.File) error {
	return &os.PathError{Op: "lock", Path: f.Name(), Err: errors.ErrUnsupported}
}
