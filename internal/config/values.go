package config

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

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
