//go:build linux || darwin

package fsys

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// Supported reports whether filegov works on this system.
const Supported = true

// The callers keep each *os.File alive until they close it, so its descriptor stays valid.
func fd(f *os.File) int { return int(f.Fd()) }

func openAt(dir *os.File, name string, flags int, perm fs.FileMode) (*os.File, error) {
	n, err := unix.Openat(fd(dir), name, flags|unix.O_NOFOLLOW|unix.O_CLOEXEC, uint32(perm))
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(n), name), nil
}

func openDirAt(dir *os.File, name string) (*os.File, error) {
	f, err := openAt(dir, name, unix.O_RDONLY|unix.O_DIRECTORY, 0)
	if errors.Is(err, unix.EACCES) {
		// A directory that cannot be listed can often still be passed through.
		return openAt(dir, name, openForSearch|unix.O_DIRECTORY, 0)
	}
	return f, err
}

// openToRead leaves the file's access time alone, if this user may ask for that.
func openToRead(dir *os.File, name string) (int, error) {
	const flags = unix.O_RDONLY | unix.O_NONBLOCK | unix.O_NOCTTY | unix.O_NOFOLLOW | unix.O_CLOEXEC
	n, err := unix.Openat(fd(dir), name, flags|openNoAtime, 0)
	if errors.Is(err, unix.EPERM) {
		return unix.Openat(fd(dir), name, flags, 0)
	}
	return n, err
}

func openFileAt(dir *os.File, name string) (*os.File, error) {
	n, err := openToRead(dir, name)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(n), name), nil
}

// readAt writes to w the content of a file that is expected to have size bytes.
// It stops soon after that many, and reads at offsets, which a FIFO refuses.
func readAt(dir *os.File, name string, size int64, buf []byte, w io.Writer) error {
	file, err := openToRead(dir, name)
	if err != nil {
		return err
	}
	defer unix.Close(file)
	for offset := int64(0); offset <= size; {
		n, err := unix.Pread(file, buf, offset)
		if err != nil || n == 0 {
			return err
		}
		if _, err := w.Write(buf[:n]); err != nil {
			return err
		}
		offset += int64(n)
		if offset == size && n < len(buf) {
			break
		}
	}
	return nil
}

func createAt(dir *os.File, name string, perm fs.FileMode) (*os.File, error) {
	return openAt(dir, name, unix.O_RDWR|unix.O_CREAT|unix.O_EXCL, perm)
}

func readlinkAt(dir *os.File, name string) (string, error) {
	buf := make([]byte, unix.PathMax)
	n, err := unix.Readlinkat(fd(dir), name, buf)
	if err != nil {
		return "", err
	}
	return string(buf[:n]), nil
}

func mkdirAt(dir *os.File, name string, perm fs.FileMode) error {
	return unix.Mkdirat(fd(dir), name, uint32(perm))
}

func unlinkAt(dir *os.File, name string, isDir bool) error {
	if isDir {
		return unix.Unlinkat(fd(dir), name, unix.AT_REMOVEDIR)
	}
	return unix.Unlinkat(fd(dir), name, 0)
}

func renameOver(from *os.File, name string, to *os.File, newName string) error {
	return unix.Renameat(fd(from), name, fd(to), newName)
}

func symlinkAt(target string, dir *os.File, name string) error {
	return unix.Symlinkat(target, fd(dir), name)
}

func linkAt(from *os.File, name string, to *os.File, newName string) error {
	return unix.Linkat(fd(from), name, fd(to), newName, 0)
}

func chownAt(dir *os.File, name string, uid, gid int) error {
	return unix.Fchownat(fd(dir), name, uid, gid, unix.AT_SYMLINK_NOFOLLOW)
}

func chmodAt(dir *os.File, name string, perm fs.FileMode) error {
	return unix.Fchmodat(fd(dir), name, uint32(perm), 0)
}

func setTimesAt(dir *os.File, name string, atime, mtime int64) error {
	times := []unix.Timespec{unix.NsecToTimespec(atime), unix.NsecToTimespec(mtime)}
	return unix.UtimesNanoAt(fd(dir), name, times, unix.AT_SYMLINK_NOFOLLOW)
}

// writeOut is a plain fsync, which on macOS leaves the data in the drive's cache.
func writeOut(f *os.File) error { return unix.Fsync(fd(f)) }

func duplicate(f *os.File) (*os.File, error) {
	n, err := unix.FcntlInt(f.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(n), f.Name()), nil
}

func writable(dir *os.File) bool { return unix.Faccessat(fd(dir), ".", unix.W_OK, 0) == nil }

// nextData returns the first stretch at or after offset that is not a hole.
func nextData(f *os.File, offset, size int64) (start, end int64) {
	start, err := unix.Seek(fd(f), offset, unix.SEEK_DATA)
	if errors.Is(err, unix.ENXIO) {
		return size, size
	} else if err != nil {
		return offset, size
	}
	end, err = unix.Seek(fd(f), start, unix.SEEK_HOLE)
	if err != nil || end <= start {
		return start, size
	}
	return start, min(end, size)
}

func listXattrs(f *os.File) ([]string, error) {
	list, err := sized(func(buf []byte) (int, error) { return unix.Flistxattr(fd(f), buf) })
	return strings.FieldsFunc(string(list), func(r rune) bool { return r == 0 }), err
}

func getXattr(f *os.File, name string) ([]byte, error) {
	return sized(func(buf []byte) (int, error) { return unix.Fgetxattr(fd(f), name, buf) })
}

func setXattr(f *os.File, name string, value []byte) error {
	return unix.Fsetxattr(fd(f), name, value, 0)
}

func removeXattr(f *os.File, name string) error { return unix.Fremovexattr(fd(f), name) }

// sized calls get once for the size of its result and once for the result.
func sized(get func([]byte) (int, error)) ([]byte, error) {
	n, err := get(nil)
	if err != nil || n == 0 {
		return nil, err
	}
	buf := make([]byte, n)
	if n, err = get(buf); err != nil {
		return nil, err
	}
	return buf[:n], nil
}

var fileTypes = [...]struct {
	raw  uint32
	mode fs.FileMode
}{
	{unix.S_IFREG, 0},
	{unix.S_IFDIR, fs.ModeDir},
	{unix.S_IFLNK, fs.ModeSymlink},
	{unix.S_IFIFO, fs.ModeNamedPipe},
	{unix.S_IFSOCK, fs.ModeSocket},
	{unix.S_IFBLK, fs.ModeDevice},
	{unix.S_IFCHR, fs.ModeDevice | fs.ModeCharDevice},
}

func fileMode(raw uint32) fs.FileMode {
	mode := fs.FileMode(raw & 0o777)
	if raw&unix.S_ISUID != 0 {
		mode |= fs.ModeSetuid
	}
	if raw&unix.S_ISGID != 0 {
		mode |= fs.ModeSetgid
	}
	if raw&unix.S_ISVTX != 0 {
		mode |= fs.ModeSticky
	}
	for _, t := range fileTypes {
		if raw&unix.S_IFMT == t.raw {
			return mode | t.mode
		}
	}
	return mode | fs.ModeIrregular
}
