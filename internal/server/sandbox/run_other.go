//go:build !linux

package sandbox

import (
	"runtime"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/failure"
)

// Run fails: bubblewrap needs Linux.
func Run(Spec) (status int, err error) { return 0, errUnsupported() }

// Enter fails, like Run.
func Enter([]string) error { return errUnsupported() }

func errUnsupported() error {
	return failure.New(governor.CodeFailed, "run the agent in a container or as another user, beside `files serve`", "the sandbox needs Linux, and this is %s", runtime.GOOS)
}
