package fsys

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"io/fs"
	"slices"

	"github.com/filegov/filegov/internal/disk/paths"
)

var errCopyDiffers = errors.New("the copy does not read back as it was written")

// CopyOptions adjust Copy.
type CopyOptions struct {
	Skip  map[string]bool // paths below the source, relative to it, to leave out
	Meter Meter
	// Batch, if not nil, is given the copy, which is durable only after its Flush.
	Batch *Batch
}

// Copy copies an entry and all below it to a new name, and verifies and syncs
// the copy. It keeps times, holes and hard links within the tree, and owners,
// modes and extended attributes as far as this user and the target disk allow.
// It shares blocks where the disk can, but never links to the source.
func Copy(ctx context.Context, from *Dir, name string, to *Dir, newName string, opts CopyOptions) error {
	volume, err := from.Volume()
	if err != nil {
		return err
	}
	c := &copier{ctx: ctx, opts: opts, volume: volume, top: to, topName: newName, copied: map[uint64]string{}}
	if opts.Batch != nil {
		return c.entry(from, name, to, newName, "")
	}
	c.opts.Batch = new(Batch)
	defer c.opts.Batch.Close()
	if err := c.entry(from, name, to, newName, ""); err != nil {
		return err
	}
	return c.opts.Batch.Flush()
}

type copier struct {
	ctx     context.Context
	opts    CopyOptions
	volume  Volume
	top     *Dir
	topName string
	copied  map[uint64]string // the first copy of each file with several names, relative to top
}

func (c *copier) entry(from *Dir, name string, to *Dir, newName, rel string) error {
	if err := c.ctx.Err(); err != nil {
		return err
	}
	st, err := from.Stat(name)
	switch {
	case err != nil:
		return err
	case st.MountedOn(c.volume):
		return &fs.PathError{Op: "copy", Path: paths.Join(from.path, name), Err: ErrMountPoint}
	case st.Mode.IsDir():
		return c.dir(from, name, to, newName, rel, st)
	}
	c.opts.Meter.Add(1, 0)
	if first, ok := c.copied[st.Inode]; ok && st.Links > 1 {
		err := Call("link", to.path, newName, func() error { return linkAt(c.top.f, first, to.f, newName) })
		if !isNotPermitted(err) && !lacksFeature(to.f, err) {
			return err
		}
	} else if st.Links > 1 {
		c.copied[st.Inode] = paths.Join(c.topName, rel)
	}
	if st.Mode.IsRegular() {
		return c.file(from, name, to, newName)
	}
	return copyNode(from, name, to, newName, st)
}

func (c *copier) dir(from *Dir, name string, to *Dir, newName, rel string, st Stat) error {
	src, err := from.OpenDir(name)
	if err != nil {
		return err
	}
	defer src.Close()
	if err := to.Mkdir(newName, 0o700); err != nil {
		return err
	}
	dst, err := to.OpenDir(newName)
	if err != nil {
		return err
	}
	defer dst.Close()
	names, err := src.Names()
	if err != nil {
		return err
	}
	slices.Sort(names)
	for _, name := range names {
		if below := paths.Join(rel, name); !c.opts.Skip[below] {
			if err := c.entry(src, name, dst, name, below); err != nil {
				return err
			}
		}
	}
	if err := dst.TakeMeta(src, st); err != nil {
		return err
	}
	return c.opts.Batch.AddDir(dst)
}

func (c *copier) file(from *Dir, name string, to *Dir, newName string) error {
	src, _, err := from.Open(name)
	if err != nil {
		return err
	}
	defer src.Close()
	meta, err := src.Meta()
	if err != nil {
		return err
	}
	dst, cloned, err := to.CreateClone(newName, src)
	if err != nil {
		return err
	}
	defer dst.Close()
	if cloned {
		c.opts.Meter.Add(0, meta.Size)
	} else if err := c.content(dst, src, meta.Size, func() (*File, Stat, error) { return to.Open(newName) }); err != nil {
		return err
	}
	if err := writeMeta(dst.f, dst.path, meta); err != nil {
		return err
	}
	if err := to.setTimes(newName, meta.Atime, meta.Mtime); err != nil {
		return err
	}
	return c.opts.Batch.Add(dst)
}

// content copies the stretches of src that hold data, and reads them back.
func (c *copier) content(dst, src *File, size int64, reopen func() (*File, Stat, error)) error {
	var stretches [][2]int64
	for offset := int64(0); offset < size; {
		start, end := nextData(src.f, offset, size)
		if end-start < size && onRclone(dst.f) { // an upload cannot skip a hole
			start, end = 0, size
		}
		if start >= size {
			break
		}
		stretches = append(stretches, [2]int64{start, end})
		offset = end
	}
	written, read := sha256.New(), sha256.New()
	for _, s := range stretches {
		if err := c.stretch(io.MultiWriter(dst, written), src, s[0], s[1], c.opts.Meter, dst); err != nil {
			return err
		}
	}
	if err := Call("truncate", dst.path, "", func() error { return dst.f.Truncate(size) }); err != nil {
		return err
	}
	// A file in a cloud folder can be read only once it is finished, and through another descriptor.
	if err := dst.finish(); err != nil {
		return err
	}
	again, _, err := reopen()
	if err != nil {
		return err
	}
	defer again.Close()
	for _, s := range stretches {
		if err := c.stretch(read, again, s[0], s[1], nil); err != nil {
			return err
		}
	}
	if !bytes.Equal(written.Sum(nil), read.Sum(nil)) {
		return &fs.PathError{Op: "verify", Path: dst.path, Err: errCopyDiffers}
	}
	return nil
}

// stretch streams src[start:end] to w, after seeking src and the files behind w to start.
func (c *copier) stretch(w io.Writer, src *File, start, end int64, meter Meter, behind ...*File) error {
	for _, f := range append(behind, src) {
		if _, err := f.f.Seek(start, io.SeekStart); err != nil {
			return err
		}
	}
	n, err := Stream(c.ctx, w, io.LimitReader(src, end-start), meter)
	if err == nil && n < end-start {
		return &fs.PathError{Op: "copy", Path: src.path, Err: io.ErrUnexpectedEOF}
	}
	return err
}

// copyNode copies a link, FIFO, socket or device, none of which may be opened.
func copyNode(from *Dir, name string, to *Dir, newName string, st Stat) error {
	create := func() error { return mknodAt(to.f, newName, st) }
	if IsLink(st.Mode) {
		target, err := from.Readlink(name)
		if err != nil {
			return err
		}
		create = func() error { return symlinkAt(target, to.f, newName) }
	}
	if err := Call("create link or special file", to.path, newName, create); err != nil {
		return err
	}
	return to.setOwnerAndTimes(newName, st)
}

// setOwnerAndTimes is for an entry that cannot be opened. It passes over an owner that this user may not give.
func (d *Dir) setOwnerAndTimes(name string, st Stat) error {
	err := Call("set owner of", d.path, name, func() error { return chownAt(d.f, name, st.UID, st.GID) })
	if err != nil && !isNotPermitted(err) {
		return err
	}
	return d.setTimes(name, st.Atime, st.Mtime)
}
