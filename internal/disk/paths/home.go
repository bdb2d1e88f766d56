package paths

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// CutHome returns what follows a leading "~/", and whether path has one.
func CutHome(path string) (rest string, found bool) { return strings.CutPrefix(path, "~/") }

// Home returns the user's home directory, which is absolute.
func Home() (string, error) {
	home, err := os.UserHomeDir()
	if err == nil && !filepath.IsAbs(home) {
		return "", fmt.Errorf("the home directory %q is not an absolute path", home)
	}
	return home, err
}

// ExpandHome replaces a leading "~/" by the home directory, and cleans nothing.
// A bare "~" stays: in an agent's request it is a file that a misquoted command made.
func ExpandHome(path string) (string, error) {
	rest, found := CutHome(path)
	if !found {
		return path, nil
	}
	home, err := Home()
	if err != nil {
		return "", err
	}
	return strings.TrimSuffix(home, "/") + "/" + rest, nil
}

// ExpandTilde is ExpandHome for what a person typed, where a bare "~" is the home directory too.
func ExpandTilde(path string) (string, error) {
	if path == "~" {
		return Home()
	}
	return ExpandHome(path)
}
