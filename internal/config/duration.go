package config

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"time"
	"unicode"
)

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
		total += part * times
		if rest == "" {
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
