//go:build !linux && !darwin

package uptime

import (
	"errors"
	"time"
)

func readBootID() string { return "" }

func sinceBoot() (time.Duration, error) { return 0, errors.ErrUnsupported }
