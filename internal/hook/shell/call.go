package shell

import (
	"path"
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// A call is one run of a program or builtin.
type call struct {
	*analyzer
	state   *state
	name    string
	args    []string
	reading reading

	// end is the outcome, if the program knows it. By default a call may succeed or fail.
	end *outcome
	// printed is set by a program that has accounted for its output.
	printed bool
}

// A program describes what one command does, by calling methods of the call.
type program func(*call)

func (c *call) getopt(spec string) options { return c.getoptOf(spec, c.args) }

// getoptOf is getopt, but leaves each unknown long option to the call's reading.
func (c *call) getoptOf(spec string, args []string) options { return sortArgs(spec, args, c.otherwise) }

// finish ends a call that prints nothing more, with a known outcome.
func (c *call) finish(out outcome) {
	c.end = &out
	c.printed = true
}

// redirected follows a statement's redirections and then its command.
func (a *analyzer) redirected(s *state, stmt *syntax.Stmt) (out outcome) {
	simple, ok := stmt.Cmd.(*syntax.CallExpr)
	if !ok {
		a.with(a.redirect(s, stmt.Redirs), func() { out = a.command(s, stmt.Cmd) })
		return out
	}
	outer := a.step
	a.step = stmt
	defer func() { a.step = outer }()
	a.substitutionFailed = false
	// Words expand first, so a glob does not match what a redirection creates.
	argv, s := a.argv(s, simple.Args)
	inner := s
	var assigned []string
	for _, as := range simple.Assigns {
		inner = a.assignment(inner, as, len(argv) > 0)
		assigned = append(assigned, as.Name.Value)
	}
	failed := a.substitutionFailed
	a.with(a.redirect(s, stmt.Redirs), func() {
		switch {
		case len(argv) == 0 && failed: // an assignment ends as its last substitution did
			out = outcome{failed: inner}
		case len(argv) == 0 && a.planning:
			out = outcome{ok: inner}
		case len(argv) == 0:
			out = either(inner)
		case s.funcs[argv[0]] != nil:
			out = a.callFunction(inner, s.funcs[argv[0]], argv[1:])
		default:
			out = a.exec(inner, argv)
		}
	})
	if len(argv) == 0 {
		return out
	}
	return out.each(func(end *state) *state { return end.restore(s, assigned) })
}

func (a *analyzer) argv(s *state, words []*syntax.Word) ([]string, *state) {
	var argv []string
	for len(argv) == 0 && len(words) > 0 {
		argv, s = a.fields(s, asNames, words[0])
		words = words[1:]
	}
	if len(argv) == 0 {
		return nil, s
	}
	if argv[0] == "cd" && len(argv) == 1 && len(words) == 1 && a.namesThisDir(s, words[0]) {
		return append(argv, "."), s
	}
	use := asText
	switch name := programName(argv[0]); {
	case programFor(name) != nil:
		use = asTargets
	case !known(name), s.funcs[name] != nil, a.streams.out != nil && printerFor(name) != nil:
		use = asNames
	}
	if a.planning && !plannable(programName(argv[0])) {
		a.notPlan()
	}
	rest, s := a.fields(s, use, words...)
	return append(argv, rest...), s
}

// namesThisDir recognises the word in cd "$CLAUDE_PROJECT_DIR", when the shell is
// in that directory already. The host's shell may not have the variable, so it is
// unknown elsewhere. Here that makes no difference, as cd "" also stays put.
func (a *analyzer) namesThisDir(s *state, word *syntax.Word) bool {
	quoted, ok := word.Parts[0].(*syntax.DblQuoted)
	if !ok || len(word.Parts) != 1 || len(quoted.Parts) != 1 {
		return false
	}
	param, ok := quoted.Parts[0].(*syntax.ParamExp)
	if !ok || param.Param == nil {
		return false
	}
	name := param.Param.Value
	_, assigned := s.vars[name]
	plain := param.Short || int(param.End().Offset()-param.Pos().Offset()) == len("${}")+len(name)
	return plain && !assigned && a.env.HostVars[name] == s.dir
}

// programName drops the directory, and the "g" that GNU tools have on macOS.
func programName(word string) string {
	name := path.Base(word)
	switch name {
	case "grm", "gmv", "gcp", "gln", "gsed", "gfind", "gxargs", "gtar", "gtimeout", "ginstall", "gtruncate", "gshred":
		return name[1:]
	}
	return name
}

func (a *analyzer) exec(s *state, argv []string) outcome {
	if len(argv) == 0 {
		return either(s)
	}
	if !a.spend(1 + len(argv)/8) {
		return outcome{}
	}
	a.disk.doubtAfter(s.changes)
	c := &call{analyzer: a, state: s, name: programName(argv[0]), args: argv[1:]}
	// ./rm is somebody's script, which no plan can stand in for.
	if !plannable(c.name) || !slices.Contains([]string{c.name, "/bin/" + c.name, "/usr/bin/" + c.name}, argv[0]) {
		a.notPlan()
	}
	if wrapperFor(c.name) == nil && c.name != "git" {
		a.record(append([]string{c.name}, c.args...))
	}
	before := a.disk.changes
	if builtin := builtinFor(c.name); builtin != nil {
		a.nested(func() { builtin(c) })
	} else if run := programFor(c.name); run != nil {
		a.nested(func() { c.followReadings(run) })
	} else if !known(c.name) {
		c.computedProgram()
	}
	if output := printerFor(c.name); output != nil && a.streams.out != nil && !c.printed {
		a.print(output(c))
		c.printed = true
	}
	if !c.printed {
		a.print(unknown)
	}
	a.opaque = a.opaque || !plannable(c.name)
	if c.end != nil {
		return *c.end
	}
	done := s
	if a.disk.changes != before {
		done = s.after(a.disk.changes)
	}
	if a.planning {
		return outcome{ok: done}
	}
	return outcome{done, s}
}

// computedProgram lets "$PYTHON -m pytest" through, but not a program that may
// be a whole command line, rm or git, and is handed something to destroy.
func (c *call) computedProgram() {
	risky := len(c.args) == 0 || readsAsDestructiveGit(c.args) || slices.ContainsFunc(c.args, func(arg string) bool {
		o, ok := c.lookup(arg, false)
		return !ok || o.exists()
	})
	if risky && !c.guessing {
		c.stop(unknownCode("the program to run"))
	}
}
