package fsys

import (
	"io/fs"
	"sync/atomic"

	"github.com/filegov/filegov/internal/disk/paths"
)

// An Interceptor sees each disk call before it is made, and fails it by
// returning an error.
type Interceptor func(op, path string) error

var interceptor atomic.Pointer[Interceptor]

// Intercept routes the disk calls of this process through f until restore is
// called. Only tests call it, so the linker leaves it out of the commands.
func Intercept(f Interceptor) (restore func()) {
	interceptor.Store(&f)
	return func() { interceptor.Store(nil) }
}

// Fault puts a disk call that is made elsewhere to the Interceptor, if there is one.
func Fault(op, dir, name string) error {
	if f := interceptor.Load(); f != nil {
		return (*f)(op, paths.Join(dir, name))
	}
	return nil
}

// Call makes one disk call on the entry name of dir, and names both in its error.
func Call(op, dir, name string, call func() error) error {
	err := Fault(op, dir, name)
	if err == nil {
		err = retryInterrupted(call)
	}
	if err == nil {
		return nil
	}
	if named, ok := err.(*fs.PathError); ok { //nolint:errorlint // only the outermost name is replaced
		err = named.Err
	}
	return &fs.PathError{Op: op, Path: paths.Join(dir, name), Err: err}
}
