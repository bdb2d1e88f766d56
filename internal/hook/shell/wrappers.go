package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// wrapperFor is the table of programs that run another command.
func wrapperFor(name string) program {
	switch name {
	case "env":
		return env
	case "sudo", "doas":
		return sudo
	case "xargs":
		return xargs
	case "sh", "bash", "dash", "ash", "zsh", "ksh":
		return interpreter
	case "command", "builtin":
		return command
	case "nohup", "setsid", "busybox", "chronic", "unbuffer", "noglob", "nocorrect", "caffeinate":
		return wrapper("", 0)
	case "exec":
		return wrapper("a=", 0)
	case "timeout":
		return wrapper("s|signal= k|kill-after=", 1)
	case "nice":
		return wrapper("n|adjustment=", 0)
	case "ionice":
		return wrapper("c|class= n|classdata=", 0)
	case "stdbuf":
		return wrapper("i|input= o|output= e|error=", 0)
	case "taskset", "chrt", "repeat":
		return wrapper("", 1)
	case "npx", "pnpx", "bunx":
		return func(c *call) { c.launch(nodeOptions, options{}, c.args) }
	case "time":
		return func(c *call) {
			o := c.getopt("+f|format= o|output= a|append")
			if !o.has("a") {
				c.write(o.values("o")...)
			}
			c.run(c.state, o.operands)
		}
	case "flock":
		return func(c *call) {
			argv := c.getopt("+w|timeout|wait= E|conflict-exit-code=").from(1)
			if len(argv) > 0 && argv[0] == "-c" {
				argv = append([]string{"sh"}, argv...)
			}
			c.run(c.state, argv)
		}
	case "watch":
		return func(c *call) {
			c.run(c.state, []string{"sh", "-c", strings.Join(c.getopt("+n|interval=").operands, " ")})
		}
	case "su":
		return func(c *call) {
			for _, text := range c.getopt("c|command= s|shell= g|group=").values("c") {
				c.run(asAnotherUser(c.state.in(unknown)), []string{"sh", "-c", text})
			}
		}
	case "parallel":
		return func(c *call) {
			argv := c.getopt("+j|jobs|P= n|N= I= a=").operands
			if end := slices.IndexFunc(argv, func(arg string) bool { return strings.HasPrefix(arg, ":::") }); end >= 0 {
				argv = argv[:end]
			}
			text := strings.NewReplacer("{}", unknown, "{.}", unknown, "{/}", unknown, "{/.}", unknown).Replace(strings.Join(argv, " "))
			if known(text) {
				text += " " + unknown
			}
			c.run(c.state, []string{"sh", "-c", text})
		}
	}
	return nil
}

// wrapper describes a program whose command follows its options and skip operands.
func wrapper(spec string, skip int) program {
	return func(c *call) { c.run(c.state, c.getopt("+"+spec).from(skip)) }
}

// run follows a command in a process of its own.
func (c *call) run(s *state, argv []string) {
	c.finish(c.subshell(c.state, func(*state) outcome { return c.exec(s, argv) }))
}

func command(c *call) {
	o := c.getopt("+v|V p")
	if !o.has("v") {
		c.finish(c.exec(c.state, o.operands))
		return
	}
	c.notPlan()
	c.print(which(o.operands))
	c.printed = true
}

func env(c *call) {
	o := c.getopt("+i|ignore-environment u|unset= C|chdir= P= S|split-string=")
	if len(o.given) > 0 {
		c.notPlan()
	}
	s := c.state
	if o.has("i") {
		s = asAnotherUser(s)
	} else if len(o.operands) > 0 && o.operands[0] == "-" {
		c.notPlan()
		s = asAnotherUser(s)
		o.operands = o.from(1)
	}
	for _, name := range o.values("u") {
		s = c.assign(s, name, scalar(unknown))
	}
	if o.has("C") {
		s = s.in(c.absolute(o.value("C")))
	}
	if o.has("S") {
		o.operands = append([]string{"sh", "-c", "env " + o.value("S") + ` "$@"`, "env"}, o.operands...)
	}
	c.runWithVariables(s, o.operands)
}

func sudo(c *call) {
	o := c.getopt("+u|user= g|group= h|host= p|prompt= C|close-from= D|chdir= R|chroot= T= U= r= t= i|login s|shell e|edit l|list")
	s := asAnotherUser(c.state)
	switch {
	case o.has("l"):
		return
	case o.has("e"):
		c.write(o.operands...)
		return
	case o.has("i", "R"):
		s = s.in(unknown)
	case o.has("D"):
		s = s.in(c.absolute(o.value("D")))
	}
	if len(o.operands) == 0 && o.has("i", "s") {
		o.operands = []string{"sh"}
	}
	c.runWithVariables(s, o.operands)
}

// asAnotherUser returns a state with none of our environment.
func asAnotherUser(s *state) *state {
	return &state{dir: s.dir, changes: s.changes, vars: map[string]expand.Variable{"HOME": exported(unknown)}}
}

func (c *call) runWithVariables(s *state, argv []string) {
	for len(argv) > 0 {
		name, value, ok := strings.Cut(argv[0], "=")
		if !ok || !syntax.ValidName(name) {
			break
		}
		s = c.assign(s, name, exported(value))
		argv = argv[1:]
	}
	if len(argv) == 0 {
		c.notPlan()
	}
	c.run(s, argv)
}

func interpreter(c *call) {
	o := c.getopt("+c s n l|login o= O= rcfile|init-file= version help")
	if len(o.given) > 1 || !o.has("c") {
		c.notPlan()
	}
	var text string
	var params []string
	switch {
	case o.has("n", "version", "help"):
		return
	case o.has("c") && len(o.operands) > 0:
		text = o.operands[0]
		params = o.from(1)
	case c.streams.in != nil && (o.has("s") || len(o.operands) == 0 || o.operands[0] == "-" || o.operands[0] == "/dev/stdin"):
		text = c.read(c.streams.in)
		params = append([]string{c.name}, o.operands...)
	default:
		c.record(append([]string{c.name}, c.args...))
		return
	}
	if strings.Trim(text, unknown+" \n") == "" && !known(text) {
		c.stop(unknownCode("the script given to " + c.name))
	}
	s := c.state.child(params)
	s.shopt = o.values("O")
	if c.name == "zsh" {
		s.shopt = append(zshOptions(o.values("o")), "globstar")
	}
	// Only bash expands braces and the like as the parser does.
	if !known(text) || c.name != "bash" && strings.ContainsAny(text, "{[&$") {
		c.notPlan()
	}
	in := c.streams.in
	if !o.has("c") {
		in = nil
	}
	outerZsh := c.zsh
	c.zsh = c.name == "zsh"
	c.with(streams{in, c.streams.out}, func() {
		c.finish(c.subshell(c.state, func(*state) outcome { return c.script(s, text) }))
	})
	c.zsh = outerZsh
}
