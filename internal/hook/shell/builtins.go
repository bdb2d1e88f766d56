package shell

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// builtinFor is the table of commands that change the shell itself.
func builtinFor(name string) program {
	switch name {
	case "cd":
		return func(c *call) {
			c.finish(c.cd())
			c.printed = c.end.failed == nil
		}
	case "pushd":
		return pushd
	case "popd":
		return popd
	case "true", ":":
		return func(c *call) { c.finish(outcome{ok: c.state}) }
	case "exit":
		return func(c *call) { c.jump(&c.frame.exited) }
	case "return":
		return func(c *call) { c.jump(&c.frame.returned) }
	case "break":
		return func(c *call) { c.jump(&c.frame.broke) }
	case "continue":
		return func(c *call) { c.jump(&c.frame.continued) }
	case "eval":
		return eval
	case "trap":
		return func(c *call) {
			if o := c.getopt("+l p"); len(o.operands) > 1 && o.operands[0] != "-" {
				c.frame.traps = append(c.frame.traps, o.operands[0])
			}
		}
	case "set":
		return set
	case "shift":
		return shift
	case "unset":
		return unset
	case "shopt":
		return shopt
	case "setopt", "unsetopt":
		return func(c *call) {
			c.args = append([]string{"-s"}, zshOptions(c.args)...)
			shopt(c)
		}
	case "export", "declare", "typeset", "local", "readonly": // only when behind a wrapper
		return func(c *call) { c.forget(c.getopt("").operands...) }
	case "read", "mapfile", "readarray", "getopts":
		return func(c *call) {
			if c.streams.in != nil {
				*c.streams.in = *textStream(unknown)
			}
			c.forget(append([]string{"REPLY", "MAPFILE", "OPTARG"}, c.args...)...)
		}
	case "printf":
		return func(c *call) {
			if o := c.getopt("+v="); o.has("v") {
				c.forget(o.value("v"))
			} else {
				c.printLater(func() string { return printf(o.operands) })
				c.printed = true
			}
		}
	}
	return nil
}

// chdir makes the rest of this call run in another directory.
func (c *call) chdir(dir string) {
	if dir != "" {
		// The shell's own directory is not affected.
		outer := either(c.state)
		if c.end == nil {
			c.end = &outer
		}
		c.state = c.state.in(c.absolute(dir))
	}
}

func (c *call) cd() outcome {
	o := c.getopt("+P L")
	name := c.state.get("HOME").Str
	if len(o.operands) > 0 {
		name = o.operands[0]
	}
	if name == "-" {
		c.notPlan()
		name = c.state.get("OLDPWD").Str
	}
	if _, searches := c.state.vars["CDPATH"]; searches && !path.IsAbs(name) {
		name = unknown
	}
	// Like the shell, take ".." as text unless told not to or that leads nowhere.
	dir := c.absolute(name)
	logical := c.disk.resolve(path.Clean(dir), true)
	physical := c.disk.resolve(dir, true)
	switch {
	case !known(dir):
		dir = unknown
	case o.last("P", "L") == "P", logical.kind != directory && physical.kind == directory:
		dir = physical.path()
	default:
		dir = path.Clean(dir)
	}
	moved := c.state.in(dir).restore(&state{}, []string{"PWD"}).set("OLDPWD", scalar(c.state.dir))
	if known(dir) && c.disk.resolve(dir, true).surelyDir() && c.reachable(name) && len(o.operands) < 2 && !o.strange {
		return outcome{ok: moved}
	}
	c.notPlan()
	return outcome{moved, c.state}
}

func pushd(c *call) {
	if len(c.args) != 1 || strings.HasPrefix(c.args[0], "+") || strings.HasPrefix(c.args[0], "-") {
		lost := c.state.in(unknown)
		lost.stack = nil
		c.end = &outcome{lost, lost}
		return
	}
	out := c.cd()
	out.ok.stack = append(slices.Clone(c.state.stack), c.state.dir)
	c.end = &out
}

func popd(c *call) {
	next := c.state.in(unknown)
	next.stack = nil
	if last := len(c.state.stack) - 1; last >= 0 && len(c.args) == 0 {
		next.dir = c.state.stack[last]
		next.stack = c.state.stack[:last]
	}
	c.end = &outcome{ok: next}
}

// jump follows exit, return, break or continue, whose state goes to the frame.
func (c *call) jump(to **state) {
	*to = merge(*to, c.state)
	leavesLoop := c.name == "break" || c.name == "continue"
	if leavesLoop && len(c.args) > 0 {
		// Which loop this leaves is not followed, so nothing is sure after any.
		*to = merge(*to, &state{dir: unknown})
	}
	// Outside a loop or a function, these three fail and the shell goes on.
	if c.name == "return" && c.frame.calls == 0 || leavesLoop && c.frame.loops == 0 {
		c.finish(either(c.state))
		return
	}
	c.finish(outcome{})
}

func eval(c *call) {
	text := strings.ReplaceAll(strings.Join(c.args, " "), setupScript, "")
	if !known(text) {
		c.stop(unknownCode("the text given to eval"))
	}
	c.finish(c.script(c.state, text))
}

// forget makes the variables among words unknown.
func (c *call) forget(words ...string) {
	s := c.state
	for _, word := range words {
		if name, _, _ := strings.Cut(word, "="); syntax.ValidName(name) {
			s = c.assign(s, name, scalar(unknown))
		}
	}
	c.end = &outcome{s, s}
}

func set(c *call) {
	s := c.state
	o := c.getopt("+e o=")
	if slices.ContainsFunc(c.args, func(arg string) bool { return strings.HasPrefix(arg, "+") || !known(arg) }) {
		s = s.set(errexit, scalar("off"))
	} else if o.has("e") || slices.Contains(o.values("o"), "errexit") {
		s = s.set(errexit, scalar("on"))
	}
	if o.dashes >= 0 || len(o.operands) > 0 && !strings.HasPrefix(o.operands[0], "+") {
		s = s.set("@", array(o.operands))
	}
	c.finish(outcome{ok: s})
}

func shift(c *call) {
	params := c.state.params()
	n := 1
	if len(c.args) > 0 {
		n, _ = strconv.Atoi(c.args[0])
	}
	rest := scalar(unknown)
	if allKnown(params) && n > 0 && n <= len(params) {
		rest = array(params[n:])
	}
	c.finish(either(c.state.set("@", rest)))
}

func unset(c *call) {
	s := c.state
	o := c.getopt("f v")
	for _, name := range o.operands {
		if !o.has("f") {
			v := expand.Variable{}
			if base, _, element := strings.Cut(name, "["); element {
				name = base
				v = scalar(unknown)
			}
			s = c.assign(s, name, v)
		}
		if s.funcs[name] != nil {
			s = s.define(name, nil)
		}
	}
	c.finish(outcome{ok: s})
}

func shopt(c *call) {
	o := c.getopt("s u")
	next := *c.state
	if o.has("s", "u") {
		next.shopt = slices.DeleteFunc(slices.Clone(next.shopt), func(on string) bool { return slices.Contains(o.operands, on) })
	}
	if o.has("s") {
		next.shopt = append(next.shopt, o.operands...)
	}
	c.finish(either(&next))
}

// zshOptions returns the glob options that stand for those of zsh.
func zshOptions(names []string) []string {
	if all := strings.ToLower(strings.Join(names, " ")); strings.Contains(all, "glob") || !known(all) {
		return []string{otherGlobbing}
	}
	return nil
}
