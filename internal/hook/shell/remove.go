package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Whatever would make one of these programs fail or ask also keeps the command
// from being a plan, which could do neither.

func rm(c *call) {
	o := c.getopt("r|R|recursive f|force d|dir v|verbose")
	if o.strange || len(o.operands) == 0 && !o.has("f") {
		c.notPlan()
	}
	for _, name := range o.operands {
		victim, ok := c.target(name, false)
		switch {
		case !ok:
		case !victim.exists():
			if !o.has("f") || !c.reachable(name) {
				c.notPlan()
			}
		case victim.kind == directory && !o.has("r") && (!o.has("d") || len(c.entries(victim.node)) > 0):
			c.notPlan()
		default:
			c.requirePlain(name, victim)
			c.delete(victim, o.has("r"))
		}
	}
}

func unlink(c *call) {
	o := c.getopt("")
	if o.strange || len(o.operands) != 1 {
		c.notPlan()
	}
	for _, name := range o.operands {
		if victim, ok := c.target(name, false); ok && victim.exists() && victim.kind != directory {
			c.requirePlain(name, victim)
			c.delete(victim, false)
		} else {
			c.notPlan()
		}
	}
}

func rmdir(c *call) {
	o := c.getopt("p|parents v|verbose")
	if o.strange || len(o.operands) == 0 {
		c.notPlan()
	}
	for _, name := range o.operands {
		for {
			// Only an empty directory can go, so one of unknown name loses nothing.
			dir, ok := c.lookup(name, false)
			if !ok || dir.kind != directory || len(c.entries(dir.node)) > 0 {
				c.notPlan()
				break
			}
			c.requirePlain(name, dir)
			c.delete(dir, false)
			name = path.Dir(strings.TrimRight(name, "/"))
			if !o.has("p") || name == "." {
				break
			}
		}
	}
}

// rimraf expands patterns itself. Whether it needs --glob for that depends on its version.
func rimraf(c *call) {
	o := c.getopt("G|no-glob g|glob")
	s := *c.state
	s.shopt = []string{"globstar"}
	for _, name := range o.operands {
		names := []string{name}
		if o.last("G", "g") != "G" && known(name) && strings.ContainsAny(name, "*?[{(") {
			matches, _ := c.fields(&s, asTargets, &syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: name}}})
			names = slices.Concat(names, matches)
		}
		c.deleteTrees(names...)
	}
}

// rename is two programs: one takes Perl code, and the other replaces files without asking.
func rename(c *call) {
	if o := c.getopt("n|nono|no-act|dry-run e|E="); len(o.operands) > 0 && !o.has("n") {
		refusal := unknownCode("the names that " + c.name + " would give")
		refusal.Hint = "list the new names with " + c.name + " -n -v, then move each file with mv"
		c.stop(refusal)
	}
}

func (c *call) deleteTrees(names ...string) {
	for _, name := range names {
		if victim, ok := c.target(name, false); ok {
			c.delete(victim, true)
		}
	}
}

// requirePlain rules out a plan if systems disagree on what name means. They do if
// it ends in "." or "..", or has a slash after anything but a real directory.
func (c *call) requirePlain(name string, o operand) {
	if !c.planning {
		return
	}
	bare := strings.TrimRight(name, "/")
	same, ok := c.lookup(bare, false)
	last := path.Base(bare)
	if !ok || same.node != o.node || last == "." || last == ".." || bare != name && o.kind != directory || !c.reachable(bare) {
		c.notPlan()
	}
	// The steps that follow would run in a directory that has left its place.
	if known(c.state.dir) && c.disk.resolve(c.state.dir, true).within(o.node) {
		c.notPlan()
	}
}

// reachable is false of a path such as "missing/../a". The kernel refuses that,
// as "missing" is not a directory, but resolve does not.
func (c *call) reachable(name string) bool {
	parts := strings.Split(c.absolute(name), "/")
	for i, part := range parts {
		if (part == ".." || part == ".") && c.disk.resolve(strings.Join(parts[:i], "/"), true).kind != directory {
			return false
		}
	}
	return true
}
