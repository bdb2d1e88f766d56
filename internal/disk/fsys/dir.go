package fsys

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"sync/atomic"
	"syscall"

	"github.com/filegov/filegov/internal/disk/paths"
)

// A Dir is an open directory.
type Dir struct {
	f      *os.File
	path   string
	volume atomic.Pointer[Volume] // nil until Volume is called, which goroutines may do at once
}

// Path returns where the directory was when it was opened.
func (d *Dir) Path() string { return d.path }

// Close releases the directory.
func (d *Dir) Close() { _ = d.f.Close() }

// OpenDir opens a subdirectory.
func (d *Dir) OpenDir(name string) (*Dir, error) {
	sub := &Dir{path: paths.Join(d.path, name)}
	err := Call("open", d.path, name, func() (err error) {
		sub.f, err = openDirAt(d.f, name)
		return err
	})
	if err != nil {
		return nil, err
	}
	return sub, nil
}

// Stat describes an entry, or the directory itself if name is empty.
func (d *Dir) Stat(name string) (st Stat, err error) {
	err = Call("stat", d.path, name, func() (err error) {
		st, err = statAt(d.f, name)
		return err
	})
	return st, err
}

// Volume returns the volume that the directory is on.
func (d *Dir) Volume() (Volume, error) {
	if known := d.volume.Load(); known != nil {
		return *known, nil
	}
	st, err := d.Stat("")
	if err != nil {
		return Volume{}, err
	}
	d.volume.Store(new(st.Volume))
	return st.Volume, nil
}

// Has reports whether an entry exists.
func (d *Dir) Has(name string) (bool, error) {
	_, err := d.Stat(name)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}

// Names lists the directory, in no order.
func (d *Dir) Names() ([]string, error) { return d.firstNames(0) }

func (d *Dir) firstNames(limit int) (names []string, err error) {
	err = Call("read", d.path, "", func() error {
		if _, err := d.f.Seek(0, io.SeekStart); errors.Is(err, syscall.EBADF) {
			return syscall.EACCES // opened for search only
		} else if err != nil {
			return err
		}
		names, err = d.f.Readdirnames(limit)
		if errors.Is(err, io.EOF) {
			return nil
		}
		return err
	})
	return names, err
}

// Readlink returns the text of a symbolic link.
func (d *Dir) Readlink(name string) (target string, err error) {
	err = Call("readlink", d.path, name, func() (err error) {
		target, err = readlinkAt(d.f, name)
		return err
	})
	return target, err
}

// Mkdir creates a subdirectory.
func (d *Dir) Mkdir(name string, perm fs.FileMode) error {
	return Call("mkdir", d.path, name, func() error { return mkdirAt(d.f, name, perm) })
}

// RemoveDir removes a subdirectory if it is empty.
func (d *Dir) RemoveDir(name string) error {
	return Call("rmdir", d.path, name, func() error { return unlinkAt(d.f, name, true) })
}

// SetModTime sets an entry's modification time, or that of the directory itself for ".".
func (d *Dir) SetModTime(name string, mtime int64) error {
	st, err := d.Stat(name)
	if err != nil {
		return err
	}
	return d.setTimes(name, st.Atime, mtime)
}

func (d *Dir) setTimes(name string, atime, mtime int64) error {
	return Call("set times of", d.path, name, func() error { return setTimesAt(d.f, name, atime, mtime) })
}

// Writable reports whether this process may add and remove entries.
func (d *Dir) Writable() bool { return writable(d.f) }

// Sync makes the directory's entries durable.
func (d *Dir) Sync() error {
	return Call("sync", d.path, "", func() error { return unlessUnsyncable(d.f.Sync()) })
}

// Rename moves an entry without ever replacing one.
func Rename(from *Dir, name string, to *Dir, newName string) error {
	return Call("rename", from.path, name, func() error {
		err := renameNoReplace(from.f, name, to.f, newName)
		if !unsupported(err) {
			return err
		}
		// The disk cannot refuse for us, so look first. A name that appears
		// between the two calls would be replaced.
		if _, err := statAt(to.f, newName); err == nil {
			return syscall.EEXIST
		} else if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return renameOver(from.f, name, to.f, newName)
	})
}

// Exchange swaps two entries in one step. The error matches
// errors.ErrUnsupported if the disk cannot.
func Exchange(a *Dir, aName string, b *Dir, bName string) error {
	return Call("exchange", a.path, aName, func() error {
		err := exchange(a.f, aName, b.f, bName)
		if unsupported(err) {
			return errors.ErrUnsupported
		}
		return err
	})
}

func unsupported(err error) bool {
	return errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.EINVAL)
}

// IsAbsent reports whether err says that a path leads nowhere: a name is
// missing, or something other than a directory stands on the way.
func IsAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.ELOOP)
}

// IsNameTooLong reports whether the disk refused a name for its length.
func IsNameTooLong(err error) bool { return errors.Is(err, syscall.ENAMETOOLONG) }

// IsCrossVolume reports whether a rename failed because it would leave its volume.
func IsCrossVolume(err error) bool { return errors.Is(err, syscall.EXDEV) }

func retryInterrupted(call func() error) error {
	for {
		if err := call(); err != syscall.EINTR { //nolint:errorlint // system calls return it bare
			return err
		}
	}
}

// CanExchange finds out whether Exchange works, by trying it on two empty files
// in d, which must be one of filegov's own directories.
func (d *Dir) CanExchange() (bool, error) {
	if onRclone(d.f) { // it cannot, and would upload the two files after they have been removed
		return false, nil
	}
	names := [2]string{"probe-a", "probe-b"}
	for _, name := range names {
		f, err := d.Create(name, 0o600)
		if err != nil {
			return false, err
		}
		f.Close()
	}
	err := Exchange(d, names[0], d, names[1])
	if err != nil && !errors.Is(err, errors.ErrUnsupported) {
		return false, err
	}
	return err == nil, errors.Join(d.unlink(names[0]), d.unlink(names[1]))
}
