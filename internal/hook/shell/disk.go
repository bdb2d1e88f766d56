package shell

import (
	"path"
	"slices"
	"strings"
)

const maxLinks = 40

// A disk is the filesystem as the steps so far have left it. It reads the real
// one on demand and never writes to it.
//
// A step may fail, so a later one cannot always rely on what it did. In
// "mv a b && rm a", the rm runs only once a is gone. In "mv a b; rm a" it also
// runs if the mv failed, and then deletes a. So changes are numbered, and each
// state says how many of them have surely happened. Before a step runs, the rest
// are doubted: from then on, they count as both done and not done.
type disk struct {
	root *node
	// changes counts those so far, and trusted holds the ones not yet doubted, in order.
	changes int
	trusted []change
}

// A change is one that a later step could be wrong to rely on.
type change struct {
	number int
	doubt  func()
}

func newDisk() *disk {
	return &disk{root: &node{content: content{kind: directory, origin: "/"}}}
}

// resolve walks an absolute path as the kernel would: ".." leaves the directory
// that a link led to. It carries on through names that are missing, since a
// program that we cannot see into may create them.
func (d *disk) resolve(name string, follow bool) *node {
	at, links := d.root, 0
	for todo := strings.Split(name, "/"); len(todo) > 0; {
		part := todo[0]
		todo = todo[1:]
		switch part {
		case "", ".":
		case "..":
			if at.parent != nil {
				at = at.parent
			}
		default:
			at = at.child(part)
			if at.kind != symlink || len(todo) == 0 && !follow {
				continue
			}
			links++
			if links > maxLinks {
				return at.child(part)
			}
			todo = append(strings.Split(at.target, "/"), todo...)
			if path.IsAbs(at.target) {
				at = d.root
			} else {
				at = at.parent
			}
		}
	}
	return at
}

func (d *disk) note(doubt func()) {
	d.changes++
	d.trusted = append(d.trusted, change{d.changes, doubt})
}

// doubtAfter doubts all but the first so many changes.
func (d *disk) doubtAfter(number int) {
	for last := len(d.trusted) - 1; last >= 0 && d.trusted[last].number > number; last-- {
		d.trusted[last].doubt()
		d.trusted = d.trusted[:last]
	}
}

// vacate empties a name. Doubting that puts back what was there.
func (d *disk) vacate(n *node) {
	was := &node{content: n.content}
	n.content = content{}
	d.note(func() {
		if len(n.holds()) == 0 {
			n.become(was, false)
		} else {
			n.also = slices.Compact(slices.Sorted(slices.Values(slices.Concat(n.also, was.holds()))))
		}
	})
}

// assure marks a new directory as one that cd cannot miss, until that is doubted.
func (d *disk) assure(dir *node) {
	dir.assured = true
	d.note(func() { dir.assured = false })
}

func (d *disk) move(from, to *node) {
	to.become(from, false)
	to.makeParents()
	d.vacate(from)
	if to.kind == directory {
		d.assure(to)
	}
}
