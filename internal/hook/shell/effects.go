package shell

import (
	"path"
	"slices"
	"strings"
	"syscall"
)

// No system call takes a longer path, and no disk a longer name.
const (
	maxPath = 4096
	maxName = 255
)

// An operand is a path as a command named it, and where that leads.
type operand struct {
	*node
	named string
}

func (o operand) below(name string) operand {
	return operand{o.child(name), strings.TrimSuffix(o.named, "/") + "/" + name}
}

func (c *call) absolute(name string) string {
	if path.IsAbs(name) {
		return name
	}
	return strings.TrimSuffix(c.state.dir, "/") + "/" + name
}

// lookup resolves a name, and reports whether it could. With a trailing slash a
// final link is always followed.
func (c *call) lookup(name string, follow bool) (operand, bool) {
	full := c.absolute(name)
	if name == "" || !known(full) || len(name) > maxPath || !c.spend(1+len(full)/64) {
		return operand{}, false
	}
	n := c.disk.resolve(full, follow)
	return operand{n, full}, known(n.path())
}

// target resolves a name that the program may destroy, or refuses the command.
func (c *call) target(name string, follow bool) (operand, bool) {
	o, ok := c.lookup(name, follow)
	switch {
	case ok && o.unexamined() != nil:
		c.stop(unreadable(o.unexamined()))
		return o, false
	case ok, c.changeSearched(name, Delete):
	case name == "":
		c.notPlan()
	case len(name) > maxPath && known(name):
		c.stop(unreadable(syscall.ENAMETOOLONG))
	case known(name) && !known(c.absolute(name)):
		refusal := unknownTarget(c.name)
		refusal.Reason += ", as the working directory is not certain"
		refusal.Hint = "use absolute paths, or cd to a directory written out in full and join the steps with &&"
		c.stop(refusal)
	default:
		c.stop(unknownTarget(c.name))
	}
	return o, ok
}

// follow resolves the final link of an operand.
func (c *call) follow(o operand) operand {
	if o.kind == symlink {
		o.node = c.disk.resolve(o.path(), true)
	}
	return o
}

// An effectKey is an Effect in a form that a map can hold.
type effectKey struct {
	kind                           Kind
	path, named, to, atRisk, moved string
	recursive                      bool
}

func (e Effect) key() effectKey {
	return effectKey{e.Kind, e.Path, e.Named, e.To, strings.Join(e.AtRisk, "\x00"), strings.Join(e.Moved, "\x00"), e.Recursive}
}

func (c *call) report(o operand, e Effect) {
	e.Path = o.path()
	e.Named = o.named
	if !known(e.Path) {
		if e.Kind.Destructive() {
			c.stop(unknownTarget(c.name))
		}
		return
	}
	if e.Kind != Delete && e.Kind != Move {
		c.notPlan()
	}
	// A plan may well make the same move twice.
	key := e.key()
	if c.spend(1) && (c.planning || !c.reported[key]) {
		c.reported[key] = true
		c.result.Effects = append(c.result.Effects, e)
	}
}

// delete removes whatever is at o.
func (c *call) delete(o operand, recursive bool) {
	if o.kind == special {
		c.notPlan()
	}
	if held := o.holds(); len(held) > 0 {
		c.report(o, Effect{Kind: Delete, Recursive: recursive && o.kind == directory, AtRisk: held})
	}
	if o.kind == symlink {
		c.disk.vacate(o.node) // if it stays, later writes go through it
	} else if o.parent != nil {
		o.content = content{}
	}
}

// replace puts a new file in the place of o, which may be a link.
func (c *call) replace(o operand) {
	if o.kind == directory {
		return
	}
	if held := o.holds(); len(held) > 0 {
		c.report(o, Effect{Kind: Overwrite, AtRisk: held})
	} else {
		c.report(o, Effect{Kind: Create})
	}
	o.create(regular)
}

// writeTo writes into the file that o leads to.
func (c *call) writeTo(o operand) {
	o = c.follow(o)
	switch {
	case o.unexamined() != nil:
		c.stop(unreadable(o.unexamined()))
	case o.kind == special || isStream(o.named):
	case o.linked:
		c.report(o, Effect{Kind: Overwrite, AtRisk: []string{o.origin}})
	case o.exists() && len(o.holds()) > 0 && o.kind != directory:
		// It is the same file afterwards, and other names may lead to it.
		c.report(o, Effect{Kind: Overwrite, AtRisk: o.holds()})
	default:
		c.replace(o)
	}
}

