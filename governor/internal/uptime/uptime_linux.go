package uptime

import (
	"os"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

func readBootID() string {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id") // a sandbox may hide it
	return strings.TrimSpace(string(id))
}

func sinceBoot() (time.Duration, error) {
	var t unix.Timespec
	err := unix.ClockGettime(unix.CLOCK_BOOTTIME, &t)
	return time.Duration(t.Nano()), err
}
