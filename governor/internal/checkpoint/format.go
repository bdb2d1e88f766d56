package checkpoint

import (
	"bufio"
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"strconv"

	"github.com/filegov/filegov/governor/model"
)

// An index is text, so that a person can find a file's copy with grep. After a
// heading, each line is one entry, with tabs between these fields:
//
//	path hash mode uid gid size mtime ctime born inode flags gap maker xattrs link
//
// Path and link are quoted as in Go, and the mode is an fs.FileMode in octal.
// A directory is followed by its entries, sorted by name. The last line is a
// checksum of all before it.

const (
	headingFormat  = "filegov checkpoint %d taken %d scratch %x\n"
	checksumFormat = "crc32 %08x\n"
	formatVersion  = 1
)

// ErrDamaged is matched by the error for an index that is not as it was written.
var ErrDamaged = errors.New("is damaged")

func (x *Index) encode(to io.Writer) error {
	sum := crc32.NewIEEE()
	w := bufio.NewWriterSize(io.MultiWriter(to, sum), 64<<10)
	fmt.Fprintf(w, headingFormat, formatVersion, x.taken, x.scratch)
	x.Top.writeLines(w, make([]byte, 0, 1<<10))
	if err := w.Flush(); err != nil {
		return err
	}
	_, err := fmt.Fprintf(to, checksumFormat, sum.Sum32())
	return err
}

// writeLines writes e and all below it. The paths share one buffer, since a root can have many.
func (e *Entry) writeLines(w *bufio.Writer, path []byte) {
	_, _ = w.Write(e.appendLine(w.AvailableBuffer(), path)) // Flush returns the first error
	if len(path) > 0 {
		path = append(path, '/')
	}
	for _, child := range e.Children {
		child.writeLines(w, append(path, child.Name...))
	}
}

func (e *Entry) appendLine(b, path []byte) []byte {
	b = append(appendQuoted(b, path), '\t')
	if !e.Hash.IsZero() {
		b = hex.AppendEncode(b, e.Hash[:])
	}
	b = strconv.AppendUint(append(b, '\t'), uint64(e.Mode), 8)
	for _, n := range [...]int64{int64(e.UID), int64(e.GID), e.Size, e.Mtime, e.Ctime, e.Born, int64(e.Inode), int64(e.flags)} {
		b = strconv.AppendInt(append(b, '\t'), n, 10)
	}
	for _, text := range [...]string{string(e.Gap), e.maker, e.xattrs} {
		b = append(append(b, '\t'), text...)
	}
	b = append(b, '\t')
	if e.Link != "" {
		b = strconv.AppendQuote(b, e.Link)
	}
	return append(b, '\n')
}

// appendQuoted is strconv.AppendQuote, and quicker for the usual name.
func appendQuoted(b, text []byte) []byte {
	for _, c := range text {
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			return strconv.AppendQuote(b, string(text))
		}
	}
	return append(append(append(b, '"'), text...), '"')
}

func decodeIndex(root string, from io.Reader) (*Index, error) {
	sum := crc32.NewIEEE()
	r := bufio.NewReader(from)
	heading, _ := r.ReadString('\n') // a short one does not scan
	x := &Index{Root: root}
	var version int
	if _, err := fmt.Sscanf(heading, headingFormat, &version, &x.taken, &x.scratch); err != nil {
		return nil, fmt.Errorf("%w: it has no heading", ErrDamaged)
	}
	if version != formatVersion {
		return nil, fmt.Errorf("has format %d, and this filegov reads only %d", version, formatVersion)
	}
	sum.Write([]byte(heading))

	lines := bufio.NewScanner(r)
	lines.Buffer(make([]byte, 64<<10), maxLine)
	var tree treeBuilder
	for number := 2; lines.Scan(); number++ {
		line := lines.Bytes()
		if len(line) > 0 && line[0] != '"' {
			if string(line)+"\n" != fmt.Sprintf(checksumFormat, sum.Sum32()) || tree.top == nil {
				return nil, fmt.Errorf("%w: its checksum is wrong", ErrDamaged)
			}
			x.Top = tree.top
			return x, nil
		}
		sum.Write(line)
		sum.Write(newline)
		e := tree.newEntry()
		if path, ok := e.parseLine(line); !ok || !tree.add(path, e) {
			return nil, fmt.Errorf("%w: line %d makes no sense", ErrDamaged, number)
		}
	}
	if err := lines.Err(); err != nil && !errors.Is(err, bufio.ErrTooLong) {
		return nil, err
	}
	return nil, fmt.Errorf("%w: it is cut short", ErrDamaged)
}

