package shell

import (
	"slices"
	"strings"
)

// The options of package managers that take a value or say where a command runs.
// Across them, "dir" names that directory, "many" leaves it to the project's
// settings, "call" holds a script, and "shell" makes one of the operands.
const (
	nodeOptions = "dir|C|cwd= many|w|workspace|F|filter|prefix= all|r|recursive|workspaces|ws|workspace-root " +
		"call|c= p|package= registry= cache= loglevel= reporter= userconfig="
	pnpmOptions = "dir|C= many|F|filter= all|r|recursive|w|workspace-root shell|c|shell-mode " +
		"package= allow-build= reporter= loglevel= resume-from= workspace-concurrency="
	pythonOptions = "dir|C|directory|cwd= n|name= p|python|prefix= P|project= r|root-prefix= w|with= with-editable= with-requirements= " +
		"package= extra= no-extra= group= no-group= only-group= env-file= index= default-index= i|index-url= extra-index-url= " +
		"f|find-links= config-file= cache-dir= color= resolution= prerelease= exclude-newer= link-mode= python-platform= venv="
)

// launcher describes a package manager that runs the command after its verb.
func launcher(verb, spec string) program {
	return func(c *call) {
		if o := c.getopt("+" + spec); len(o.operands) > 0 && o.operands[0] == verb {
			c.launch(spec, o, o.from(1))
		}
	}
}

func nodeLauncher(c *call) {
	spec := nodeOptions
	if c.name == "pnpm" {
		spec = pnpmOptions
	}
	o := c.getopt("+" + spec)
	if len(o.operands) > 2 && o.operands[0] == "workspace" {
		o.given = append(o.given, option{name: "many"})
		o.operands = o.from(2)
	}
	if len(o.operands) > 1 && o.operands[0] == "run" && c.name != "npm" {
		o.operands = o.from(1)
	}
	if len(o.operands) == 0 {
		return
	}
	switch o.operands[0] {
	case "exec", "dlx", "x":
		c.launch(spec, o, o.from(1))
	case "rimraf", "del-cli": // any other name may be a script, or a verb such as rm
		c.launch(spec, o, o.operands)
	}
}

// launch follows the command in args, given the options that came before the verb.
func (c *call) launch(spec string, before options, args []string) {
	o := c.getoptOf("+"+spec, args)
	o.given = slices.Concat(before.given, o.given)
	s, argv := c.state, slices.Clone(o.operands)
	if o.has("many", "all") {
		s = s.in(unknown)
	} else if o.has("dir") {
		s = s.in(c.absolute(o.value("dir")))
	}
	switch {
	case o.has("call"):
		argv = []string{"sh", "-c", o.value("call")}
	case o.has("shell"), c.name == "yarn" && len(argv) == 1:
		argv = []string{"sh", "-c", strings.Join(argv, " ")}
	case len(argv) > 0:
		if name, _, versioned := strings.Cut(argv[0], "@"); versioned && programFor(name) != nil {
			argv[0] = name
		}
		// npm takes the first "--" for itself, wherever it is.
		if i := slices.Index(argv, "--"); i > 0 && c.name == "npm" && o.dashes < 0 {
			argv = slices.Delete(argv, i, i+1)
		}
	}
	c.run(s, argv)
}
