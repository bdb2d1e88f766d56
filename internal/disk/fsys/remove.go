package fsys

import (
	"context"
	"errors"
	"io/fs"

	"github.com/filegov/filegov/internal/disk/paths"
)

// RemoveAll unlinks an entry and all below it. It follows no link and stops at
// a mount point. A missing entry is no error. It is for the trash alone.
func (d *Dir) RemoveAll(ctx context.Context, name string, meter Meter) error {
	volume, err := d.Volume()
	if err != nil {
		return err
	}
	return d.removeAll(ctx, name, volume, meter)
}

func (d *Dir) removeAll(ctx context.Context, name string, volume Volume, meter Meter) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	st, err := d.Stat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case st.MountedOn(volume):
		return &fs.PathError{Op: "remove", Path: paths.Join(d.path, name), Err: ErrMountPoint}
	case !st.Mode.IsDir():
		meter.Add(1, st.Size)
		return d.unlink(name)
	}
	if st.Mode.Perm()&0o700 != 0o700 {
		// Read-only trees, such as Go's module cache, must go too. If this
		// fails, so does the next call, with a better message.
		_ = chmodAt(d.f, name, 0o700)
	}
	sub, err := d.OpenDir(name)
	if err != nil {
		return err
	}
	defer sub.Close()
	names, err := sub.Names()
	if err != nil {
		return err
	}
	for _, name := range names {
		if err := sub.removeAll(ctx, name, volume, meter); err != nil {
			return err
		}
	}
	return d.RemoveDir(name)
}

func (d *Dir) unlink(name string) error {
	return Call("unlink", d.path, name, func() error { return unlinkAt(d.f, name, false) })
}
