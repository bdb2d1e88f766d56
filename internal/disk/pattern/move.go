package pattern

import (
	"strings"

	"github.com/filegov/filegov/internal/disk/paths"
)

// Move returns glob as it must read once the directory at from is at to. A
// pattern that does not start with that directory stays as it is.
func Move(glob, from, to string) string {
	full := glob
	if below, inHome := paths.CutHome(glob); inHome {
		home, err := paths.Home()
		if err != nil {
			return glob
		}
		full = Quote(home) + "/" + below
	}
	rest, ok := strings.CutPrefix(full, Quote(from))
	if !ok || rest != "" && rest[0] != '/' {
		return glob
	}
	return Quote(to) + rest
}
