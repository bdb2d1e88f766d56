// Package wire says how a reviewer's options and results are written in HTTP.
// The routes and the client both use it, so that they cannot disagree.
package wire

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/config"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/text/words"
)

// ListQuery is the query of GET /v1/requests.
func ListQuery(o *governor.ListOptions) Query {
	return Query{
		statuses("status", &o.Statuses), limit(&o.Limit), text("agent", &o.Agent), text("run", &o.Run),
		text("root", &o.Root), text("find", &o.Find), truth("check_stale", &o.CheckStale), text("machine", &o.Machine),
	}
}

// LogQuery is the query of GET /v1/log.
func LogQuery(o *governor.LogOptions) Query {
	return Query{text("path", &o.Path), text("agent", &o.Agent), text("run", &o.Run), limit(&o.Limit)}
}

// EventsQuery is the query of GET /v1/events.
func EventsQuery(o *governor.EventsOptions) Query {
	return Query{position("after", &o.After), duration("wait", &o.Wait), limit(&o.Limit)}
}

// FindQuery is the query of GET /v1/find.
func FindQuery(prefix *string) Query { return Query{text("prefix", prefix)} }

// Diffs says how many of a request's diffs a reviewer wants.
type Diffs string

// The amounts. A query that names none means AllDiffs.
const (
	AllDiffs   Diffs = "all"
	FirstDiffs Diffs = "first"
	NoDiffs    Diffs = "none"
)

// ShowOptions adjust GET /v1/requests/ID.
type ShowOptions struct {
	Wait  time.Duration
	Diffs Diffs
	Find  string
	Brief bool
}

// ShowQuery is the query of GET /v1/requests/ID.
func ShowQuery(o *ShowOptions) Query {
	return Query{duration("wait", &o.Wait), choice("diffs", &o.Diffs, AllDiffs, FirstDiffs, NoDiffs), text("find", &o.Find), truth("brief", &o.Brief)}
}

// A Query binds the parameters of one route to variables.
type Query []parameter

type parameter struct {
	name   string
	format func() string // returns "" to leave the parameter out
	parse  func(string) error
	isList bool // so it may be given more than once
}

// Encode returns the variables as the end of a URL: "?limit=5", or "" if all are zero.
func (q Query) Encode() string {
	values := url.Values{}
	for _, p := range q {
		if value := p.format(); value != "" {
			values.Set(p.name, value)
		}
	}
	if len(values) == 0 {
		return ""
	}
	return "?" + values.Encode()
}

// Decode sets the variables from a URL's query. An unknown or repeated
// parameter is an error, since passing it over could change what a call means.
func (q Query) Decode(rawQuery string) error {
	values, err := url.ParseQuery(rawQuery)
	if err != nil {
		return failure.Invalid(q.usage(), "cannot read the query: %v", err)
	}
	for name, given := range values {
		i := slices.IndexFunc(q, func(p parameter) bool { return p.name == name })
		if i < 0 {
			return failure.Invalid(q.usage(), "unknown parameter %q", name)
		}
		if len(given) > 1 && !q[i].isList {
			return failure.Invalid("give it once", "the query has %q twice", name)
		}
		if err := q[i].parse(strings.Join(given, ",")); err != nil {
			return failure.Invalid("correct it, or leave it out", "%s: %v", name, err)
		}
	}
	return nil
}

// Names returns the names of the parameters.
func (q Query) Names() []string {
	names := make([]string, len(q))
	for i, p := range q {
		names[i] = p.name
	}
	return names
}

func (q Query) usage() string {
	return "this route takes " + cmp.Or(strings.Join(q.Names(), ", "), "no parameters")
}

// scalar binds a parameter that is left out while its variable is zero.
func scalar[T comparable](name string, variable *T, parse func(string) (T, error)) parameter {
	return parameter{
		name: name,
		format: func() string {
			var zero T
			if *variable == zero {
				return ""
			}
			return fmt.Sprint(*variable)
		},
		parse: func(s string) (err error) {
			*variable, err = parse(s)
			return err
		},
	}
}

func text[S ~string](name string, variable *S) parameter {
	return scalar(name, variable, func(s string) (S, error) { return S(s), nil })
}

func choice[S ~string](name string, variable *S, known ...S) parameter {
	return scalar(name, variable, func(s string) (S, error) {
		if !slices.Contains(known, S(s)) {
			return "", fmt.Errorf("%q is not one of %q", s, known)
		}
		return S(s), nil
	})
}

func truth(name string, variable *bool) parameter {
	return scalar(name, variable, func(s string) (bool, error) {
		if s != "true" && s != "false" {
			return false, fmt.Errorf("%q is neither true nor false", s)
		}
		return s == "true", nil
	})
}

func limit(variable *int) parameter {
	return scalar("limit", variable, func(s string) (int, error) {
		n, err := strconv.Atoi(s)
		if err != nil || n < 1 {
			return 0, fmt.Errorf("%q is not a number above 0", s)
		}
		return n, nil
	})
}

func position(name string, variable *uint64) parameter {
	return scalar(name, variable, func(s string) (uint64, error) {
		n, err := strconv.ParseUint(s, 10, 63)
		if err != nil {
			return 0, fmt.Errorf("%q is not a whole number", s)
		}
		return n, nil
	})
}

func duration(name string, variable *time.Duration) parameter {
	return scalar(name, variable, func(s string) (time.Duration, error) { return config.ParseDuration(cmp.Or(s, "0")) })
}

// statuses spells the empty list "all", because a route lists what is pending by default.
func statuses(name string, variable *[]governor.Status) parameter {
	return parameter{
		name:   name,
		isList: true,
		format: func() string { return cmp.Or(words.Join(*variable, ","), "all") },
		parse: func(s string) error {
			switch s {
			case "":
			case "all":
				*variable = nil
			default:
				*variable = nil
				for name := range strings.SplitSeq(s, ",") {
					*variable = append(*variable, governor.Status(name))
				}
			}
			return nil
		},
	}
}
