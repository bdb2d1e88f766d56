package fsys

import (
	"context"
	"crypto/sha256"
	"errors"
	"io/fs"
)

// ErrWrongContent means that a file does not have the digest that it should.
var ErrWrongContent = errors.New("does not have the content that was saved")

// Restore is Copy for a regular file whose copy must have the SHA-256 sum, and
// gets meta in place of the source's metadata. opts.Batch must be set.
func Restore(ctx context.Context, from *Dir, name string, to *Dir, newName string, sum [sha256.Size]byte, meta Meta, opts CopyOptions) error {
	src, st, err := from.Open(name)
	if err != nil {
		return err
	}
	defer src.Close()
	dst, cloned, err := to.CreateClone(newName, src)
	if err != nil {
		return err
	}
	defer dst.Close()
	opts.Meter.Add(1, 0)
	reopen := func() (*File, Stat, error) { return to.Open(newName) }
	if !cloned {
		c := &copier{ctx: ctx, opts: opts}
		if err := c.content(dst, src, st.Size, reopen); err != nil {
			return err
		}
	}
	copied, _, err := reopen()
	if err != nil {
		return err
	}
	defer copied.Close()
	h := sha256.New()
	if _, err := Stream(ctx, h, copied, nil); err != nil {
		return err
	}
	if [sha256.Size]byte(h.Sum(nil)) != sum {
		return &fs.PathError{Op: "restore", Path: src.path, Err: ErrWrongContent}
	}
	if err := writeMeta(dst.f, dst.path, meta); err != nil {
		return err
	}
	if err := to.setTimes(newName, meta.Atime, meta.Mtime); err != nil {
		return err
	}
	return opts.Batch.Add(dst)
}

// MakeLink makes a symbolic link with the owner and times in st, as far as this user may.
func (d *Dir) MakeLink(name, target string, st Stat) error {
	if err := Call("create link", d.path, name, func() error { return symlinkAt(target, d.f, name) }); err != nil {
		return err
	}
	return d.setOwnerAndTimes(name, st)
}

// Chmod durably sets the mode of a file or directory. It goes through an open
// descriptor, so that it cannot follow a link, unless the entry is unreadable.
func (d *Dir) Chmod(name string, mode fs.FileMode) error {
	entry, err := d.openEither(name)
	if errors.Is(err, fs.ErrPermission) {
		if err := Call("set mode of", d.path, name, func() error { return chmodAt(d.f, name, 0o400|mode.Perm()) }); err != nil {
			return err
		}
		entry, err = d.openEither(name)
	}
	if err != nil {
		return err
	}
	defer entry.Close()
	if err := Call("set mode of", d.path, name, func() error { return entry.f.Chmod(mode) }); err != nil {
		return err
	}
	return entry.Sync()
}

func (d *Dir) openEither(name string) (*File, error) {
	f, _, err := d.Open(name)
	if !errors.Is(err, ErrNotRegular) {
		return f, err
	}
	dir, err := d.OpenDir(name)
	if err != nil {
		return nil, err
	}
	return &File{f: dir.f, path: dir.path}, nil
}
