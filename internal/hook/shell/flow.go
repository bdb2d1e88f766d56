package shell

import (
	"fmt"
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// A frame collects the states that jump out of the current shell, function or loop.
type frame struct {
	exited, returned, broke, continued *state
	traps, locals                      []string
	calls, loops                       int
}

// subshell runs a step whose directory and variables do not outlive it.
func (a *analyzer) subshell(s *state, run func(*state) outcome) outcome {
	outer := a.frame
	a.frame = &frame{}
	out := run(s)
	out = out.or(either(merge(merge(a.frame.exited, a.frame.returned), merge(a.frame.broke, a.frame.continued))))
	for _, trap := range a.frame.traps {
		a.script(out.merged(), trap)
	}
	a.frame = outer
	return out.each(func(end *state) *state { return s.after(end.changes) })
}

func (a *analyzer) list(s *state, stmts []*syntax.Stmt) outcome {
	out := outcome{ok: s}
	for _, stmt := range stmts {
		out = a.stmt(out.merged(), stmt)
	}
	return out
}

// errexit is the variable that stands for "set -e".
const errexit = "-e"

// topLevel is list for the command as a whole. Only there is "set -e" followed,
// and only for a simple command that is sure to fail: elsewhere it has exceptions.
func (a *analyzer) topLevel(s *state, stmts []*syntax.Stmt) outcome {
	out := outcome{ok: s}
	for _, stmt := range stmts {
		out = a.stmt(out.merged(), stmt)
		_, simple := stmt.Cmd.(*syntax.CallExpr)
		if simple && !stmt.Negated && out.ok == nil && out.failed != nil && out.failed.vars[errexit].Str == "on" {
			break
		}
	}
	return out
}

func (a *analyzer) stmt(s *state, stmt *syntax.Stmt) (out outcome) {
	if s == nil || !a.spend(1+len(s.vars)/8) {
		return out
	}
	a.disk.doubtAfter(s.changes)
	if stmt.Background {
		a.notPlan()
		a.subshell(s, func(s *state) outcome { return a.redirected(s, stmt) })
		return outcome{ok: s}
	}
	out = a.redirected(s, stmt)
	if slices.ContainsFunc(stmt.Redirs, mayFail) {
		out.failed = merge(out.failed, s) // the command then never starts
	}
	if stmt.Negated {
		a.notPlan()
		out.ok, out.failed = out.failed, out.ok
	}
	return out
}

func (a *analyzer) command(s *state, cmd syntax.Command) outcome {
	switch cmd := cmd.(type) {
	case nil:
		return either(s)
	case *syntax.BinaryCmd:
		return a.binary(s, cmd)
	case *syntax.Block:
		return a.list(s, cmd.Stmts)
	case *syntax.Subshell:
		return a.subshell(s, func(s *state) outcome { return a.list(s, cmd.Stmts) })
	case *syntax.ForClause:
		return a.forLoop(s, cmd)
	}
	a.notPlan()
	switch cmd := cmd.(type) {
	case *syntax.DeclClause:
		return outcome{ok: a.declare(s, cmd)}
	case *syntax.FuncDecl:
		if cmd.Name != nil && a.spend(len(s.funcs)/8) {
			s = s.define(cmd.Name.Value, cmd.Body)
		}
		return outcome{ok: s}
	case *syntax.TimeClause:
		if cmd.Stmt == nil {
			return outcome{ok: s}
		}
		return a.stmt(s, cmd.Stmt)
	}
	// Which branch prints, and how often, is not known.
	a.print(unknown)
	switch cmd := cmd.(type) {
	case *syntax.IfClause:
		return a.branch(s, cmd)
	case *syntax.WhileClause:
		return a.whileLoop(s, cmd)
	case *syntax.CaseClause:
		return a.cases(s, cmd)
	case *syntax.CoprocClause:
		a.subshell(s, func(s *state) outcome { return a.stmt(s, cmd.Stmt) })
	case *syntax.TestClause:
		a.substitutions(s, cmd)
	case *syntax.ArithmCmd, *syntax.LetClause:
		s = a.arithmetic(s, cmd)
	default:
		a.stop(unparsable(fmt.Errorf("unsupported syntax at %s", cmd.Pos())))
	}
	return either(s)
}

func (a *analyzer) binary(s *state, cmd *syntax.BinaryCmd) (out outcome) {
	switch cmd.Op {
	case syntax.AndStmt:
		left := a.stmt(s, cmd.X)
		return a.stmt(left.ok, cmd.Y).or(outcome{failed: left.failed})
	case syntax.OrStmt:
		left := a.stmt(s, cmd.X)
		return a.onFailure(s, left, func(s *state) outcome { return a.stmt(s, cmd.Y) }).or(outcome{ok: left.ok})
	}
	a.notPlan()
	pipe := &stream{}
	a.with(streams{a.streams.in, pipe}, func() {
		a.subshell(s, func(s *state) outcome { return a.stmt(s, cmd.X) })
	})
	end := s
	a.with(streams{pipe, a.streams.out}, func() {
		a.subshell(s, func(s *state) outcome {
			last := a.stmt(s, cmd.Y)
			if a.zsh { // it runs the last command of a pipeline in the shell itself
				end = merge(s, last.merged())
			}
			return last
		})
	})
	return either(end)
}

func (a *analyzer) branch(s *state, clause *syntax.IfClause) outcome {
	if clause == nil || s == nil {
		return outcome{ok: s}
	}
	cond := a.list(s, clause.Cond)
	return a.list(cond.ok, clause.Then).or(a.onFailure(s, cond, func(s *state) outcome { return a.branch(s, clause.Else) }))
}

// onFailure follows what runs if a step that began in s fails. Where we expect
// no failure, its effects count all the same, but its state does not.
func (a *analyzer) onFailure(s *state, step outcome, run func(*state) outcome) outcome {
	if step.failed != nil || step.ok == nil || a.planning {
		return run(step.failed)
	}
	a.subshell(s.after(step.ok.changes), run)
	return outcome{}
}

func (a *analyzer) cases(s *state, clause *syntax.CaseClause) outcome {
	a.substitutions(s, clause.Word)
	end := s
	var fallen *state
	for _, item := range clause.Items {
		for _, pattern := range item.Patterns {
			a.substitutions(s, pattern)
		}
		after := a.list(merge(s, fallen), item.Stmts).merged()
		end = merge(end, after)
		if item.Op != syntax.Break {
			fallen = merge(fallen, after)
		}
	}
	return either(end)
}

func (a *analyzer) callFunction(s *state, body *syntax.Stmt, args []string) (out outcome) {
	f := a.frame
	returned, locals := f.returned, f.locals
	f.returned = nil
	f.locals = []string{"@"}
	f.calls++
	a.nested(func() { out = a.stmt(s.set("@", array(args)), body) })
	f.calls--
	out = out.or(either(f.returned)).each(func(end *state) *state { return end.restore(s, f.locals) })
	f.returned = returned
	f.locals = locals
	return out
}
