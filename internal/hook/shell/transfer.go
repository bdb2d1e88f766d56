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
