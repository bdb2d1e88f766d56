package shell

import (
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// unknown stands for text that only running the command would tell. It travels
// through expansion like any text. Unicode keeps this code point for such uses,
// and a name that really holds it is merely refused.
const unknown = "\uFDD0"

func known(text string) bool { return !strings.Contains(text, unknown) }

func allKnown(words []string) bool { return known(strings.Join(words, "")) }

// A state is what the shell knows at one point. It is never changed, only
// copied; nil is a point that cannot be reached.
type state struct {
	dir   string // as cd spelled it, so it may lead through links
	stack []string
	vars  map[string]expand.Variable // one that is not here is unknown
	funcs map[string]*syntax.Stmt
	// shopt holds each glob option that may be on.
	shopt []string
	// changes counts the disk's changes that have happened when this point is reached.
	changes int
}

// An outcome holds the states after a step has succeeded and has failed.
type outcome struct{ ok, failed *state }

// either is the outcome of a step that may fail, and leaves the same state if it does.
func either(s *state) outcome { return outcome{s, s} }

func (o outcome) merged() *state { return merge(o.ok, o.failed) }

func (o outcome) or(other outcome) outcome {
	return outcome{merge(o.ok, other.ok), merge(o.failed, other.failed)}
}

func (o outcome) each(change func(*state) *state) outcome {
	if o.ok != nil {
		o.ok = change(o.ok)
	}
	if o.failed != nil {
		o.failed = change(o.failed)
	}
	return o
}

func scalar(text string) expand.Variable {
	return expand.Variable{Set: true, Kind: expand.String, Str: text}
}

func array(items []string) expand.Variable {
	return expand.Variable{Set: true, Kind: expand.Indexed, List: append([]string{}, items...)}
}

func exported(text string) expand.Variable {
	v := scalar(text)
	v.Exported = true
	return v
}

func initialState(env Env) *state {
	vars := map[string]expand.Variable{"IFS": scalar(" \t\n"), "TMPDIR": {Exported: true}}
	if env.Home != "" {
		vars["HOME"] = exported(env.Home)
	}
	if env.TempDir != "" {
		vars["TMPDIR"] = exported(env.TempDir)
	}
	return &state{dir: env.Dir, vars: vars}
}

func (s *state) get(name string) expand.Variable {
	if v, ok := s.vars[name]; ok {
		return v
	}
	if name == "PWD" {
		return scalar(s.dir)
	}
	return scalar(unknown)
}

func (s *state) set(name string, v expand.Variable) *state {
	next := *s
	next.vars = maps.Clone(s.vars)
	next.vars[name] = v
	return &next
}

// restore gives the named variables the values they had in before.
func (s *state) restore(before *state, names []string) *state {
	if len(names) == 0 {
		return s
	}
	next := *s
	next.vars = maps.Clone(s.vars)
	for _, name := range names {
		delete(next.vars, name)
		if v, ok := before.vars[name]; ok {
			next.vars[name] = v
		}
	}
	return &next
}

func (s *state) define(name string, body *syntax.Stmt) *state {
	next := *s
	next.funcs = map[string]*syntax.Stmt{}
	maps.Copy(next.funcs, s.funcs)
	next.funcs[name] = body
	return &next
}

func (s *state) in(dir string) *state {
	next := *s
	next.dir = dir
	return &next
}

func (s *state) after(changes int) *state {
	if s.changes == changes {
		return s
	}
	next := *s
	next.changes = changes
	return &next
}

// child is the state that a new shell starts in.
func (s *state) child(params []string) *state {
	vars := maps.Clone(s.vars)
	maps.DeleteFunc(vars, func(_ string, v expand.Variable) bool { return !v.Exported })
	vars["IFS"] = scalar(" \t\n")
	vars["@"] = array(nil)
	if len(params) > 0 {
		vars["0"] = scalar(params[0])
		vars["@"] = array(params[1:])
	}
	// Which functions are exported is not followed, so none may hide a program.
	funcs := maps.Clone(s.funcs)
	maps.DeleteFunc(funcs, func(name string, _ *syntax.Stmt) bool { return programFor(name) != nil })
	return &state{dir: s.dir, vars: vars, funcs: funcs, changes: s.changes}
}

// merge keeps what holds whichever of two ways led here.
func merge(x, y *state) *state {
	if x == nil || x == y {
		return y
	}
	if y == nil {
		return x
	}
	both := &state{dir: x.dir, changes: min(x.changes, y.changes), vars: map[string]expand.Variable{}, funcs: map[string]*syntax.Stmt{}}
	if x.dir != y.dir {
		both.dir = unknown
	}
	if slices.Equal(x.stack, y.stack) {
		both.stack = x.stack
	}
	both.shopt = slices.Compact(slices.Sorted(slices.Values(slices.Concat(x.shopt, y.shopt))))
	for _, side := range []*state{x, y} {
		for name := range side.vars {
			v, w := x.get(name), y.get(name)
			if v.Set != w.Set || v.Str != w.Str || !slices.Equal(v.List, w.List) {
				v = scalar(unknown)
			}
			v.Exported = v.Exported && w.Exported
			both.vars[name] = v
		}
		for name, body := range side.funcs {
			// A function that may not be defined must not hide the program of its name.
			if body != nil && (x.funcs[name] == y.funcs[name] || programFor(name) == nil) {
				both.funcs[name] = body
			}
		}
	}
	return both
}

// unknowns counts the variables that have been given an unknown value.
func (s *state) unknowns() (n int) {
	for _, v := range s.vars {
		if v.Str == unknown {
			n++
		}
	}
	return n
}

// params returns the positional parameters.
func (s *state) params() []string {
	if v := s.get("@"); v.Kind == expand.Indexed {
		return v.List
	}
	return []string{unknown}
}