// writeBelow writes files whose names are not known into a directory.
func (c *call) writeBelow(dir operand) {
	switch held := dir.holds(); {
	case len(held) == 0 || len(c.entries(dir.node)) == 0:
		c.makeDir(dir)
	case c.probing:
		c.stop(unknownTarget(c.name))
	default:
		c.report(dir, Effect{Kind: Overwrite, Recursive: true, AtRisk: held})
	}
}

func (c *call) makeDir(o operand) {
	if !o.exists() {
		c.report(o, Effect{Kind: Create})
		o.create(directory)
	}
}

// isStream reports whether a name stands for something already open.
func isStream(name string) bool {
	return slices.Contains([]string{"/dev/null", "/dev/stdin", "/dev/stdout", "/dev/stderr", "/dev/tty"}, name) ||
		slices.Contains([]string{"/dev/fd", "/proc/self/fd"}, path.Dir(name)) ||
		slices.Contains([]string{"/dev/tcp", "/dev/udp"}, path.Dir(path.Dir(name)))
}

func (c *call) write(names ...string) {
	for _, name := range names {
		if isStream(name) || c.changeSearched(name, Overwrite) {
			continue
		}
		if o, ok := c.target(name, false); ok {
			c.writeTo(o)
		}
	}
}

// writeInTemp writes to a name such as /tmp/run-$i.log, if that can only be a
// file in the temp directory: to lead anywhere else, it would have to start with
// the name of a directory or a link there.
func (c *call) writeInTemp(name string) bool {
	start, _, computed := strings.Cut(name, unknown)
	parent, prefix := path.Split(start)
	if !computed || prefix == "" || prefix[0] == '.' || parent != "/tmp/" && parent != c.env.TempDir+"/" || parent == "/" {
		return false
	}
	dir, ok := c.lookup(parent, true)
	matches := []operand{}
	if ok {
		for _, child := range c.entries(dir.node) {
			if strings.HasPrefix(child.name, prefix) || !known(child.name) {
				ok = ok && child.kind == regular && known(child.name)
				matches = append(matches, dir.below(child.name))
			}
		}
	}
	if !ok {
		return false
	}
	for _, file := range append(matches, dir.below(prefix+unique)) {
		c.writeTo(file)
	}
	return true
}

// output writes to the value of an option for which "-" is standard output.
func (c *call) output(names ...string) {
	for _, name := range names {
		if name != "-" {
			c.write(name)
		}
	}
}

// change notes an append or a change of metadata. It loses nothing, so a name
// that cannot be worked out is let through.
func (c *call) change(e Effect, creates bool, names ...string) {
	for _, name := range names {
		if isStream(name) {
			continue
		}
		switch o, ok := c.lookup(name, true); {
		case !ok || o.kind == special:
		case o.exists():
			c.report(o, e)
		case creates:
			c.replace(o)
		}
	}
}

func (c *call) append(names ...string) { c.change(Effect{Kind: Append}, true, names...) }

// discard deletes files, but not directories.
func (c *call) discard(names ...string) {
	for _, name := range names {
		if o, ok := c.target(name, false); ok && o.kind != directory {
			c.delete(o, false)
		}
	}
}

// rewrite edits files in place, keeping each old one under a suffix if given.
func (c *call) rewrite(names []string, suffix string, follow bool) {
	for _, name := range names {
		if known(suffix) && !strings.Contains(suffix, "/") && c.changeSearched(name, Overwrite) {
			continue
		}
		o, ok := c.target(name, follow)
		if !ok || !o.exists() || o.kind == directory {
			continue
		}
		c.replace(o)
		if suffix == "" {
			continue
		}
		backup := name + suffix
		if strings.Contains(suffix, "*") {
			backup = strings.ReplaceAll(suffix, "*", name)
		}
		if b, ok := c.target(backup, false); ok {
			c.replace(b)
		}
	}
}

// walk visits o and all below it, parents first, without following links.
func (c *call) walk(o operand, visit func(operand)) {
	visit(o)
	for _, child := range c.entries(o.node) {
		c.walk(o.below(child.name), visit)
	}
}
