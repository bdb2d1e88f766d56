package shell

import (
	"path"
	"slices"
	"strings"
)

func (f *finder) printing(end string) predicate {
	f.acts = true
	f.garbled = f.garbled || !known(end)
	return func(file *found, _ bool) truth {
		f.output.WriteString(file.shown + end)
		return yes
	}
}

func (f *finder) deleting(file *found, _ bool) truth {
	if file.shown != "." && len(f.entries(file.node)) == 0 {
		f.delete(file.operand, false)
	}
	return maybe
}

func (f *finder) executing(inDir bool) predicate {
	f.acts = true
	var argv []string
	for len(f.rest) > 0 {
		arg := f.next()
		if arg == ";" || arg == "+" && len(argv) > 0 && argv[len(argv)-1] == "{}" {
			break
		}
		argv = append(argv, arg)
	}
	// A grep that only picks among the files leaves the output a list of them.
	o, isGrep := parseGrep(argv)
	if isGrep && !inDir && (o.has("q") || f.namesListedBy(substitute(argv, "{}", searched)) == searched+"\n") {
		f.vague = true
	} else {
		f.print(unknown)
	}
	anywhere := f.state
	if inDir {
		anywhere = f.state.in(unknown)
	}
	if f.harmless(anywhere, substitute(argv, "{}", unknown)) {
		return always(maybe)
	}
	f.destroys = true
	return func(file *found, _ bool) truth {
		s, name := f.state, file.shown
		if inDir {
			dir, base := path.Split(strings.TrimRight(file.named, "/"))
			s = s.in(dir)
			name = "./" + base
		}
		f.spawn(s, substitute(argv, "{}", name))
		return maybe
	}
}

// fd is followed only as far as the command that it runs on names we do not know.
func fd(c *call) {
	i := slices.IndexFunc(c.args, func(arg string) bool {
		return slices.Contains([]string{"-x", "-X", "--exec", "--exec-batch"}, arg)
	})
	if i < 0 {
		return
	}
	argv := c.args[i+1:]
	for _, placeholder := range []string{"{}", "{.}", "{/}", "{//}", "{/.}"} {
		argv = substitute(argv, placeholder, unknown)
	}
	if allKnown(argv) {
		argv = append(argv, unknown)
	}
	c.spawn(c.state, argv)
}
