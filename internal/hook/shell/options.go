package shell

import (
	"slices"
	"strings"
)

// options are the arguments of a program, sorted as getopt would.
type options struct {
	given    []option
	operands []string
	// dashes is the number of operands before "--", or -1 without one.
	dashes int
	// strange is set by an option that the specification lacks.
	strange bool
}

type option struct{ name, value string }

// getopt sorts args by a specification such as "r|R|recursive t|target= i|in-place?".
// An option goes by the first of its names. It takes a value if it ends in "=",
// and only an attached one if it ends in "?". A leading "+" ends the options at
// the first operand. Options that take no value and do not matter can be left out.
func getopt(spec string, args []string) options {
	return sortArgs(spec, args, func(string) bool { return false })
}

// sortArgs is getopt, but asks otherwise about each long option that spec lacks:
// if true, it takes the next word where getopt would not, and the reverse.
func sortArgs(spec string, args []string, otherwise func(option string) bool) options {
	spec, ordered := strings.CutPrefix(spec, "+")
	specs := strings.Fields(spec)
	o := options{dashes: -1}
	next := func() (value string) {
		if len(args) > 0 {
			value = args[0]
			args = args[1:]
		}
		return value
	}
	for len(args) > 0 {
		switch arg := next(); {
		case arg == "--":
			o.dashes = len(o.operands)
			o.operands = append(o.operands, args...)
			args = nil
		case strings.HasPrefix(arg, "--"):
			typed, value, attached := strings.Cut(arg[2:], "=")
			name, takes, sure := o.match(specs, typed, true)
			takesNext := takes == '=' && !attached
			mayTakeNext := takesNext || !attached && len(args) > 0 && !strings.HasPrefix(args[0], "-") && !isCommonFlag(typed)
			if !sure && mayTakeNext && otherwise(arg) {
				takesNext = !takesNext
			}
			if takesNext {
				value = next()
			}
			o.given = append(o.given, option{name, value})
		case len(arg) > 1 && arg[0] == '-':
			for rest := arg[1:]; rest != ""; {
				name, takes, _ := o.match(specs, rest[:1], false)
				value := ""
				rest = rest[1:]
				if takes != 0 {
					value = rest
					rest = ""
				}
				if takes == '=' && value == "" {
					value = next()
				}
				o.given = append(o.given, option{name, value})
			}
		case ordered:
			o.operands = append([]string{arg}, args...)
			args = nil
		default:
			o.operands = append(o.operands, arg)
		}
	}
	return o
}

// match finds an option by one of its names or, if long, by a unique prefix.
func (o *options) match(specs []string, typed string, long bool) (name string, takes byte, sure bool) {
	candidates := 0
	for _, spec := range specs {
		names := strings.Split(strings.TrimRight(spec, "=?"), "|")
		var suffix byte
		if last := spec[len(spec)-1]; last == '=' || last == '?' {
			suffix = last
		}
		if slices.Contains(names, typed) && long == (len(typed) > 1) {
			return names[0], suffix, true
		}
		if long && slices.ContainsFunc(names, func(n string) bool { return len(n) > 1 && strings.HasPrefix(n, typed) }) {
			name = names[0]
			takes = suffix
			candidates++
		}
	}
	// The program may have options that we do not list, so a prefix is a guess.
	o.strange = true
	if candidates != 1 {
		return "-" + typed, 0, false
	}
	return name, takes, false
}

// isCommonFlag reports whether every program that has this long option gives it no separate value.
func isCommonFlag(name string) bool {
	return slices.Contains([]string{"quiet", "silent", "verbose", "force", "yes", "help", "version", "no-pager"}, name)
}

func (o options) has(names ...string) bool { return o.last(names...) != "" }

// last returns whichever of the named options was given last.
func (o options) last(names ...string) string {
	for _, given := range slices.Backward(o.given) {
		if slices.Contains(names, given.name) {
			return given.name
		}
	}
	return ""
}

func (o options) values(names ...string) (values []string) {
	for _, given := range o.given {
		if slices.Contains(names, given.name) {
			values = append(values, given.value)
		}
	}
	return values
}

func (o options) value(name string) string {
	if values := o.values(name); len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// from returns the operands after the first n.
func (o options) from(n int) []string { return o.operands[min(n, len(o.operands)):] }
