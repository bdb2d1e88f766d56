// Package uptime reads the time since the machine started. Unlike the date,
// nobody can set it, so it can confirm that time has really passed.
package uptime

import (
	"sync"
	"time"
)

// A Reading is a moment in one boot of one machine. It is zero where the system cannot tell.
type Reading struct {
	Boot  string        `json:"boot"`
	Since time.Duration `json:"ns"` // sleep included
}

var bootID = sync.OnceValue(readBootID)

// Now returns the present moment.
func Now() Reading {
	since, err := sinceBoot()
	if err != nil || bootID() == "" {
		return Reading{}
	}
	return Reading{bootID(), since}
}

// Sub returns the time from earlier to r, and whether that can be known: only within one boot.
func (r Reading) Sub(earlier Reading) (time.Duration, bool) {
	return r.Since - earlier.Since, r.Boot != "" && r.Boot == earlier.Boot && r.Since >= earlier.Since
}
