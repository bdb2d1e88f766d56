//go:build linux || darwin

package fsys

import (
	"os"

	"golang.org/x/sys/unix"
)

func openDescriptor(dir *os.File, name string) (descriptor, error) {
	n, err := openToRead(dir, name)
	return descriptor(n), err
}

func (file descriptor) pread(p []byte, offset int64) (int, error) {
	return unix.Pread(int(file), p, offset)
}

func (file descriptor) close() { _ = unix.Close(int(file)) }
