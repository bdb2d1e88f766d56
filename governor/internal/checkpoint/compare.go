package checkpoint

import (
	"io/fs"
	"slices"

	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/paths"
)

// A Change is what became of one path. A directory has a change only if it came,
// went, or got another mode, owner or attributes. Its entries have their own.
type Change struct {
	Path string
	// Before or After is nil if nothing was there.
	Before, After *Entry
	// From is set if After is the entry that was at that path, with the same
	// content. The change at From then has To, and no After.
	From, To string
}

// A comparison walks two trees side by side.
type comparison struct {
	*Scan
	opts   ScanOptions
	reread int64 // bytes that were read again and found the same
	// These are the entries that are left out whole, and have gone or come.
	goneUnread, newUnread []placed
}

type placed struct {
	path  string
	entry *Entry
}

func (s *Scan) compare(opts ScanOptions) {
	c := &comparison{Scan: s, opts: opts}
	if before, after := s.Before.Top, s.After.Top; before != after {
		c.noteDifference(before, after)
		if before.Mode != after.Mode {
			c.Changes = append(c.Changes, Change{Path: s.After.Root, Before: before, After: after})
		}
		c.children(s.After.Root, before, after)
	}
	c.followMoves()
	c.listLost()
	s.worthWriting = s.worthWriting || c.reread > rereadLimit
}

// children compares the entries of two directories, either of which may be nil or no directory.
func (c *comparison) children(dir string, before, after *Entry) {
	names := childNames(before, after)
	changedDatabases := map[string]bool{}
	for _, name := range names {
		b, a := before.Child(name), after.Child(name)
		if b == a {
			continue
		}
		if b == nil && before.IsDir() && before.Gap != "" && after.IsDir() {
			c.worthWriting = true // it may well have been there, unseen
			continue
		}
		if c.entry(paths.Join(dir, name), b, a) && (b.IsFile() || a.IsFile()) {
			changedDatabases[DatabaseOf(name)] = true
		}
	}
	if len(changedDatabases) > 0 {
		c.completeDatabases(dir, names, changedDatabases, before, after)
	}
}

func childNames(dirs ...*Entry) (names []string) {
	for _, dir := range dirs {
		if dir == nil {
			continue
		}
		names = slices.Grow(names, len(dir.Children))
		for _, child := range dir.Children {
			names = append(names, child.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// completeDatabases lists the files that did not change while another file of
// their database did. Restoring an old log beside a newer database would ruin it.
func (c *comparison) completeDatabases(dir string, names []string, changed map[string]bool, before, after *Entry) {
	for _, name := range names {
		b, a := before.Child(name), after.Child(name)
		database := DatabaseOf(name)
		if !changed[database] || !before.Child(database).IsFile() && !after.Child(database).IsFile() {
			continue
		}
		if b.IsFile() && !b.Hash.IsZero() && sameVersion(b, a) {
			c.Changes = append(c.Changes, Change{Path: paths.Join(dir, name), Before: b, After: a})
		}
	}
}

// entry compares two different entries at one path, and reports whether that is a change.
func (c *comparison) entry(path string, before, after *Entry) (changed bool) {
	c.noteDifference(before, after)
	if after != nil {
		c.inheritOrigin(before, after)
	}
	isGone := before != nil && (after == nil || before.Mode.Type() != after.Mode.Type())
	if isGone && hidesContent(before) && before.Mode&fs.ModeSocket == 0 { // a socket holds nothing to lose
		c.goneUnread = append(c.goneUnread, placed{path, before})
	}
	if after != nil && hidesContent(after) {
		c.newUnread = append(c.newUnread, placed{path, after})
	}
	b, a := before, after
	switch {
	case b != nil && a != nil && b.Mode.Type() == a.Mode.Type() && (isUntracked(b) || isUntracked(a)):
		// It is only seen differently, as when a directory is declared scratch.
		if b.IsDir() && a.Gap == "" {
			c.children(path, b, a)
		}
		return false
	case b != nil && isUntracked(b):
		b = nil
	}
	if a != nil && isUntracked(a) {
		a = nil
	}
	changed = !sameVersion(b, a)
	if changed {
		c.Changes = append(c.Changes, Change{Path: path, Before: b, After: a})
	}
	if b.IsDir() || a.IsDir() {
		c.children(path, b, a)
	}
	return changed
}

// isUntracked reports whether changes to the entry itself are of no interest.
func isUntracked(e *Entry) bool {
	return e.Gap != "" && e.Gap != model.GapTooLarge && e.Gap != model.GapUnreadable
}

// hidesContent reports whether losing the entry loses more than its change would tell.
func hidesContent(e *Entry) bool { return isUntracked(e) || e.IsDir() && e.Gap != "" }

// noteDifference decides whether two entries differ in a way that the index on
// disk must learn of. If only the doubt about a racy one has been lifted, it
// counts the cost of lifting it again.
func (c *comparison) noteDifference(before, after *Entry) {
	if before == nil || after == nil {
		c.worthWriting = true
		return
	}
	b, a := before.attributes, after.attributes
	a.maker = b.maker
	a.flags = a.flags&^(racy|moved) | b.flags&(racy|moved)
	if a != b {
		c.worthWriting = true
	} else if before.is(racy) && !after.is(racy) {
		const costOfOpening = 16 << 10
		c.reread += after.Size + costOfOpening
	}
}

// sameVersion reports whether nothing differs that an undo would bring back.
func sameVersion(a, b *Entry) bool {
	if a == nil || b == nil {
		return a == b
	}
	if a.Mode != b.Mode || a.UID != b.UID || a.GID != b.GID {
		return false
	}
	if a.Gap != model.GapUnreadable && b.Gap != model.GapUnreadable && a.xattrs != b.xattrs {
		return false
	}
	return a.IsDir() || SameContent(a, b) && (a.Mtime == b.Mtime || !a.IsFile())
}

// SameContent reports whether two files or links hold the same. Files that were
// not both read are judged by their stat.
func SameContent(a, b *Entry) bool {
	switch {
	case a.Mode.Type() != b.Mode.Type() || a.Size != b.Size:
		return false
	case a.IsFile() && (a.Hash.IsZero() || b.Hash.IsZero()):
		return a.Mtime == b.Mtime && a.Inode == b.Inode
	}
	return a.Hash == b.Hash && a.Link == b.Link
}
