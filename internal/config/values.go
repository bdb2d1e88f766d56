package config

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/dustin/go-humanize"

	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/operation"
	"github.com/filegov/filegov/internal/text/words"
)

// A Decision is what a rule says about whatever it matches.
type Decision string

// The decisions, from the loosest to the strictest.
const (
	Allow Decision = "allow"
	Ask   Decision = "ask"
	Deny  Decision = "deny"
)

// A Strategy is what `files request` does when the rules say to ask.
type Strategy string

// The strategies.
const (
	StrategyPark        Strategy = "park"
	StrategyInteractive Strategy = "interactive"
	StrategyApprove     Strategy = "approve"
	StrategyDeny        Strategy = "deny"
	StrategyAuto        Strategy = "auto"
)

// ParseStrategy returns the strategy named s.
func ParseStrategy(s string) (Strategy, error) {
	return oneOf("approval strategy", s, StrategyPark, StrategyInteractive, StrategyApprove, StrategyDeny, StrategyAuto)
}

func parseDecision(s string) (Decision, error) { return oneOf("decision", s, Allow, Ask, Deny) }

func parseOp(s string) (string, error) { return oneOf("operation", s, operation.RuleNames()...) }

func parseContainsProtected(s string) (ask bool, err error) {
	s, err = oneOf("value", s, "refuse", "ask")
	return s == "ask", err
}

func oneOf[S ~string](what, s string, known ...S) (S, error) {
	if word := S(strings.ToLower(strings.TrimSpace(s))); slices.Contains(known, word) {
		return word, nil
	}
	return "", errors.New(unknown(what, s, known))
}

// ParseDuration reads a duration that is not negative, in Go's notation with
// days and weeks added and units that may be spelled out: "90s", "1d12h", "7 days".
func ParseDuration(s string) (time.Duration, error) {
	rest := strings.TrimSpace(s)
	if rest == "0" {
		return 0, nil
	}
	var total time.Duration
	for {
		var number, unit string
		number, rest = cutWhile(rest, func(r rune) bool { return r == '.' || unicode.IsDigit(r) })
		unit, rest = cutWhile(rest, unicode.IsLetter)
		unit, times := goUnit(unit)
		part, err := time.ParseDuration(number + unit)
		if err != nil || unit == "" {
			return 0, fmt.Errorf(`%q is not a duration such as "90s", "5m", "24h", "7d" or "2w"`, s)
		}
		if part > (math.MaxInt64-total)/times {
			return 0, fmt.Errorf("%q is too long a time; the most is 292 years", s)
		}
		if total += part * times; rest == "" {
			return total, nil
		}
	}
}

func cutWhile(s string, match func(rune) bool) (prefix, rest string) {
	rest = strings.TrimLeftFunc(s, match)
	return s[:len(s)-len(rest)], strings.TrimSpace(rest)
}

// goUnit returns unit as a multiple of one that package time knows.
func goUnit(unit string) (string, time.Duration) {
	switch strings.ToLower(unit) {
	case "w", "week", "weeks":
		return "h", 7 * 24
	case "d", "day", "days":
		return "h", 24
	case "h", "hr", "hrs", "hour", "hours":
		return "h", 1
	case "min", "mins", "minute", "minutes": // not "M", which may mean months
		return "m", 1
	case "s", "sec", "secs", "second", "seconds":
		return "s", 1
	}
	return unit, 1
}

// parsePeriod refuses zero, which a File could not tell from unset.
func parsePeriod(s string) (time.Duration, error) {
	d, err := ParseDuration(s)
	if err == nil && d == 0 {
		err = errors.New("must be longer than zero")
	}
	return d, err
}

func parseKeep(s string) (time.Duration, error) {
	if strings.ContainsFunc(s, unicode.IsDigit) {
		return parsePeriod(s)
	}
	if _, err := oneOf("value", s, "forever"); err != nil {
		return 0, fmt.Errorf(`%q is neither "forever" nor a duration such as "30d"`, s)
	}
	return Forever, nil
}

func parseRoot(s string) (string, error) {
	root, err := paths.ExpandTilde(s)
	if err != nil {
		return "", fmt.Errorf("cannot expand %q: %w", s, err)
	}
	if !filepath.IsAbs(root) || strings.ContainsRune(root, 0) {
		return "", fmt.Errorf("%q is not an absolute path; start it with / or ~/", s)
	}
	return filepath.Clean(root), nil
}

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

func parseWord(s string) (string, error) {
	if strings.TrimSpace(s) == "" {
		return "", errors.New("cannot be empty")
	}
	return s, nil
}

func parseProgram(s string) (string, error) {
	if _, err := parseWord(s); err != nil {
		return "", err
	}
	return paths.ExpandTilde(s)
}

func parseArgument(s string) (string, error) { return s, nil }

func parseMatch(s string) ([]string, error) {
	if strings.ContainsAny(s, `"'\*|;&`) {
		return nil, fmt.Errorf(`%q is matched word for word, without quotes, wildcards or operators; give only its first words, or a list such as ["git", "push"]`, s)
	}
	_, err := parseWord(s)
	return strings.Fields(s), err
}

// formatSize writes n with a unit where that loses nothing.
func formatSize(n int64) string {
	text := humanize.IBytes(uint64(n))
	if back, err := words.ParseSize(text); err == nil && back == n {
		return quote(text)
	}
	return strconv.FormatInt(n, 10)
}
