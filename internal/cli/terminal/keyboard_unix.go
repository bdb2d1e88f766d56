//go:build unix

package terminal

import (
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// hasInput waits until a read of f would not block, which includes one that would
// fail. It uses select, since macOS cannot poll /dev/tty.
func hasInput(f *os.File, timeout time.Duration) bool {
	fd := int(f.Fd())
	limit := unix.NsecToTimeval(timeout.Nanoseconds())
	for {
		var set unix.FdSet
		set.Set(fd)
		if n, err := unix.Select(fd+1, &set, nil, nil, &limit); !errors.Is(err, unix.EINTR) {
			return n != 0
		}
	}
}
