package shell

import (
	"fmt"
	"slices"
	"strings"
)

// filesOptions must have each option of an agent's commands that takes a value.
// Otherwise a value that looks like an option could hide the word after it.
const filesOptions = "reason= from= same-as= wait= yes|y no-input approval= root= home= config= org= agent= run= h|help json events-json version"

// files lets through only what an agent may ask of filegov's own command.
func files(c *call) {
	o := getopt(filesOptions, c.args)
	for _, given := range o.given {
		switch given.name {
		case "yes", "no-input", "approval", "root", "home", "config", "org", "agent", "run":
			c.stop(forbidden(fmt.Sprintf("--%s changes the approver, roots or identity of files, which only the user may do", given.name)))
		}
	}
	// A computed word could be such a flag, unless it follows "--".
	words := o.operands
	if o.dashes >= 0 {
		words = words[:o.dashes]
	}
	computed := func(word string) bool { return strings.HasPrefix(word, unknown) }
	computedName := func(given option) bool { return !known(given.name) }
	if slices.ContainsFunc(words, computed) && words[0] != "status" && words[0] != "cancel" || slices.ContainsFunc(o.given, computedName) {
		refusal := unknownCode("an argument of files")
		refusal.Hint = "write the arguments out in full, or put computed paths after --"
		c.stop(refusal)
	}
	// In "files --skip status approve", the command is approve.
	if len(o.operands) > 0 && getopt("+"+filesOptions, c.args).strange {
		refusal := unknownCode("which command of files this is")
		refusal.Hint = "put the command first, and its options after it"
		c.stop(refusal)
	}
	if len(o.operands) > 0 && !slices.Contains([]string{"request", "status", "cancel", "explain", "version", "help"}, o.operands[0]) &&
		!slices.Equal(c.args[1:], []string{"--help"}) {
		c.stop(forbidden(fmt.Sprintf("`files %.40s` is for the user to run, not an agent", display(o.operands[0]))))
	}
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME"} {
		if v, set := c.state.vars[name]; set && (name != "HOME" || v.Str != c.env.Home) {
			c.stop(forbidden("files would run with another " + name + ", and so with other roots and rules"))
		}
	}
}

// guardVariable refuses any change to filegov's own variables, wherever it is
// made: a script or a later command could hand it on to files.
func (a *analyzer) guardVariable(name string) {
	if strings.HasPrefix(name, "FILEGOV_") {
		a.stop(forbidden(name + " configures filegov, which only the user may do"))
	}
}
