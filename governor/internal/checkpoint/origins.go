package checkpoint

import (
	"time"

	"github.com/filegov/filegov/governor/model"
)

// inheritOrigin works out who made an entry, unless it turns out to have been moved.
func (c *comparison) inheritOrigin(before, after *Entry) {
	if before == nil || before.Mode.Type() != after.Mode.Type() {
		after.set(moved, c.isOlderThanIndex(after))
		if !after.is(moved) {
			after.maker = c.opts.Maker
		}
		return
	}
	after.set(moved, before.is(moved) || before.Inode != after.Inode && c.isOlderThanIndex(after))
	if sameVersion(before, after) || before.maker == c.opts.Maker && after.is(moved) == before.is(moved) {
		after.maker = before.maker
	}
}

// isOlderThanIndex reports whether an entry that the index lacks existed when
// the index was last right. It must then have been somewhere else.
func (c *comparison) isOlderThanIndex(e *Entry) bool {
	since := time.Unix(0, c.Before.taken)
	if c.opts.Since.After(since) {
		since = c.opts.Since
	}
	return e.Born != 0 && time.Unix(0, e.Born).Before(since.Add(-tickOf(e.Born)))
}

// followMoves pairs what left one path with what arrived at another.
func (c *comparison) followMoves() {
	left := map[uint64]*Change{}
	for i := range c.Changes {
		if ch := &c.Changes[i]; ch.Before != nil && (ch.After == nil || ch.After.Inode != ch.Before.Inode) {
			left[ch.Before.Inode] = ch
		}
	}
	for i := range c.Changes {
		to := &c.Changes[i]
		if to.After == nil || to.Before != nil && to.Before.Inode == to.After.Inode {
			continue
		}
		from := left[to.After.Inode]
		if from == nil || !isSameEntry(from.Before, to.After) {
			continue
		}
		delete(left, to.After.Inode)
		to.After.set(moved, true)
		to.After.maker = ""
		if from.Before.maker == c.opts.Maker && (to.Before == nil || to.Before.maker == c.opts.Maker) {
			to.After.maker = c.opts.Maker
		}
		if from.After == nil && sameVersion(from.Before, to.After) && !to.Before.IsDir() {
			from.To = to.Path
			to.From = from.Path
		}
	}
}

// listLost lists what has gone of the things that are left out, unless it only moved.
func (c *comparison) listLost() {
	arrived := map[uint64]*Entry{}
	for _, p := range c.newUnread {
		arrived[p.entry.Inode] = p.entry
	}
	for _, p := range c.goneUnread {
		if now := arrived[p.entry.Inode]; now == nil || now.Born != p.entry.Born {
			c.Lost = append(c.Lost, model.Gap{Path: p.path, Reason: p.entry.Gap, Bytes: p.entry.Size})
		}
	}
}

// isSameEntry tells whether two entries with one inode number are one entry.
// A disk gives a freed number to the next new file.
func isSameEntry(a, b *Entry) bool {
	return a.Born == b.Born && a.Mode.Type() == b.Mode.Type() && (a.Born != 0 || a.Mtime == b.Mtime && SameContent(a, b))
}
