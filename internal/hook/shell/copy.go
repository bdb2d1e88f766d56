package shell

import "strings"

// A copier says how one program copies.
type copier struct {
	*call
	recursive bool
	keep      bool // what exists is left alone
	unlinks   bool // a destination is replaced, not written through
	skip      func(from, to operand) bool
}

// source resolves something to be copied. One that is not known, or that an
// earlier program may have made, has no node.
func (k copier) source(name string, follow bool) (from operand, ok bool) {
	from, ok = k.lookup(name, follow)
	if ok && from.exists() {
		return from, true
	}
	return operand{}, !ok || k.opaque
}

func (k copier) copy(from, to operand) {
	switch {
	case !k.spend(1), from.node == to.node, k.skip != nil && k.skip(from, to):
	case from.node != nil && from.kind == directory && (!k.recursive || to.within(from.node) && to.exists()):
	case !to.exists():
		k.report(to, Effect{Kind: Create})
		to.create(regular)
		if from.node != nil && from.kind != special && !to.within(from.node) && k.spend(from.size()) {
			to.become(from.node, true)
		}
	case from.node != nil && from.kind == directory:
		to = k.follow(to)
		if to.kind == directory {
			if k.mayHoldMore(from.node) && !k.keep {
				k.writeBelow(to)
			}
			for _, child := range k.entries(from.node) {
				k.copy(from.below(child.name), to.below(child.name))
			}
		}
	case k.keep:
	case to.kind == directory:
		if from.node == nil && k.recursive {
			k.writeBelow(to)
		}
	case k.unlinks && to.kind != special, from.node != nil && from.kind == symlink:
		k.replace(to)
	default:
		k.writeTo(to)
	}
}

// suffixOption is the -S of cp and install. BSD's has another meaning, and takes no value.
func suffixOption(bsd bool) string {
	if bsd {
		return ""
	}
	return "S|suffix= "
}

func cp(c *call) {
	bsd := c.asBSD()
	o := c.getopt(transferOptions + suffixOption(bsd) + "r|R|recursive a|archive n|no-clobber i|interactive b backup? parents " +
		"remove-destination P|d|no-dereference L|H|dereference l|link s|symbolic-link update?")
	k := copier{
		call: c, recursive: o.has("r", "a"), unlinks: o.has("remove-destination", "l", "s"),
		keep: o.last("n", "i") == "n" || o.value("update") == "none",
	}
	if bsd {
		k.keep = o.last("n", "i", "f") == "n"
		o.given = append(o.given, option{name: copiesContents})
	}
	if len(o.operands) > 0 && isStream(o.operands[len(o.operands)-1]) && !o.has("t") {
		return
	}
	c.transfers(o, true, func(source string, to operand) {
		if from, ok := k.source(source, o.has("L") || !o.has("r", "a", "P")); ok {
			c.backUp(o, to)
			k.copy(from, to)
		}
	})
}

func install(c *call) {
	spec := transferOptions + suffixOption(c.asBSD()) + "d|directory D m|mode= o|owner= g|group= b backup?"
	if c.asBSD() {
		spec = "B= D= f= h= l= M= N= T= " + spec
	}
	o := c.getopt(spec)
	if o.has("d") {
		c.args = append([]string{"-p", "--"}, o.operands...)
		mkdir(c)
		return
	}
	k := copier{call: c, unlinks: true}
	c.transfers(o, true, func(source string, to operand) {
		if from, ok := k.source(source, true); ok {
			c.backUp(o, to)
			k.copy(from, to)
		}
	})
}

func ln(c *call) {
	o := c.getopt(transferOptions + "s|symbolic n|h|no-dereference r|relative i|interactive b backup? S|suffix=")
	if len(o.operands) == 1 && !o.has("t") {
		o.operands = append(o.operands, ".")
	}
	forced := o.has("f", "i", "b", "backup")
	if !forced && !known(c.absolute(strings.Join(c.args, " "))) {
		return
	}
	c.transfers(o, !o.has("n"), func(source string, to operand) {
		if to.kind == directory || to.exists() && !forced {
			return
		}
		from, found := c.lookup(source, false)
		c.backUp(o, to)
		c.replace(to)
		switch {
		case o.has("s") && o.has("r"):
			to.kind = symlink
			to.target = c.absolute(source)
		case o.has("s"):
			to.kind = symlink
			to.target = source
		case found && from.kind == regular && from.origin != "":
			to.origin = from.origin
			to.copied = true
			to.linked = !from.copied || from.linked
		}
	})
}
