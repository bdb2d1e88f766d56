package fsys

import (
	"runtime"
	"sync/atomic"
)

// actAsMac is set by tests, so that what is done only on macOS can run on Linux.
var actAsMac atomic.Bool

// OnMac reports whether to behave as macOS requires.
func OnMac() bool { return runtime.GOOS == "darwin" || actAsMac.Load() }

// ActAsMac makes OnMac true until restore is called. Only tests call it.
func ActAsMac() (restore func()) {
	actAsMac.Store(true)
	return func() { actAsMac.Store(false) }
}

// FinderFile is what Finder writes into a folder whenever someone looks at it.
const FinderFile = ".DS_Store"
