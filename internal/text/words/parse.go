package words

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/dustin/go-humanize"
)

// ErrZeroSize is returned for a size of nothing, which is rarely what a limit was meant to be.
var ErrZeroSize = errors.New("must be more than zero; leave it out to match any size")

// ParseSize reads a size as a person writes it: "1048576", "1MB" or "1 MiB".
func ParseSize(s string) (int64, error) {
	n, err := humanize.ParseBytes(strings.TrimSpace(s))
	switch {
	case strings.Contains(s, ","): // "1,5 MB" would be read as 15 MB
		return 0, fmt.Errorf(`the comma in %q is ambiguous; write "1.5 MB" or "1500 kB"`, s)
	case err != nil || n > math.MaxInt64:
		return 0, fmt.Errorf(`%q is not a size such as "500 kB" or "1 MiB"`, s)
	case n == 0:
		return 0, ErrZeroSize
	}
	return int64(n), nil
}
