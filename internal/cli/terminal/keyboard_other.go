//go:build !unix

package terminal

import (
	"os"
	"time"
)

// hasInput cannot tell here, so it leaves the waiting to the read.
func hasInput(*os.File, time.Duration) bool { return true }
