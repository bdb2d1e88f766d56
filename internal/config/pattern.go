package config

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"
)

// ParsePattern checks a pattern as a person wrote it, and refuses one that could match nothing.
func ParsePattern(s string) (string, error) {
	pattern := strings.TrimRight(s, "/")
	if pattern != s && (pattern == "" || pattern == "~") {
		pattern += "/" // this slash is what makes the pattern absolute
	}
	if strings.TrimSpace(pattern) == "" {
		return "", errors.New("a pattern cannot be empty")
	}
	if !doublestar.ValidatePattern(pattern) {
		return "", fmt.Errorf(`%q is not a valid pattern; close each [ and {, or put \ before it`, s)
	}
	if why := neverMatches(pattern); why != "" {
		return "", fmt.Errorf("%q would match nothing: %s", s, why)
	}
	return pattern, nil
}

// neverMatches explains a pattern that is written for a shell or for .gitignore, or returns "".
func neverMatches(pattern string) string {
	if strings.HasPrefix(pattern, "!") {
		return `! does not negate; use unprotect for an exception, or '\!' for the character`
	}
	names := strings.Split(strings.TrimSuffix(pattern, "/"), "/")
	for i, name := range names {
		leads := i == 0 && len(names) > 1
		switch {
		case isVariable(name):
			return `variables are not expanded; write the path out or start it with ~/, or use '\$' for the character`
		case name == "..":
			return "a path is matched without .. in it; write it from the root down, or start it with / or ~/"
		case name == "." && !leads:
			return `a path is matched without . in it; leave that out, or write "**" for everything`
		case name == "" && i > 0:
			return "it has two slashes in a row; remove one"
		case leads && len(name) > 1 && name[0] == '~' && unicode.IsLetter(rune(name[1])):
			return `only ~/ is expanded; write the path out, or use '\~' for the character`
		}
	}
	return ""
}

// isVariable is true of $HOME and ${home}, but not of names such as $RECYCLE.BIN and $id.
func isVariable(name string) bool {
	rest, ok := strings.CutPrefix(name, "$")
	return ok && rest != "" && (rest[0] == '{' || strings.Trim(rest, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789") == "")
}
