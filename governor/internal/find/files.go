package find

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/filegov/filegov/confine"
	"github.com/filegov/filegov/governor/internal/policy"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/disk/tree"
	"github.com/filegov/filegov/internal/failure"
)

// Files reads what the roots hold, behind the gate.
type Files struct{ Settings *policy.Settings }

// ReadDir lists a root or a directory inside one.
func (r *Files) ReadDir(ctx context.Context, path string, opts model.ReadDirOptions) (listing model.Listing, err error) {
	err = r.with(path, func(pol *policy.Policy, dir confine.Path) error {
		var dirs fsys.Dirs
		defer dirs.Close()
		d, err := dirs.Open(dir.String())
		if fsys.IsAbsent(err) {
			return failure.New(model.CodeInvalid, "name a directory", "%q is not a directory", dir)
		} else if err != nil {
			return err
		}
		names, err := d.Names()
		if err != nil {
			return err
		}
		slices.Sort(names)
		listing = model.Listing{Path: dir.String(), Entries: []model.DirEntry{}, Total: len(names)}
		start, _ := slices.BinarySearch(names, opts.After+"\x00")
		names = names[start:]
		if opts.Limit > 0 && len(names) > opts.Limit {
			names = names[:opts.Limit]
			listing.More = true
		}
		for _, name := range names {
			if entry, err := describeEntry(ctx, pol.Gate, d, name, opts.Hash); err == nil {
				listing.Entries = append(listing.Entries, entry)
			} else if !fsys.IsAbsent(err) {
				return err
			}
		}
		return nil
	})
	return listing, err
}

func describeEntry(ctx context.Context, gate *confine.Gate, d *fsys.Dir, name string, hash bool) (model.DirEntry, error) {
	st, err := d.Stat(name)
	if err != nil {
		return model.DirEntry{}, err
	}
	entry := model.DirEntry{Name: name, NameBase64: paths.RawIfNotUTF8(name), Type: fsys.TypeName(st.Mode)}
	path, refusal := gate.Admit(paths.Join(d.Path(), name), confine.Entry{Mode: st.Mode, Size: st.Size})
	entry.Protected = refusal != nil
	if entry.Protected {
		return entry, nil
	}
	entry.ModTime = time.Unix(0, st.Mtime).UTC()
	if !st.Mode.IsDir() {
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

// Open opens a regular file behind the gate.
func (r *Files) Open(path string) (f io.ReadCloser, err error) {
	err = r.with(path, func(pol *policy.Policy, file confine.Path) (err error) {
		f, err = pol.Gate.Open(file)
		if errors.Is(err, confine.ErrInvalid) {
			return failure.Invalid("name a file; a directory can be listed or searched, but not read", "%v", err)
		}
		return err
	})
	return f, err
}

// with gates a path that must exist.
func (r *Files) with(typed string, use func(*policy.Policy, confine.Path) error) error {
	pol, err := r.Settings.Current()
	if err != nil {
		return failure.Explain(err)
	}
	defer pol.Close()
	path, _, err := resolve(pol, "", typed)
	if err != nil {
		return failure.Explain(err)
	}
	return failure.Explain(use(pol, path))
}

// resolve gates a path that must exist. It may be a root, and a final link is followed.
func resolve(pol *policy.Policy, dir, typed string) (path confine.Path, isDir bool, err error) {
	abs, err := pol.Gate.Absolute(typed, dir)
	if err != nil {
		return path, false, err
	}
	disk := tree.New[struct{}](pol.Gate)
	path, err = pol.Gate.Resolve(abs, confine.ResolveOptions{Follow: true, Browse: true, View: disk})
	if err := cmp.Or(err, pol.CheckKnown(path.Root())); err != nil {
		return path, false, err
	}
	n, err := disk.Find(path.String())
	if err != nil {
		return path, false, err
	}
	if n == nil {
		return path, false, failure.Missing(path.String(), disk.LookAlike(path.String()))
	}
	return path, n.Mode.IsDir(), nil
}
