package shell

import (
	"cmp"
	"os"
	"path"
	"slices"
	"strings"
)

const transferOptions = "t|target-directory= T|no-target-directory v|verbose f|force "

// copiesContents stands among the options of BSD's cp, for which "src/" is what src holds.
const copiesContents = "copies contents"

// transfers calls each for every source of mv, cp or their like, with the
// place it goes to. When the name of a source is not known and it goes into a
// directory, anything in that directory may be written.
func (c *call) transfers(o options, followDir bool, each func(source string, to operand)) {
	sources, last := o.operands, o.value("t")
	if !o.has("t") {
		// One computed word may be a whole list of operands.
		if len(sources) == 1 && !known(sources[0]) {
			c.stop(unknownTarget(c.name))
		}
		if len(sources) < 2 {
			c.notPlan()
			return
		}
		last = sources[len(sources)-1]
		sources = sources[:len(sources)-1]
	}
	if c.changeSearched(last, Overwrite) {
		return
	}
	dest, ok := c.target(last, false)
	if !ok {
		return
	}
	dir := dest
	if followDir {
		dir = c.follow(dest)
	}
	if len(sources) == 0 || o.has("T") && (o.has("t") || len(sources) > 1) || !c.reachable(last) {
		c.notPlan()
	}
	single := len(sources) == 1 && !o.has("t")
	if single && (o.has("T") || dir.kind != directory) {
		if !strings.HasSuffix(last, "/") && !strings.HasSuffix(last, "/.") {
			each(sources[0], dest)
			return
		}
		c.notPlan()
		// Only a directory can go to a missing name that ends in a slash.
		if from, ok := c.lookup(sources[0], false); !ok && !dest.exists() || ok && from.kind == directory {
			each(sources[0], dest)
			return
		}
	}
	if dir.kind != directory {
		c.notPlan()
		if dir.exists() || !c.opaque {
			return
		}
	}
	for _, source := range sources {
		name := path.Base(source)
		if o.has("parents") {
			name = source
		} else if o.has(copiesContents) && strings.HasSuffix(source, "/") {
			name = "."
		}
		// A pattern that matches nothing yet may match what an earlier program makes.
		if from, ok := c.lookup(source, false); ok && !from.exists() && c.opaque && strings.ContainsAny(name, "*?[") {
			name = unknown
		}
		if !known(name) {
			c.writeBelow(dir)
			each(source, dir.below(unknown))
		} else if to, ok := c.target(strings.TrimSuffix(dir.named, "/")+"/"+name, false); ok {
			each(source, to)
		}
	}
}

// backUp keeps what is at o under another name if asked to, and so may
// overwrite an older backup.
func (c *call) backUp(o options, at operand) {
	if !o.has("b", "backup", "S") || !at.exists() || at.kind == directory {
		return
	}
	if backup, ok := c.target(at.path()+cmp.Or(o.value("S"), "~"), false); ok {
		c.replace(backup)
	}
}

func mv(c *call) {
	if getopt(transferOptions, c.args).strange {
		c.notPlan()
	}
	o := c.getopt(transferOptions + "n|no-clobber i|interactive b backup? S|suffix=")
	if o.has("t") && isSearched(o.value("t")) || slices.ContainsFunc(o.from(max(len(o.operands)-1, 0)), isSearched) && !o.has("t") {
		c.deleteTrees(o.operands...) // where they go is not known
	}
	filled := map[*node]bool{}
	c.transfers(o, true, func(source string, to operand) {
		from, ok := c.target(source, false)
		if isSearched(source) {
			c.replace(to)
		}
		if !ok || to.exists() && o.last("n", "f", "i") == "n" {
			return
		}
		if filled[to.node] {
			c.notPlan() // GNU mv will not write over what it has just moved
		}
		filled[to.node] = true
		c.requirePlain(source, from)
		c.backUp(o, to)
		c.move(from, to)
	})
}

func (c *call) move(from, to operand) {
	if c.planning && (!from.exists() || to.parent == nil || to.parent.kind != directory || to.kind == directory || sameFile(from.node, to.node)) {
		c.notPlan()
	}
	switch {
	case !from.exists():
		if c.opaque {
			c.replace(to)
		}
		return
	case to.within(from.node), to.exists() && (from.kind == directory) != (to.kind == directory), len(c.entries(to.node)) > 0,
		!c.opaque && to.parent.kind != directory:
		c.notPlan() // mv refuses these
		return
	case to.kind == special, from.kind == special:
		c.notPlan()
	}
	if !c.spend(from.size()) {
		return
	}
	if to.kind == directory {
		c.delete(to, false)
	}
	if len(from.holds()) == 0 {
		c.replace(to)
	} else {
		c.report(from, Effect{Kind: Move, To: to.path(), Replace: to.exists(), AtRisk: to.holds(), Moved: from.holds()})
	}
	c.disk.move(from.node, to.node)
}

func sameFile(x, y *node) bool {
	xInfo, xErr := os.Stat(x.origin)
	yInfo, yErr := os.Stat(y.origin)
	return xErr == nil && yErr == nil && os.SameFile(xInfo, yInfo)
}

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