// maxLine leaves room for the extended attributes of macOS, which can hold a whole resource fork.
const maxLine = 256 << 20

var newline = []byte{'\n'}

// parseLine fills in e's attributes. The path that it returns may be a part of line.
func (e *Entry) parseLine(line []byte) (path []byte, ok bool) {
	f := fields{rest: line}
	path = f.quoted()
	if text := f.next(); len(text) > 0 {
		e.Hash, ok = parseHash(text)
		f.bad = f.bad || !ok
	}
	e.Mode = fs.FileMode(f.number(8))
	e.UID = int(f.number(10))
	e.GID = int(f.number(10))
	e.Size = f.number(10)
	e.Mtime = f.number(10)
	e.Ctime = f.number(10)
	e.Born = f.number(10)
	e.Inode = uint64(f.number(10))
	e.flags = flags(f.number(10))
	e.Gap = model.GapReason(f.next())
	e.maker = string(f.next())
	e.xattrs = string(f.next())
	if len(f.rest) > 0 {
		e.Link = string(f.quoted())
	}
	return path, !f.bad
}

// fields reads a line from left to right, and remembers any fault.
type fields struct {
	rest []byte
	bad  bool
}

func (f *fields) next() []byte {
	field := f.rest
	f.rest = nil
	if i := bytes.IndexByte(field, '\t'); i >= 0 {
		field, f.rest = field[:i], field[i+1:]
	}
	return field
}

// number does not use strconv, whose care for overflow was half the cost of
// loading an index. The checksum already vouches for the digits.
func (f *fields) number(base byte) (n int64) {
	rest, negative := f.rest, false
	if len(rest) > 0 && rest[0] == '-' {
		rest, negative = rest[1:], true
	}
	digits := 0
	for ; digits < len(rest) && rest[digits]-'0' < base; digits++ {
		n = n*int64(base) + int64(rest[digits]-'0')
	}
	if digits == 0 || digits == len(rest) || rest[digits] != '\t' {
		f.bad = true
		return 0
	}
	f.rest = rest[digits+1:]
	if negative {
		return -n
	}
	return n
}

// quoted is strconv.Unquote, and copies nothing for the usual name.
func (f *fields) quoted() []byte {
	field := f.next()
	if n := len(field); n >= 2 && field[0] == '"' && field[n-1] == '"' && bytes.IndexByte(field, '\\') < 0 {
		return field[1 : n-1]
	}
	text, err := strconv.Unquote(string(field))
	f.bad = f.bad || err != nil
	return []byte(text)
}

// A treeBuilder puts entries that come parents first back into a tree.
type treeBuilder struct {
	top    *Entry
	open   []openDir // the last directory read, and those above it
	unused []Entry
}

type openDir struct {
	path  string
	entry *Entry
}

// newEntry allocates many entries at a time, which costs less than one by one.
func (t *treeBuilder) newEntry() *Entry {
	if len(t.unused) == 0 {
		t.unused = make([]Entry, 512)
	}
	e := &t.unused[0]
	t.unused = t.unused[1:]
	return e
}

// add reports whether the entry can come next.
func (t *treeBuilder) add(path []byte, e *Entry) bool {
	if t.top == nil {
		t.top = e
		t.open = []openDir{{"", e}}
		return len(path) == 0 && e.IsDir()
	}
	slash := bytes.LastIndexByte(path, '/')
	dir, name := path[:max(slash, 0)], string(path[slash+1:])
	for len(t.open) > 0 && t.open[len(t.open)-1].path != string(dir) {
		t.open = t.open[:len(t.open)-1]
	}
	if len(t.open) == 0 || name == "" || path[0] == '/' || name == "." || name == ".." {
		return false
	}
	parent := t.open[len(t.open)-1].entry
	if n := len(parent.Children); n > 0 && parent.Children[n-1].Name >= name {
		return false
	}
	e.Name = name
	parent.Children = append(parent.Children, e)
	if e.IsDir() {
		t.open = append(t.open, openDir{string(path), e})
	}
	return true
}
