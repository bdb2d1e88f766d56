package checkpoint

import (
	"io/fs"
	"iter"
	"net/url"
	"slices"
	"strings"

	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/disk/paths"
)

// An Entry is a file, link or directory as a scan found it. Indexes share the
// entries that did not change between them, so those must not be modified.
type Entry struct {
	Name string
	attributes
	Children []*Entry // sorted by name
}

// attributes are all that the index says of one entry.
type attributes struct {
	Mode               fs.FileMode
	flags              flags
	UID, GID           int
	Size               int64
	Mtime, Ctime, Born int64 // in nanoseconds; Born is 0 where the disk does not keep it
	Inode              uint64
	Hash               Hash
	Link               string
	xattrs             string // as a URL's query, which is sorted and safe in a line of text
	// Gap says why the content, or that of a directory's entries, is not saved.
	Gap model.GapReason
	// maker names the run that created the entry, until anybody else changes it.
	maker string
}

type flags uint8

const (
	// racy: it was read so soon after a change that another change could have
	// left the same times, or it is a directory that was read only in part. The
	// next scan reads it again.
	racy flags = 1 << iota
	// unsteady: it kept changing while it was copied.
	unsteady
	// cloned: its copy shares its blocks, and does not count against the limit.
	cloned
	// moved: it came to its path from another.
	moved
	// vanished: it went between the walk and the copy. This is never stored.
	vanished
)

func (e *Entry) is(f flags) bool { return e.flags&f != 0 }

func (e *Entry) set(f flags, on bool) {
	e.flags &^= f
	if on {
		e.flags |= f
	}
}

// Unsteady reports whether the file kept changing while it was copied, so that
// its copy may mix two versions.
func (e *Entry) Unsteady() bool { return e.is(unsteady) }

// IsDir reports whether e is a directory. It may be nil.
func (e *Entry) IsDir() bool { return e != nil && e.Mode.IsDir() }

// IsFile reports whether e is a regular file. It may be nil.
func (e *Entry) IsFile() bool { return e != nil && e.Mode.IsRegular() }

func (e *Entry) takeStat(st fsys.Stat) {
	e.Mode = st.Mode
	e.UID, e.GID = st.UID, st.GID
	e.Mtime, e.Ctime, e.Born = st.Mtime, st.Ctime, st.Born
	e.Inode = st.Inode
	if !st.Mode.IsDir() {
		e.Size = st.Size
	}
}

// matches reports whether st is the stat that e was made from. e may be nil.
func (e *Entry) matches(st fsys.Stat) bool {
	return e != nil && e.Mode == st.Mode && e.Mtime == st.Mtime && e.Ctime == st.Ctime && e.Inode == st.Inode &&
		e.UID == st.UID && e.GID == st.GID && (e.Size == st.Size || st.Mode.IsDir())
}

func encodeXattrs(m fsys.Meta) string {
	values := url.Values{}
	for name, value := range m.Xattrs() {
		values.Set(name, string(value))
	}
	return values.Encode()
}

// Xattrs returns the entry's extended attributes.
func (e *Entry) Xattrs() map[string][]byte {
	if e.xattrs == "" {
		return nil
	}
	values, _ := url.ParseQuery(e.xattrs) // encodeXattrs wrote it
	xattrs := map[string][]byte{}
	for name := range values {
		xattrs[name] = []byte(values.Get(name))
	}
	return xattrs
}

// Child returns the entry with that name in the directory e, or nil. e may be nil.
func (e *Entry) Child(name string) *Entry {
	if e == nil {
		return nil
	}
	i, found := slices.BinarySearchFunc(e.Children, name, func(c *Entry, name string) int { return strings.Compare(c.Name, name) })
	if !found {
		return nil
	}
	return e.Children[i]
}

// childNear is Child for a name that is likely to be the ith, as in a directory that has not changed.
func (e *Entry) childNear(i int, name string) *Entry {
	if e != nil && i < len(e.Children) && e.Children[i].Name == name {
		return e.Children[i]
	}
	return e.Child(name)
}

// Find returns the entry at a path below e, or nil. e may be nil.
func (e *Entry) Find(rel string) *Entry {
	if rel == "" {
		return e
	}
	for name := range strings.SplitSeq(rel, "/") {
		e = e.Child(name)
	}
	return e
}

// All yields e and every entry below it, parents first. e may be nil.
func (e *Entry) All() iter.Seq[*Entry] {
	return func(yield func(*Entry) bool) { e.each(yield) }
}

func (e *Entry) each(yield func(*Entry) bool) bool {
	if e == nil {
		return true
	}
	return yield(e) && !slices.ContainsFunc(e.Children, func(c *Entry) bool { return !c.each(yield) })
}

// Paths is like All, and also yields each entry's path, given that of e.
func (e *Entry) Paths(path string) iter.Seq2[string, *Entry] {
	return func(yield func(string, *Entry) bool) { e.eachPath(path, yield) }
}

func (e *Entry) eachPath(path string, yield func(string, *Entry) bool) bool {
	if e == nil {
		return true
	}
	return yield(path, e) && !slices.ContainsFunc(e.Children, func(c *Entry) bool { return !c.eachPath(paths.Join(path, c.Name), yield) })
}

func (e *Entry) holds(match func(*Entry) bool) bool {
	return !e.each(func(e *Entry) bool { return !match(e) })
}

// CreatedBy reports whether the run that maker names created e itself, and
// nobody else has changed it. It says nothing of a directory's entries.
func (e *Entry) CreatedBy(maker string) bool { return maker != "" && e.maker == maker }

// Disown says that no run created e, which must be new to a scan that is not yet committed.
func (e *Entry) Disown() { e.maker = "" }

// MarkMoved is Disown for an entry that is known to have come from another path.
func (e *Entry) MarkMoved() {
	e.Disown()
	e.set(moved, true)
}
