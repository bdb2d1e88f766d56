package governor

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"slices"
	"time"

	"github.com/filegov/filegov/confine"
	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/disk/paths"
)

// A Reader lists and reads files behind the same gate as requests, for an agent
// that has no file tools of its own. Relative paths start at the root.
type Reader struct{ g *Governor }

// Reader returns a handle that can only read.
func (g *Governor) Reader() *Reader { return &Reader{g} }

// A DirEntry is one entry of a listed directory.
type DirEntry struct {
	Name       string    `json:"name"`
	NameBase64 []byte    `json:"name_base64,omitempty"` // if Name is not UTF-8
	Type       string    `json:"type"`                  // "file", "dir", "link" or "special"
	Bytes      int64     `json:"bytes"`
	ModTime    time.Time `json:"mtime,omitzero"`
	SHA256     string    `json:"sha256,omitempty"`
	// Protected entries have only a name and a type, and no request can change them.
	Protected bool `json:"protected,omitempty"`
}

// ReadDirOptions adjust ReadDir.
type ReadDirOptions struct {
	After string // start after this name
	Limit int
	Hash  bool // read each file for its SHA256
}

// A Listing is one page of a directory, sorted by name.
type Listing struct {
	Path    string     `json:"path"` // absolute, with links resolved
	Entries []DirEntry `json:"entries"`
	Total   int        `json:"total"`
	More    bool       `json:"more,omitempty"` // entries follow this page
}

// ReadDir lists a root or a directory inside one.
func (r *Reader) ReadDir(ctx context.Context, path string, opts ReadDirOptions) (listing Listing, err error) {
	err = r.with(path, func(pol *policy, dir confine.Path) error {
		var dirs fsys.Dirs
		defer dirs.Close()
		d, err := dirs.Open(dir.String())
		if fsys.IsAbsent(err) {
			return newError(CodeInvalid, "name a directory", "%q is not a directory", dir)
		} else if err != nil {
			return err
		}
		names, err := d.Names()
		if err != nil {
			return err
		}
		slices.Sort(names)
		listing = Listing{Path: dir.String(), Entries: []DirEntry{}, Total: len(names)}
		start, _ := slices.BinarySearch(names, opts.After+"\x00")
		if names = names[start:]; opts.Limit > 0 && len(names) > opts.Limit {
			names, listing.More = names[:opts.Limit], true
		}
		for _, name := range names {
			if entry, err := describeEntry(ctx, pol.gate, d, name, opts.Hash); err == nil {
				listing.Entries = append(listing.Entries, entry)
			} else if !fsys.IsAbsent(err) {
				return err
			}
		}
		return nil
	})
	return listing, err
}

func describeEntry(ctx context.Context, gate *confine.Gate, d *fsys.Dir, name string, hash bool) (DirEntry, error) {
	st, err := d.Stat(name)
	if err != nil {
		return DirEntry{}, err
	}
	entry := DirEntry{Name: name, NameBase64: rawIfNotUTF8(name), Type: fsys.TypeName(st.Mode)}
	path, refusal := gate.Admit(paths.Join(d.Path(), name), confine.Entry{Mode: st.Mode, Size: st.Size})
	if entry.Protected = refusal != nil; entry.Protected {
		return entry, nil
	}
	if entry.ModTime = time.Unix(0, st.Mtime).UTC(); !st.Mode.IsDir() {
		entry.Bytes = st.Size
	}
	if hash && st.Mode.IsRegular() {
		f, err := gate.Open(path)
		if err != nil {
			return entry, nil //nolint:nilerr // a file that cannot be read is listed without a hash
		}
		defer f.Close()
		h := sha256.New()
		if _, err := fsys.Stream(ctx, h, f, nil); err != nil {
			return entry, err
		}
		entry.SHA256 = hex.EncodeToString(h.Sum(nil))
	}
	return entry, nil
}

// Open opens a regular file for reading, following links that stay inside the roots.
func (r *Reader) Open(path string) (f io.ReadCloser, err error) {
	err = r.with(path, func(pol *policy, file confine.Path) (err error) {
		f, err = pol.gate.Open(file)
		return err
	})
	return f, err
}

// with gates a path that must exist.
func (r *Reader) with(typed string, use func(*policy, confine.Path) error) error {
	pol, err := r.g.policy(r.g.todays())
	if err != nil {
		return explain(err)
	}
	defer pol.close()
	abs, err := pol.gate.Absolute(typed, "")
	if err != nil {
		return explain(err)
	}
	disk := newTree(pol.gate)
	path, err := pol.gate.Resolve(abs, confine.ResolveOptions{Follow: true, Browse: true, View: disk})
	if err := cmp.Or(err, pol.checkKnown(path.Root())); err != nil {
		return explain(err)
	}
	if n, err := disk.find(path.String()); err != nil {
		return explain(err)
	} else if n == nil {
		return errMissing(path.String(), disk.lookAlike(path.String()))
	}
	return explain(use(pol, path))
}
