package shell

import (
	"path"
	"slices"
	"strings"
)

func rsync(c *call) {
	o := c.getopt("n|dry-run|list-only r|recursive a|archive d|dirs R|relative ignore-existing remove-source-files " +
		"delete|del|delete-before|delete-during|delete-delay|delete-after delete-excluded exclude= include= f|filter= " +
		"files-from= exclude-from= include-from= e|rsh= B= @= T|temp-dir= M= port= chmod= chown= timeout= bwlimit= " +
		"rsync-path= link-dest= backup-dir= suffix= log-file= max-size= min-size= info= out-format= password-file=")
	if o.has("n") || len(o.operands) < 2 {
		return
	}
	sources, last := o.operands[:len(o.operands)-1], o.operands[len(o.operands)-1]
	if _, remote := remotePath(last); !remote {
		if dest, ok := c.target(last, true); ok {
			for _, source := range sources {
				c.syncTo(o, source, dest, len(sources) > 1 || strings.HasSuffix(last, "/"))
			}
		}
	}
	if !o.has("remove-source-files") {
		return
	}
	for _, source := range sources {
		if _, remote := remotePath(source); remote {
			continue
		}
		if from, ok := c.target(source, false); ok {
			c.walk(from, func(file operand) {
				if file.kind != directory {
					c.delete(file, false)
				}
			})
		}
	}
}

// syncTo follows rsync for one source.
func (c *call) syncTo(o options, source string, to operand, intoDir bool) {
	// Of rsync's filters only plain exclusions by name are followed. Ignoring
	// the others can only put more at risk.
	excluded := func(name string, dir bool) bool {
		return !o.has("include", "f", "include-from") && slices.ContainsFunc(o.values("exclude"), func(pattern string) bool {
			pattern, dirsOnly := strings.CutSuffix(pattern, "/")
			matches, _ := path.Match(pattern, name)
			return matches && (dir || !dirsOnly)
		})
	}
	k := copier{call: c, recursive: o.has("r", "a", "d", "files-from"), keep: o.has("ignore-existing"), unlinks: true}
	name, remote := remotePath(source)
	from, ok := k.source(source, false)
	if remote || o.has("R", "files-from") {
		from = operand{}
		ok = true
	}
	if !ok {
		return
	}
	base := path.Base(name)
	contents := strings.HasSuffix(name, "/") || base == "." || base == ".." || !known(base) ||
		remote && strings.ContainsAny(base, "*?[") || o.has("R", "files-from")
	if !contents && (intoDir || to.kind == directory || from.node != nil && from.kind == directory) {
		to = to.below(base)
	}
	if from.node == nil && contents && to.kind == directory {
		c.writeBelow(to)
		return
	}
	top := from.node
	k.skip = func(from, to operand) bool {
		if from.node == nil {
			return false
		}
		if from.node != top && excluded(from.name, from.IsDir()) {
			return true
		}
		if from.kind == directory && to.exists() && c.follow(to).kind != directory && k.recursive {
			c.delete(to, false)
		}
		if to.kind != directory || !k.recursive || !o.has("delete", "delete-excluded") {
			return false
		}
		for _, child := range c.entries(to.node) {
			gone := from.child(child.name).IsDir() != child.IsDir() || !from.child(child.name).exists()
			if excluded(child.name, child.IsDir()) {
				gone = o.has("delete-excluded")
			}
			if gone {
				c.delete(to.below(child.name), true)
			}
		}
		return false
	}
	k.copy(from, to)
}
