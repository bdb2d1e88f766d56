package uptime

import (
	"time"

	"golang.org/x/sys/unix"
)

func readBootID() string {
	id, _ := unix.Sysctl("kern.bootsessionuuid") // a sandbox may hide it
	return id
}

func sinceBoot() (time.Duration, error) {
	var t unix.Timespec
	err := unix.ClockGettime(unix.CLOCK_MONOTONIC_RAW, &t)
	return time.Duration(t.Nano()), err
}
