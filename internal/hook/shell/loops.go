package shell

import (
	"cmp"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// loop runs the rounds of a loop and adds the ways out through break.
func (a *analyzer) loop(rounds func() *state) outcome {
	f := a.frame
	broke, continued := f.broke, f.continued
	f.broke = nil
	f.continued = nil
	f.loops++
	end := rounds()
	f.loops--
	end = merge(end, f.broke)
	f.broke = broke
	f.continued = continued
	if a.planning {
		return outcome{ok: end}
	}
	return either(end)
}

func (a *analyzer) round(s *state, body []*syntax.Stmt) *state {
	end := a.list(s, body).merged()
	end = merge(end, a.frame.continued)
	a.frame.continued = nil
	return end
}

// repeat follows a loop of unknown length until a round leaves the state as it was.
// Each round can only make more of the state unknown.
func (a *analyzer) repeat(s *state, round func(*state) *state) *state {
	a.notPlan()
	for a.spend(1) {
		next := merge(s, round(s))
		if next.dir == s.dir && next.unknowns() == s.unknowns() {
			return next
		}
		s = next
	}
	return nil
}

func (a *analyzer) iterate(s *state, name string, items []string, body []*syntax.Stmt) outcome {
	return a.loop(func() *state {
		for _, item := range items {
			switch {
			case s == nil:
			case known(item):
				s = a.round(a.assign(s, name, scalar(item)), body)
			default:
				a.print(unknown)
				s = a.repeat(s, func(s *state) *state { return a.round(a.assign(s, name, scalar(item)), body) })
			}
		}
		return s
	})
}

func (a *analyzer) forLoop(s *state, clause *syntax.ForClause) outcome {
	words, ok := clause.Loop.(*syntax.WordIter)
	if !ok {
		return a.iterate(a.arithmetic(s, clause.Loop), "_", []string{unknown}, clause.Do)
	}
	items, s := a.fields(s, asNames, words.Items...)
	switch {
	case clause.Select:
		items = []string{unknown}
	case !words.InPos.IsValid():
		items = s.params()
	}
	return a.iterate(s, words.Name.Value, items, clause.Do)
}

func (a *analyzer) whileLoop(s *state, clause *syntax.WhileClause) outcome {
	if name, lines, ok := a.linesRead(clause); ok {
		a.list(s, clause.Cond)
		a.streams.in = textStream(unknown) // the loop has used it up
		return a.iterate(s, name, lines, clause.Do)
	}
	return a.loop(func() (end *state) {
		a.repeat(s, func(s *state) *state {
			cond := a.list(s, clause.Cond)
			if clause.Until {
				cond.ok, cond.failed = cond.failed, cond.ok
			}
			end = merge(end, cond.failed)
			return a.round(cond.ok, clause.Do)
		})
		return end
	})
}

// linesRead recognises "while read name" over known input.
func (a *analyzer) linesRead(clause *syntax.WhileClause) (name string, lines []string, ok bool) {
	if clause.Until || len(clause.Cond) != 1 || clause.Cond[0].Negated || clause.Cond[0].Redirs != nil {
		return "", nil, false
	}
	cond, ok := clause.Cond[0].Cmd.(*syntax.CallExpr)
	if !ok || len(cond.Args) < 2 {
		return "", nil, false
	}
	var words []string
	for _, word := range cond.Args {
		if quoted, ok := word.Parts[0].(*syntax.SglQuoted); ok && quoted.Value == "" && len(word.Parts) == 1 {
			words = append(words, "")
		} else {
			words = append(words, cmp.Or(word.Lit(), unknown))
		}
	}
	o := getopt("r d=", words[1:])
	if words[0] != "read" || o.strange || o.value("d") != "" || len(o.operands) != 1 {
		return "", nil, false
	}
	name, end := o.operands[0], "\n"
	if o.has("d") {
		end = "\x00"
	}
	input := a.read(a.streams.in)
	if names, ok := searchedNames(input); ok {
		return name, names, syntax.ValidName(name)
	}
	for line := range strings.SplitAfterSeq(input, end) {
		if line == "" {
			break
		}
		line = strings.TrimSuffix(line, end)
		// What read makes of these depends on its options and on IFS.
		if !known(line) || strings.Contains(line, `\`) || line != strings.TrimSpace(line) {
			return "", nil, false
		}
		lines = append(lines, line)
	}
	return name, lines, syntax.ValidName(name)
}
